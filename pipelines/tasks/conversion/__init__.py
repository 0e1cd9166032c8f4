TASKS = {
    "convert-to-html": "documents.ConvertToHtml",
    "convert-to-markdown": "documents.ConvertToMarkdown",
    "convert-to-text": "documents.ConvertToText",
}
