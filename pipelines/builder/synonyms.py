"""What people type when they look for a task, and the tasks that they mean. The first is the one that Enter takes."""

_BY_CSS = "extract-fragment remove-elements unwrap-elements rename-elements insert-element has-element"
SYNONYMS = {
    "crawl crawler scrape spider fetch download website": "web-selector",
    "spreadsheet excel csv xlsx table": "table-selector export-file map-metadata set-up-projects",
    "css xpath": _BY_CSS,
    "html": f"tidy sanitise extract-content apply-layout convert-to-html convert-to-markdown convert-to-text {_BY_CSS}",
    "pdf word docx office": "convert-to-html convert-to-text",
    "database sql mysql mariadb postgres postgresql": "sql-selector export-database",
    "rss atom": "feed-selector",
    "save write": "store export-file export-folder",
    "regex regexp": "replace-text matches has-text extract-fragment",
    "filter if branch": "matches has-media-type has-metadata has-element has-text has-size route-by-metadata",
    "api http webhook rest": "call-service",
    "boilerplate readability": "extract-content learn-templates",
    "sanitize clean": "sanitise tidy",
    "mime": "has-media-type",
    "log print debug": "echo",
    "dedupe deduplicate": "find-duplicates",
}


def synonyms_of(task: str) -> list[str]:
    return [word for words, tasks in SYNONYMS.items() if task in tasks.split() for word in words.split()]


def first_choice_for(task: str) -> list[str]:
    return [word for words, tasks in SYNONYMS.items() if task == tasks.split()[0] for word in words.split()]
