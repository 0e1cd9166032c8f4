"""Redirects from the old URLs, for nginx, for Apache and in the `_redirects` format.

An old URL is the old site's text, so every byte of it that means something to a server is escaped.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

from pipelines.http.urls import IGNORED_PARAMETERS, bare_host, origin_of
from pipelines.websites.crawler.routes import split_route
from pipelines.websites.export.hash_routes import SNIPPET, route_script
from pipelines.websites.export.targets.base import File, Target
from pipelines.websites.models import MappedUrl

PLAIN_RULES = "redirects/_redirects"
MAX_CLOUDFLARE_RULES = 2000
MAX_PATTERN = 4000  # nginx refuses a longer word in its configuration.
_SPECIAL = re.compile(rb"[^\w/=&.?-]")


class Rule(NamedTuple):
    path: str
    query: str
    new: str
    answered: bool  # Without its query, the path is one that the new site answers, so it must not be taken over.
    is_file: bool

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
        routes = [] if target.static else [route for routes in target.routes.values() for route in routes]
        self._script = route_script(routes, lambda page: given.get(page.target_url) or base + page.target_url[1:])
        done = set()
        for old, address in _moves(target, base):
            path, _, query = old.partition("?")
            if (key := (_decoded(path), query)) in done:
                continue
            done.add(key)
            reached = written.get(address.target_url)
            if reached is None:
                new = address.elsewhere
            elif target.static or reached.is_page:
                new = given.get(reached.target_url) or base + reached.target_url[1:]
            else:
                new = given.get(reached.target_url) or target.link(reached, reached)
            is_file = reached is not None and reached.kind == MappedUrl.Kind.FILE
            rule = Rule(path, query, quote(new, "/:?&=%+,@~[]"), key[0] in answers, is_file)
            answer = answers.get(_decoded(rule.old))
            if not answer and max(len(_pattern(rule.old.encode())), len(rule.new)) <= MAX_PATTERN:
                self.rules.append(rule)
            elif answer != address.target_url and address.source_url.endswith(old):
                self.unserved.append(address)
        # A rule for a bare path takes any query, so it comes later. Files come last, for hosts that stop reading.
        self.rules.sort(key=lambda rule: (not rule.query, rule.is_file, _decoded(rule.path), rule.query))

    def files(self) -> Iterator[File]:
        yield "redirects/nginx.conf", self._nginx()
        yield "redirects/apache.conf", self._apache()
        yield PLAIN_RULES, self._plain()
        if self._script:
            yield SNIPPET, ["<!-- Put this in the head of the new site's pages. -->\n", self._script]

    def _plain(self) -> Iterator[str]:
        """Yield Netlify's form. Cloudflare passes over a line with parameters or a `!`, which it would misread."""
        lines = [line for rule in self.rules if (line := _plain_line(rule))]
        if (missed := len(self.rules) - len(lines)) > 0:
            yield f"# This format cannot spell {missed:,} of the redirects. The files for nginx and Apache have all.\n"
        read = min(MAX_CLOUDFLARE_RULES, sum(line.count(" ") == 2 and "!" not in line[-2:] for line in lines))
        if read < len(lines):
            yield f"# Netlify follows every line. Cloudflare follows only {read:,} of the {len(lines):,}.\n"
        yield from lines

    def _nginx(self) -> Iterator[str]:
        """Yield exact locations, since a `map` ignores case and cannot be included in a `server` block."""
        yield "# Include this file in the new site's server block.\n"
        if any(rule.query for rule in self.rules):
            untracked = _untracked("?<old_query>")
            yield f'if ($request_uri ~ "^(?<old_path>[^?]*)[?]?{untracked}$") {{ }}\n'
            yield 'set $old_address "$old_path?$old_query";\n'
        by_path: dict[bytes, list[Rule]] = {}
        for rule in self.rules:
            if rule.answered:
                # A location would take the path away from whatever answers it, such as PHP.
                yield f'if ($old_address ~ "^{_pattern(rule.old.encode())}$") {{ return 301 "{rule.new}"; }}\n'
            else:
                by_path.setdefault(_decoded(rule.path), []).append(rule)
        for path, rules in by_path.items():
            text = path.decode(errors="replace")
            plain = text.isprintable() and not re.search('["\\\\\ufffd]', text)
            yield f'location = "{text}" {{' if plain else f'location ~ "^{_pattern(path)}$" {{'
            for rule in rules:
                answer = f'return 301 "{rule.new}";'
                yield (
                    f'\n  if ($old_query ~ "^{_pattern(rule.query.encode())}$") {{ {answer} }}'
                    if rule.query
                    else f" {answer}"
                )
            yield " }\n"

    def _apache(self) -> Iterator[str]:
        if any("%2f" in rule.path.lower() for rule in self.rules):
            yield "# Include this file in the new site's virtual host. In an .htaccess, leave out the next line.\n"
            yield "AllowEncodedSlashes On\n"
        else:
            yield "# Include this file in the new site's virtual host, or begin its .htaccess with it.\n"
        yield "RewriteEngine On\n"
        if any(rule.query for rule in self.rules):
            yield f"RewriteCond %{{QUERY_STRING}} ^{_untracked()}$\nRewriteRule ^ - [E=OLD_QUERY:%1]\n"
        for rule in self.rules:
            if rule.query:
                yield f"RewriteCond %{{ENV:OLD_QUERY}} ^{_pattern(rule.query.encode())}$\n"
            # A bare % would be a back-reference, and a last ? drops the old query.
            new = rule.new.replace("%", "\\%") + ("" if "?" in rule.new else "?")
            yield f"RewriteRule ^/?{_pattern(_decoded(rule.path)[1:])}$ {new} [R=301,L,NE]\n"


