TASKS = {
    "extract-metadata": "pages.ExtractMetadata",
    "extract-fragment": "fragments.ExtractFragment",
    "rename-metadata": "fields.RenameMetadata",
    "remove-metadata": "fields.RemoveMetadata",
    "map-metadata": "fields.MapMetadata",
    "add-to-collection": "fields.AddToCollection",
    "mark-for-deletion": "fields.MarkForDeletion",
    "call-service": "service.CallService",
    "find-duplicates": "duplicates.FindDuplicates",
}
