TASKS = {
    "export-file": "files.ExportFile",
    "export-folder": "folders.ExportFolder",
    "export-database": "databases.ExportDatabase",
}
