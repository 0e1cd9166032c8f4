TASKS = {
    "feed-selector": "feeds.FeedSelector",
    "folder-selector": "folders.FolderSelector",
    "table-selector": "files.TableSelector",
    "xml-selector": "files.XmlSelector",
    "json-selector": "files.JsonSelector",
    "sql-selector": "sql.SqlSelector",
    "import-resources": "resources.ImportResources",
    "set-properties": "resources.SetProperties",
}
