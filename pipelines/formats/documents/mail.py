"""E-mail: the message is the page, and each attachment a member."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from html import escape
from urllib.parse import unquote

from turbohtml import parse

from pipelines.formats.documents.parts import Converted, Member, data_url
from pipelines.formats.documents.text import paragraphs
from pipelines.formats.media_types import MAIL, MEDIA_TYPES, media_type_of
from pipelines.html.page import body_of, parse_body
from pipelines.sdk import Item, ItemError
from pipelines.sdk.decoding import decode

_SHOWN = ("From", "To", "Cc", "Date", "Subject")


def convert(item: Item) -> Converted:
    message = message_from_bytes(item.content, policy=policy.default)
    if not any(name in message for name in _SHOWN):
        raise ItemError("This is not an e-mail: it has no sender, recipient, date or subject.")
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise ItemError("The message is encrypted.")
    parts = list(_parts(message))
    texts = [part for part in parts if _is_body(part)]
    body = parse_body("".join(map(_html, texts)))
    files = {id(part): part for part in parts if not _is_body(part)}
    inline = {f"cid:{str(part['Content-ID']).strip('<> ')}": part for part in files.values() if part["Content-ID"]}
    for image in body.select("img[src]"):
        if part := inline.get(unquote(image.attr("src") or "")):
            image.attrs["src"] = data_url(_content(part), part.get_content_type())
            files.pop(id(part), None)
    head = "<br>".join(f"<strong>{name}:</strong> {escape(str(message[name]))}" for name in _SHOWN if name in message)
    sender = next(iter(getattr(message["From"], "addresses", ())), None)
    properties = {
        "title": message["Subject"],
        "author": sender and (sender.display_name or sender.addr_spec),
        "date": getattr(message["Date"], "datetime", None),
    }
    return Converted(f"<p>{head}</p>{body.inner_html}", properties, list(map(_member, files.values())))


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts that have content. Of alternatives, the last one that is a page or text is the richest."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner: list[EmailMessage] = list(part.iter_parts())  # type: ignore[arg-type]
    if part.get_content_subtype() == "alternative":
        bodies = [each for each in inner if each.get_body() is not None]
        inner = [each for each in inner if each not in bodies[:-1]]
    for each in inner:
        yield from _parts(each)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def _html(part: EmailMessage) -> str:
    text = decode(_content(part), part.get_content_type(), part.get_content_charset(""))
    return body_of(parse(text)).inner_html if part.get_content_type() == "text/html" else paragraphs(text)


def _content(part: EmailMessage) -> bytes:
    content = bytes(part.get_content()) if part.get_content_type() == MAIL else part.get_payload(decode=True)
    return content if isinstance(content, bytes) else part.as_bytes()


def _member(part: EmailMessage) -> Member:
    declared, charset = part.get_content_type(), part.get_content_charset()
    ending = next((ending for ending, each in MEDIA_TYPES.items() if each == declared), "")
    name = (part.get_filename() or f"attachment{ending}").replace("\\", "/").rpartition("/")[2]
    media_type = named if (named := media_type_of(name)) != "application/octet-stream" else declared
    return Member(name, _content(part), f"{media_type}; charset={charset}" if charset else media_type)
