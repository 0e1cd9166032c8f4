"""The modules that come with MarkLogic, by their paths. The first line of each docstring is shown to users."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, TypeAlias

from pipelines.engine.project import write_of
from pipelines.sdk.content_types import HTML, XHTML, is_text, is_xml
from pipelines.sdk.exceptions import ItemError
from pipelines.sdk.item import Item
from projects.repository import Write

if TYPE_CHECKING:
    from pipelines.triggers.domains.transition import TransitionRun

FOLDER = "/MarkLogic/cpf/actions/"
SUCCESS, FAILURE, LINK_COHERENCY = (f"{FOLDER}{name}-action.xqy" for name in ("success", "failure", "link-coherency"))
Options = dict[str, list[str]]
Run: TypeAlias = "TransitionRun"  # The transition that calls the module.


def _format(item: Item) -> str:
    if item.media_type.endswith(("/json", "+json")):
        return "json"
    return "xml" if is_xml(item.media_type) else "text" if is_text(item.media_type) else "binary"


def _has_media_type(run: Run, options: Options) -> bool:
    """Has it one of the types in mime-type? A bare xml means any XML."""
    item = run.item
    return any(
        wanted == _format(item) or fnmatchcase(item.media_type, wanted.partition(";")[0].strip())
        for wanted in map(str.lower, options.get("mime-type", []))
    )


def _has_format(run: Run, options: Options) -> bool:
    """Has it the format xml, json, text or binary?"""
    return _format(run.item) in map(str.lower, options.get("format", []))


def _has_root(run: Run, options: Options) -> bool:
    """Is it XML with this root-element and namespace? An empty namespace means none."""
    if not is_xml((item := run.item).media_type):
        return False
    namespace, _, name = str(item.tree.tag).lstrip("{").rpartition("}")
    if item.media_type == XHTML:
        namespace = namespace or "http://www.w3.org/1999/xhtml"
    names = [wanted.rpartition(":")[2] for wanted in options.get("root-element", []) if wanted]
    return name in (names or [name]) and namespace in options.get("namespace", [namespace])


def _has_state(run: Run, options: Options) -> bool:
    """Has it a state already?"""
    return bool(run.state_row.state)


def _changed_type(run: Run, options: Options) -> bool:
    """Had the version before it another format?"""
    earlier = run.project.load_version(run.state_row.uri, run.version - 1)
    return earlier is not None and _format(earlier) != _format(run.item)


def _was_renamed(run: Run, options: Options) -> bool:
    """Never holds, since a document here keeps its URI."""
    return False


def _succeed(run: Run, options: Options) -> None:
    """Succeed, and change nothing."""


def _fail(run: Run, options: Options) -> None:
    """Fail."""
    raise ItemError("The transition's action is the failure action.")


def _touch_state(run: Run, options: Options) -> None:
    """Enter the present state again."""
    run.named_state = run.state_row.state


def _set_state(run: Run, options: Options) -> None:
    """Go to the option state, or else succeed."""
    run.named_state = options.get("state", [""])[0]


def _delete_derived(run: Run, options: Options) -> None:
    """Delete the documents that conversion derived from it."""
    run.walk.writes += [Write(uri, None) for uri in run.state_row.made.pop("documents", [])]


def _convert_html(run: Run, options: Options) -> None:
    """Write a_html.xhtml for the page a.html, under destination-root and in destination-collection."""
    if run.item.media_type == HTML:
        _write_converted(run, options)


def _convert_document(run: Run, options: Options) -> None:
    """Write a_pdf.xhtml for a.pdf, and so for an office file, under destination-root and in destination-collection."""
    from pipelines.formats.documents.convert import is_media

    if not (run.item.is_markup or is_media(run.item)):
        _write_converted(run, options)


def _write_converted(run: Run, options: Options) -> None:
    from pipelines.formats.documents.convert import convert_item

    page, uri = run.item.copy(), run.item.uri
    folder, slash, name = uri.rpartition("/")
    root = options.get("destination-root", [""])[0]
    name = re.sub(r"\.(?=[^.]*$)", "_", name)
    page.uri = f"{root.rstrip('/')}/{name}.xhtml" if root else f"{folder}{slash}{name}.xhtml"
    page.collections |= set(filter(None, options.get("destination-collection", [])))
    page.metadata["converted_from"] = uri
    if not page.is_page:
        convert_item(page)
    page.tidy()
    run.walk.writes.append(write_of(page, run.project.id))
    run.note_made("documents", [page.uri])


CONDITIONS: dict[str, Callable[[Run, Options], bool]] = {
    f"{FOLDER}mimetype-condition.xqy": _has_media_type,
    f"{FOLDER}namespace-condition.xqy": _has_root,
    f"{FOLDER}format-condition.xqy": _has_format,
    f"{FOLDER}existing-state-condition.xqy": _has_state,
    f"{FOLDER}changed-type-condition.xqy": _changed_type,
    f"{FOLDER}renamed-links-condition.xqy": _was_renamed,
}
ACTIONS: dict[str, Callable[[Run, Options], None]] = {
    SUCCESS: _succeed,
    FAILURE: _fail,
    # Every version and every state has its time already, so these two have nothing to stamp.
    f"{FOLDER}set-updated-action.xqy": _succeed,
    f"{FOLDER}set-property-updated-action.xqy": _succeed,
    f"{FOLDER}touch-state-action.xqy": _touch_state,
    f"{FOLDER}state-setting-action.xqy": _set_state,
    LINK_COHERENCY: _delete_derived,
    f"{FOLDER}link-rename-action.xqy": _succeed,
    "/MarkLogic/conversion/actions/convert-html-action.xqy": _convert_html,
    **{
        f"/MarkLogic/conversion/actions/convert-{kind}-action.xqy": _convert_document
        for kind in ("pdf", "word", "msword", "excel", "msexcel", "powerpoint", "mspowerpoint")
    },
}
MODULES: dict[str, Callable[[Run, Options], bool | None]] = {**CONDITIONS, **ACTIONS}
