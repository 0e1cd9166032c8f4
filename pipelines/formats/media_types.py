"""The media types of files, by their names."""

from mimetypes import MimeTypes

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Python's own table, not the machine's, so that every worker gives a file the same type.
MEDIA_TYPES = MimeTypes().types_map[True] | {
    ".xml": "application/xml", ".xsd": "application/xml", ".xslt": "application/xml", ".xhtml": "application/xhtml+xml",
    ".shtml": "text/html", ".rss": "application/rss+xml", ".atom": "application/atom+xml", ".md": "text/markdown",
    ".js": "text/javascript", ".jsonl": "application/x-ndjson", ".webp": "image/webp", ".woff": "font/woff",
    ".woff2": "font/woff2", ".gz": "application/gzip", ".docx": DOCX, ".xlsx": XLSX,
}  # fmt: skip


def media_type_of(name: str) -> str:
    return MEDIA_TYPES.get(name[name.rfind(".") :].lower(), "application/octet-stream")
