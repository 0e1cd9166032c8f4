TASKS = {
    "convert-to-markdown": "plain.ConvertToMarkdown",
    "convert-to-text": "plain.ConvertToText",
}
