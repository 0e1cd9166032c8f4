"""Sites that show nothing without their scripts."""

import json

from tests.support.loopback import Reply

ROUTER = """(async () => {
  const path = location.hash ? location.hash.slice(1) : location.pathname, reply = await fetch('/views' + path);
  const [title, body] = reply.ok ? await reply.json() : ['Not found', 'There is no such view.'];
  document.title = title;
  app.innerHTML = `<main><h1>${title}</h1><p>${body}</p></main>`;
})()"""


def data(value):
    return Reply(json.dumps(value), "application/json")


def shell(code):
    return Reply(f"<!DOCTYPE html><title>App</title><body><div id=app></div><script>{code}</script>")


def drawn(title, text, first=""):
    return shell(f"{first}; app.innerHTML = '<main><h1>{title}</h1><p>{text}</p></main>'")


def app(views):
    """Return the routes of an app that has a title and a body for each path, which may also be given as a fragment."""
    routes = {f"/views{path}": data(view) for path, view in views.items()}
    return routes | {"/*": shell(ROUTER), "/views/*": Reply(status=404), "/robots.txt": Reply(status=404)}