def _moves(target: Target, base: str) -> Iterator[tuple[str, MappedUrl]]:
    """Yield each path and query that has to lead somewhere, with its row. Pages that are written come first."""
    hosts = {bare_host(each.source_url) for each in target.addresses if each.is_page} - {""}
    moved = [
        each
        for each in sorted(target.addresses, key=lambda each: not each.is_written)
        if each.target_url in target.by_target
        or (each.status == MappedUrl.Status.REDIRECTED and bare_host(each.elsewhere) not in {"", *hosts})
    ]
    for address in moved:
        if bare_host(address.source_url) in hosts and not split_route(address.source_url)[1]:
            yield address.source_url.removeprefix(origin_of(address.source_url)), address
    # An earlier export may have given a URL to a page that now leads to another.
    for address in moved:
        if (earlier := target.migration.urls.get(address.source_url, address.target_url)) != address.target_url:
            yield base + earlier[1:], address


def _plain_line(rule: Rule) -> str:
    """Return the rule's line in `_redirects`, in which `*` is a wildcard, and a name after a colon a placeholder."""
    path, pairs = rule.path.replace("*", "%2A"), rule.query.split("&") if rule.query else []
    if "/:" in path or not all(re.fullmatch(r"[^=/][^=]*=[^:].*", pair) for pair in pairs):
        return ""
    is_forced = rule.answered or re.search(":[A-Za-z]", path)  # Only Cloudflare has placeholders inside a name.
    return " ".join([path, *pairs, rule.new, "301!" if is_forced else "301"]) + "\n"


def read_plain_rules(text: str) -> Iterator[tuple[str, str]]:
    """Yield the old path and query, and the new URL, of each line of a `_redirects` that an export wrote."""
    for line in text.splitlines():
        if line.startswith("/"):
            path, *pairs, new, _ = line.split()
            yield "?".join(filter(None, (path, "&".join(pairs)))), new


def _untracked(name: str = "") -> str:
    """Return a pattern for a query. Its one group is the query less the tracking parameters at either end."""
    parameter = f"(?i:{'|'.join(IGNORED_PARAMETERS.split()).replace('*', '[^&=]*')})=[^&]*"
    return f"(?:{parameter}&)*({name}.*?)(?:&{parameter})*"


def _decoded(path: str) -> bytes:
    """Return the path as servers compare it."""
    return re.sub(b"/+", b"/", unquote_to_bytes(path)) if "%" in path or "//" in path else path.encode()


def _pattern(text: bytes) -> str:
    """Return a pattern for exactly these bytes, in characters that no configuration file treats specially."""
    escaped = _SPECIAL.sub(lambda found: b"\\x%02x" % found[0][0], text)
    return escaped.decode().replace(".", "\\.").replace("?", "\\?")
