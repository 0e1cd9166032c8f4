TASKS = {"folder-selector": "folders.FolderSelector"}
