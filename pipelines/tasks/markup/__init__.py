TASKS = {
    "remove-elements": "elements.RemoveElements",
    "unwrap-elements": "elements.UnwrapElements",
    "rename-elements": "elements.RenameElements",
    "insert-element": "elements.InsertElement",
}
