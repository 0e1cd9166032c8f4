"""Redirects from hash routes, such as `/#/tides`. A server never sees a fragment, so only a script can follow one."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import unquote

from pipelines.websites.crawler.routes import split_route
from pipelines.websites.models import MappedUrl

SNIPPET = "redirects/hash-routes.html"
_FOLLOW = (
    "const follow = () => { const route = decodeURI(location.hash.slice(1)), [page, place] = route.split('?id='), "
    "find = name => Object.hasOwn(routes, name) && routes[name], to = find(route) || find(page); "
    "if (to) location.replace(to + (place && !find(route) ? '#' + place : '')); }; "
    "follow(); addEventListener('hashchange', follow);"
)


def routes_by_page(
    by_source: Mapping[str, MappedUrl], by_target: Mapping[str, MappedUrl]
) -> dict[str, list[tuple[str, MappedUrl]]]:
    """Return each route with its new page, by the new URL at which the route's old address arrives."""
    routes = defaultdict(list)
    for url, address in by_source.items():
        shell, route = split_route(url)
        if route and shell in by_source and (page := by_target.get(address.target_url)):
            routes[by_source[shell].target_url].append((route, page))
    return dict(routes)


def route_script(routes: Iterable[tuple[str, MappedUrl]], link: Callable[[MappedUrl], str]) -> str:
    """Return the element that sends a browser on from these routes, or nothing if there are none."""
    if not (table := {unquote(route): link(page) for route, page in routes}):
        return ""
    data = json.dumps(table, sort_keys=True).replace("<", "\\u003c")
    return f"<script>{{ const routes = {data}; {_FOLLOW} }}</script>\n"
