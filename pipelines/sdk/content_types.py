"""Media types, and the header that names them."""

from functools import lru_cache

from django.utils.http import parse_header_parameters

HTML, XHTML = "text/html", "application/xhtml+xml"


@lru_cache(maxsize=256)
def split_content_type(content_type: str) -> tuple[str, str]:
    """Return the media type and the charset, in lower case."""
    try:
        media_type, parameters = parse_header_parameters(content_type)
    except (ValueError, LookupError):
        media_type, parameters = content_type.partition(";")[0].strip().lower(), {}
    return media_type, parameters.get("charset", "").strip("'\" ").lower()


def is_xml(media_type: str) -> bool:
    return media_type.endswith(("/xml", "+xml"))


def is_text(media_type: str) -> bool:
    textual = ("/json", "+json", "/javascript", "/x-javascript", "/x-ndjson")
    return media_type.startswith("text/") or is_xml(media_type) or media_type.endswith(textual)
