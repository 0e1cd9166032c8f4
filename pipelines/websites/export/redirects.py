"""Redirects from the old URLs, for nginx, for Apache and in the `_redirects` format.

An old URL is the old site's text, so every byte of it that means something to a server is escaped.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from pipelines.http.urls import origin_of
from pipelines.websites.export.targets.base import File, Target
from pipelines.websites.models import MappedUrl

PLAIN_RULES = "redirects/_redirects"
MAX_PATTERN = 4000  # nginx refuses a longer word in its configuration.


class Rule(NamedTuple):
    path: str
    query: str
    new: str
    answered: bool  # Without its query, the path is one that the new site answers, so it must not be taken over.

    @property
    def old(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


class Redirects:
    """`rules` has one for each old URL that moved. `unserved` has the addresses that no rule can serve.

    For a site that has been published, `real` has the address that it gave in place of each planned one.
    """

    def __init__(self, target: Target, real: Mapping[str, str] = {}) -> None:
        self.rules: list[Rule] = []
        self.unserved: list[MappedUrl] = []
        base = urlsplit(target.migration.site_url).path
        written = target.by_target
        given = {url: base + new[1:] if new.startswith("/") else new for url, new in real.items()}
        answers = {_decoded(given.get(url) or base + url[1:]): url for url in written}
        index = b"index.html" if target.static else b"index.php"
        answers |= {
            path + index: url for path, url in answers.items() if path.endswith(b"/") and (target.static or url == "/")
        }
        hosts = {_host(each.source_url) for each in target.addresses if each.kind == MappedUrl.Kind.PAGE}
        done = set()
        for address in sorted(target.addresses, key=lambda each: not each.is_written):
            away = address.status == MappedUrl.Status.REDIRECTED and _host(address.elsewhere) not in {"", *hosts}
            if not (away or address.target_url in written) or _host(address.source_url) not in hosts:
                continue
            path, _, query = address.source_url.removeprefix(origin_of(address.source_url)).partition("?")
            if (key := (_decoded(path), query)) in done:
                continue
            done.add(key)
            if away:
                new = address.elsewhere
            elif address.target_url in given:
                new = given[address.target_url]
            elif target.static or (reached := written[address.target_url]).is_page:
                new = base + address.target_url[1:]
            else:
                new = target.link(reached, reached)
            rule = Rule(path, query, quote(new, "/:?&=%+,@~[]"), key[0] in answers)
            answer = answers.get(_decoded(rule.old))
            if answer or max(len(_pattern(rule.old.encode())), len(rule.new)) > MAX_PATTERN:
                if answer != address.target_url:
                    self.unserved.append(address)
            else:
                self.rules.append(rule)
        # A rule with a query comes before the one for its bare path, which takes any query.
        self.rules.sort(key=lambda rule: (_decoded(rule.path), not rule.query, rule.query))

    def files(self) -> Iterator[File]:
        yield "redirects/nginx.conf", self._nginx()
        yield "redirects/apache.conf", self._apache()
        yield PLAIN_RULES, self._plain()

    def _plain(self) -> Iterator[str]:
        for rule in self.rules:
            path = rule.path.replace("*", "%2A").replace(":", "%3A")  # Wildcards, in this format.
            yield f"{rule._replace(path=path).old} {rule.new} 301\n"

    def _nginx(self) -> Iterator[str]:
        """Exact locations, since a `map` ignores case and cannot be included in a `server` block."""
        yield "# Include this file in the new site's server block.\n"
        by_path: dict[bytes, list[Rule]] = {}
        for rule in self.rules:
            if rule.answered:
                # A location would take the path away from whatever answers it, such as PHP.
                yield f'if ($request_uri ~ "^{_pattern(rule.old.encode())}$") {{ return 301 "{rule.new}"; }}\n'
            else:
                by_path.setdefault(_decoded(rule.path), []).append(rule)
        for path, rules in by_path.items():
            text = path.decode(errors="replace")
            plain = text.isprintable() and not re.search('["\\\\\ufffd]', text)
            yield f'location = "{text}" {{' if plain else f'location ~ "^{_pattern(path)}$" {{'
            for rule in rules:
                answer = f'return 301 "{rule.new}";'
                yield (
                    f'\n  if ($args ~ "^{_pattern(rule.query.encode())}$") {{ {answer} }}'
                    if rule.query
                    else f" {answer}"
                )
            yield " }\n"

    def _apache(self) -> Iterator[str]:
        yield "# Include this file in the new site's virtual host, or begin its .htaccess with it.\nRewriteEngine On\n"
        for rule in self.rules:
            if rule.query:
                yield f"RewriteCond %{{QUERY_STRING}} ^{_pattern(rule.query.encode())}$\n"
            # A bare % would be a back-reference, and a last ? drops the old query.
            new = rule.new.replace("%", "\\%") + ("" if "?" in rule.new else "?")
            yield f"RewriteRule ^/?{_pattern(_decoded(rule.path)[1:])}$ {new} [R=301,L,NE]\n"


def _host(url: str) -> str:
    return origin_of(url).partition("//")[2].removeprefix("www.") if url else ""


def _decoded(path: str) -> bytes:
    """As servers compare it."""
    return re.sub(b"/+", b"/", unquote_to_bytes(path))


def _pattern(text: bytes) -> str:
    """A regular expression for exactly these bytes, in characters that no configuration file treats specially."""
    escaped = re.sub(rb"[^\w/=&.?-]", lambda found: b"\\x%02x" % found[0][0], text)
    return escaped.decode().replace(".", "\\.").replace("?", "\\?")
