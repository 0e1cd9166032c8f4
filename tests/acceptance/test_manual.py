"""The manual as a whole."""

import re

from django.core.management import get_commands

from cpfsite.cli import COMMANDS
from tests.support import ROOT


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading_that_exist():
    links = [
        (page.name, page.parent / (path or page.name), anchor)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    ]
    assert len(links) > 100
    assert not [
        (page, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_the_help_and_the_manual_list_every_command():
    ours = {name for name, app in get_commands().items() if app == "cpfsite"}
    assert COMMANDS.keys() == ours
    assert ours <= set(re.findall(r"`(\w+)`", (ROOT / "docs/commands.md").read_text()))
