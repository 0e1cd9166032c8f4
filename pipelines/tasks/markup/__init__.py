TASKS = {
    "remove-elements": "elements.RemoveElements",
    "unwrap-elements": "elements.UnwrapElements",
    "rename-elements": "elements.RenameElements",
    "insert-element": "elements.InsertElement",
    "replace-text": "wording.ReplaceText",
    "linkify": "wording.Linkify",
    "xslt": "stylesheets.ApplyXslt",
    "validate-xml": "stylesheets.ValidateXml",
    "apply-layout": "pages.ApplyLayout",
    "sanitise": "pages.Sanitise",
    "convert-to-markdown": "conversion.ConvertToMarkdown",
    "convert-to-text": "conversion.ConvertToText",
}
