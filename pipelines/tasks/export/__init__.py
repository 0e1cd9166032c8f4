TASKS = {
    "export-file": "files.ExportToFile",
    "export-folder": "folders.ExportToFolder",
    "export-database": "databases.ExportToDatabase",
}
