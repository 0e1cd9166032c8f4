"""Links that only a script would follow, and e-mail addresses that only a script would show."""

from contextlib import suppress

from turbohtml import Element, Text

from pipelines.html.page import ANY_BLOCK
from pipelines.html.references import NAVIGATION, QUOTED_ADDRESS, jump_address

_OBFUSCATED = "/cdn-cgi/l/email-protection"


def read_links(body: Element) -> None:
    for element in body.select("a[href^='javascript:' i], [onclick]"):
        is_a_link = (element.attr("href") or "#").lower().startswith(("#", "javascript:"))
        if is_a_link and (address := scripted_address(element)):
            _link(element, address)
    for menu in body.select("select[onchange]"):
        _list_choices(menu)
    for element in body.select(f"[data-cfemail], a[href*='{_OBFUSCATED}']"):
        _decode_email(element)


def scripted_address(element: Element) -> str:
    """Return the address that a click on the element opens by script, if the script spells it out."""
    script = f"{element.attr('onclick') or ''};{element.attr('href') or ''}"
    found = NAVIGATION.search(script) or ((element.tag == "a" or "open(" in script) and QUOTED_ADDRESS.search(script))
    return found[2] if found else ""


def _link(element: Element, address: str) -> None:
    if element.tag == "input":
        element.replace_with(Element("a", {"href": address}, [Text(element.attr("value") or address)]))
    elif element.tag in ("a", "button"):
        element.tag, element.attrs["href"] = "a", address
    elif element.tag == "img":
        if not element.closest("a[href]"):
            element.wrap(Element("a", {"href": address}))
    elif not element.select_one("a[href]") and not element.closest("a[href]"):
        line = next((each for each in element.select(ANY_BLOCK) if not each.select_one(ANY_BLOCK)), element)
        line.wrap_children(Element("a", {"href": address}))


def _list_choices(menu: Element) -> None:
    """Add a list of links for a menu that jumps to the chosen page."""
    choices = [(jump_address(option), option.text) for option in menu.select("option")]
    links = [Element("li", None, [Element("a", {"href": value}, [Text(label)])]) for value, label in choices if value]
    if links:
        menu.insert_after(Element("ul", None, links))


def _decode_email(element: Element) -> None:
    """Restore an address that Cloudflare has written in hexadecimal, each byte combined with the first."""
    shown = element.attr("data-cfemail")
    with suppress(ValueError):
        key, *encoded = bytes.fromhex(shown or (element.attr("href") or "").partition("#")[2])
        address = bytes(byte ^ key for byte in encoded).decode()
        if shown:
            element.text = address
        if element.tag == "a":
            element.attrs["href"] = f"mailto:{address}"
