"""Small made-up sites, each with a way of marking up its pages."""

import random

import turbohtml

from pipelines.sdk.markup import parse_html
from pipelines.websites.extraction.extract import extract
from pipelines.websites.extraction.learning import learn
from pipelines.websites.extraction.rules import Rules

_WORDS = """harbour ferry tide lantern quay market orchard council library meadow bridge festival permit allotment
    chapel railway museum garden school parish river cottage bakery lifeboat archive footpath pavilion"""
WORDS = _WORDS.split()
NAMES = [f"{first.title()} {second}" for first, second in zip(WORDS[:12], WORDS[12:], strict=False)]


def prose(seed, sentences=3):
    dice = random.Random(seed)
    return " ".join(" ".join(dice.sample(WORDS, 12)).capitalize() + "." for _ in range(sentences))


def text_of(name):
    return f"<p>{prose(name)}</p><h2>More on {name}</h2><p>{prose(name * 2)}</p>"


def uri_of(name, folder="pages"):
    return f"https://town.example/{folder}/{name.lower().replace(' ', '-')}.html"


def site(layout, names=NAMES, folder="pages"):
    """`layout` makes a page from its name and its neighbours' names."""
    around = zip(names, [names[-1], *names], [*names[1:], names[0]], strict=False)
    return {uri_of(name, folder): layout(name, before, after) for name, before, after in around}


def wrapped(name, before="", after="", content=None):
    return f"""<title>{name} | Ottermouth</title><link rel="stylesheet" href="/town.css">
    <div id="top"><h1><a href="/">Ottermouth</a></h1><a href="/news/">News</a> <a href="/contact">Contact</a></div>
    <div id="columns">
      <div class="trail"><a href="/">Home</a> &gt; <a href="/pages/">Services</a> &gt; {name}</div>
      <div id="copy"><h2 class="name">{name}</h2>{text_of(name) if content is None else content}</div>
      <div class="extras"><a href="/a">Bin days</a> <a href="/b">Parking</a> <a href="/c">Jobs</a></div>
    </div>
    <div id="bottom">Published by the town council. Open from 9 to 5.</div>"""


def in_tables(name, before="", after=""):
    return f"""<title>{name}</title><table><tr><td colspan="2"><img src="/crest.gif"> Ottermouth Online</td></tr>
    <tr><td><b>Sections</b><br><a href="/">Home</a><br><a href="/a">Bins</a><br><a href="/b">Roads</a><br>
    <a href="/c">Schools</a></td><td><font size="5"><b>{name}</b></font>{text_of(name)}</td></tr></table>"""


def learnt(pages):
    return learn(list(pages), lambda uris: ((uri, turbohtml.parse(pages[uri])) for uri in uris))


def extracted(markup, rules=None, **parts):
    """The content as a tree, and the metadata."""
    result = extract(turbohtml.parse(markup), rules or Rules(**parts))
    return turbohtml.parse(result.html).select_one("body"), result.metadata


def cleaned(markup):
    page = parse_html(
        f"<title>Tides</title><main><h1>Tides</h1><blockquote>{markup}</blockquote></main>".encode(), "utf-8"
    )
    content = turbohtml.parse(extract(page, Rules(["main"])).html).select_one("blockquote")
    return content.inner_html.replace("\n", "").strip()


def said(element):
    return " ".join(" ".join(element.stripped_strings).split())
