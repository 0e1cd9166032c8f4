TASKS = {
    "remove-elements": "elements.RemoveElements",
    "unwrap-elements": "elements.UnwrapElements",
    "rename-elements": "elements.RenameElements",
    "insert-element": "elements.InsertElement",
    "replace-text": "text.ReplaceText",
    "linkify": "text.Linkify",
    "xslt": "stylesheets.ApplyXslt",
    "validate-xml": "stylesheets.ValidateXml",
    "apply-layout": "pages.ApplyLayout",
    "sanitise": "pages.Sanitise",
}
