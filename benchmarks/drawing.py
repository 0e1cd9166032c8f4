"""Crawl an app that scripts draw: beside Crawlee on the same Chromium, and at ten times the size for its memory."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import sites
from benchmarks.bench import QUICK, install, peer_python, report
from benchmarks.crawl import measure

PAGES = (20, 200) if QUICK else (200, 2000)
PEER = ["crawlee[playwright]==1.11.0"]
SHELL = """<!DOCTYPE html><title>App</title><body><div id="app"></div><script src="/app.js"></script>"""
APP = """fetch(`${location.pathname}view.json`).then(reply => reply.json()).then(view => {
  document.title = view.title;
  const links = view.links.map(to => `<li><a href="/${to}/">Notice ${to}</a>`).join("");
  app.innerHTML = `<nav><a href="/">Home</a></nav><main><h1>${view.title}</h1><p>${view.text}<ul>${links}</ul></main>`;
})"""


@contextmanager
def app(pages):
    """Yield the URL of an app whose every page is the same empty shell, and leads to five more."""
    with tempfile.TemporaryDirectory() as scratch, sites.serve(scratch) as root:
        Path(scratch, "app.js").write_text(APP)
        for number in range(pages):
            folder = Path(scratch, str(number or ""))
            folder.mkdir(exist_ok=True)
            (folder / "index.html").write_text(SHELL)
            links = list(range(5 * number + 1, min(5 * number + 6, pages)))
            view = {"title": f"Notice {number}", "text": f"The end of notice {number}. " * 40, "links": links}
            (folder / "view.json").write_text(json.dumps(view))
        yield root


def crawl(cpf, url, pages):
    pipeline, project = Path(__file__).parent.parent / "pipelines" / "stock" / "recrawl.xml", f"app-{pages}"
    options = "--set", f"web-selector.start_url={url}", "--set", "web-selector.scripts=auto"
    run = measure(lambda: cpf.start("run", pipeline, "--project", project, *options, stdout=subprocess.PIPE))
    stored = cpf.lines("documents", "--project", project, "--content")
    if (drawn := sum("The end of notice" in each.get("content", "") for each in stored)) != pages:
        raise SystemExit(f"{drawn} of {pages} pages were drawn")
    return run


def crawlee(url, pages):
    from pipelines.websites.crawler.browser.chromium import find_chromium

    with tempfile.TemporaryDirectory() as scratch:
        script = Path(__file__).with_name("crawlee_peer.py")
        command = [peer_python(PEER), "-P", script, url, find_chromium(), f"{scratch}/db"]
        run = measure(lambda: subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    if int(run.output) != pages:
        raise SystemExit(f"Crawlee drew {run.output.strip()} of {pages} pages")
    return run


def main():
    cpf, (few, many) = install(), PAGES
    with app(few) as url:
        small, peer = crawl(cpf, url, few), crawlee(url, few)
    report(
        f"Draw and store an app of {few:,} pages",
        f"{small.seconds:.1f} s, {peer.seconds / small.seconds:.1f} times Crawlee's speed; {small.megabytes:.0f} MB",
        f"Crawlee: {peer.seconds:.1f} s, {peer.megabytes:.0f} MB",
    )
    with app(many) as url:
        large = crawl(cpf, url, many)
    report(
        f"The same at {many:,} pages",
        f"{large.seconds:.0f} s; largest process {large.megabytes:.0f} MB",
        "Target: memory within 20% of the smaller app's",
    )


if __name__ == "__main__":
    main()
