TASKS = {
    "clear-project": "repository.ClearProject",
    "repository-selector": "repository.RepositorySelector",
    "store": "repository.Store",
    "delete": "repository.Delete",
    "tidy": "basics.Tidy",
    "matches": "basics.Matches",
    "set-metadata": "basics.SetMetadata",
    "echo": "basics.Echo",
    "include": "basics.Include",
}
