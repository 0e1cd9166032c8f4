"""A Hugo site: Markdown with front matter, and layouts of its own."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import orjson

from pipelines.formats.markdown import to_markdown
from pipelines.websites.export.folder import Staging
from pipelines.websites.export.targets.base import THEME, File, Target
from pipelines.websites.models import MappedUrl

# Hugo finds shortcodes and the summary divider before it reads the Markdown, so even in code.
_HUGO_SYNTAX = re.compile(r"\{(?=\{+[<%])|<!--(?=more-->)")
_SETTINGS = """\
buildFuture = true
enableRobotsTXT = true
disableKinds = ["taxonomy", "term", "RSS"]

[markup.highlight]
style = "github-dark"

# The pages already say exactly what the old ones said.
[markup.goldmark.extensions]
linkify = false
typographer = false

[markup.goldmark.parser]
autoHeadingID = false

# Raw HTML holds what Markdown cannot say, such as anchors and merged cells.
[markup.goldmark.renderer]
unsafe = true
"""


class Hugo(Target):
    label = "Hugo"
    files_folder = "static"

    @classmethod
    def page_url(cls, names: list[str]) -> str:
        # An `index.md` would make a bundle of its folder, and hide the other pages in it.
        return super().page_url([f"{name}-page" if name == "index" else name for name in names])

    @classmethod
    def page_path(cls, url: str, has_children: bool) -> str:
        return f"content{url}_index.md" if has_children else f"content{url.rstrip('/').replace('.html', '_html')}.md"

    def page(self, page: MappedUrl, content: str) -> str:
        entry, is_home = page.entry, page is self.tree.home
        matter = {
            "title": page.title,
            "url": None if is_home else unquote(page.target_url),
            "description": entry.description,
            "date": entry.date,
            "lastmod": entry.modified,
            "author": entry.author,
            "language": entry.language,
            "noindex": entry.noindex or entry.private,
            "weight": None if is_home else self.tree.place(page) + 1,
            "menu": "main" if any(page is entry for entry in self.tree.menu) else None,
            "source_url": page.source_url,
            "fields": entry.fields,
        }
        head = "".join(f"{name}: {_quoted(value)}\n" for name, value in matter.items() if value)
        return f"---\n{head}---\n\n" + _HUGO_SYNTAX.sub(r"\g<0>{{% gap %}}", to_markdown(content, extended=True))

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield from super().site_files(staging)
        home = self.tree.home
        settings = {"baseURL": self.migration.site_url, "title": self.name, "languageCode": home.entry.language}
        yield "hugo.toml", [*(f"{name} = {_quoted(value)}\n" for name, value in settings.items() if value), _SETTINGS]
        for layout in sorted(path for path in (THEME / "hugo").rglob("*") if path.is_file()):
            yield layout.relative_to(THEME / "hugo").as_posix(), [layout.read_text("utf-8")]


def _quoted(value: object) -> str:
    """JSON, which YAML and TOML both read once the characters that they refuse are escaped."""
    text = orjson.dumps(value).decode()
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)
