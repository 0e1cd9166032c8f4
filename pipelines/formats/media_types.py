"""The media types of files, by their names."""

from mimetypes import MimeTypes

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
ODT, ODS = "application/vnd.oasis.opendocument.text", "application/vnd.oasis.opendocument.spreadsheet"
XLS, EPUB, RTF, PDF = "application/vnd.ms-excel", "application/epub+zip", "application/rtf", "application/pdf"
MAIL, MARKDOWN, ZIP = "message/rfc822", "text/markdown", "application/zip"
# Python's own table, not the machine's, so that every worker gives a file the same type.
MEDIA_TYPES = MimeTypes().types_map[True] | {
    ".xml": "application/xml", ".xsd": "application/xml", ".xslt": "application/xml", ".xhtml": "application/xhtml+xml",
    ".shtml": "text/html", ".rss": "application/rss+xml", ".atom": "application/atom+xml", ".md": "text/markdown",
    ".js": "text/javascript", ".jsonl": "application/x-ndjson", ".webp": "image/webp", ".woff": "font/woff",
    ".woff2": "font/woff2", ".gz": "application/gzip", ".docx": DOCX, ".xlsx": XLSX, ".pptx": PPTX, ".odt": ODT,
    ".ods": ODS, ".epub": EPUB, ".rtf": RTF, ".markdown": MARKDOWN, ".m4a": "audio/mp4", ".ogg": "audio/ogg",
    ".flac": "audio/flac", ".mkv": "video/x-matroska", ".ttf": "font/ttf", ".otf": "font/otf",
}  # fmt: skip


def media_type_of(name: str) -> str:
    return MEDIA_TYPES.get(name[name.rfind(".") :].lower(), "application/octet-stream")
