from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cpfsite.management import base
from cpfsite.management.progress import printable
from cpfsite.transfer.rules import rules_file, use_rules
from pipelines.formats.tables import read_table
from pipelines.websites.deciding import approvals, changes, menus
from pipelines.websites.deciding.lists import LISTS, found_by
from pipelines.websites.deciding.selection import Selection, crawled_site
from pipelines.websites.deciding.storage import standing
from pipelines.websites.models import MenuItem, Site
from projects.errors import CpfError
from projects.models import Project

_ON_A_SELECTION = {
    "keep": "migrate URLs, even if they would be left behind",
    "drop": "leave them behind",
    "merge": "redirect them to another page, or to another host",
    "move": "give them new URLs",
    "convert": "turn documents into pages",
    "clear": "take back their decisions",
    "approve": "approve their pages, as the latest export has them",
    "withdraw": "delete their approvals",
}


class Command(base.Command):
    help = "Decide about the URLs of a site that has been audited or migrated. It holds from the next export."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", help="its name")
        add = parser.add_subparsers(dest="verb", required=True, metavar="ACTION").add_parser
        for verb, meaning in _ON_A_SELECTION.items():
            action = add(verb, help=meaning)
            action.add_argument("urls", nargs="*", metavar="URL", help="an old URL, its path, or a pattern: '/tag/*'")
            action.add_argument("--children", action="store_true", help="also all that lies below each URL")
            for name in LISTS:
                what = f"all that passes this filter of the {name}; repeat it to narrow"
                action.add_argument(f"--{name}", action="append", metavar="FILTER=VALUE", help=what)
            if verb in ("merge", "move"):
                action.add_argument("--to", required=True, metavar="URL")
            if verb == "approve":
                action.add_argument("--note", default="")
        add("undo", help="undo a change, by default the latest").add_argument("number", nargs="?", type=base.count)
        add("list", help="print the decisions that hold, as JSON lines")
        add("history", help="print the changes, newest first, as JSON lines")
        menu = add("menu", help="print the menu as JSON lines, or replace it").add_mutually_exclusive_group()
        menu.add_argument("file", nargs="?", type=Path, help="a table with the columns title, url and depth")
        menu.add_argument("--reset", action="store_true", help="use the old site's again")
        add("save", help="print the templates, decisions and menu as a JSON file")
        add("load", help="use such a file from another project").add_argument("file", type=Path)

    def handle(self, project: str, verb: str, **options: Any) -> None:
        site = crawled_site(Project.named(project))
        if verb == "list":
            for each in standing(site):
                row = {"source_url": each.source, "decision": each.action, "target_url": each.url}
                self.print_json(row | {"user": each.user, "decided_at": each.decided_at, "exported": each.exported})
        elif verb == "history":
            for change in site.changes.values("id", "kind", "summary", "user", "made_at", "undone_by", "undone_at"):
                self.print_json(change)
        elif verb == "save":
            self.stdout.write(rules_file(site.project).decode())
        elif verb == "menu" and not (options["file"] or options["reset"]):
            for item in menus.main_menu(site):
                self.print_json(asdict(item))
        else:
            self.stdout.write(printable(_change(site, verb, options)))


def _change(site: Site, verb: str, options: dict[str, Any]) -> str:
    """Make the change, and return what to say of it."""
    if verb == "undo":
        return f"Undone: {changes.undo(site, options['number'])}."
    if verb == "load":
        return use_rules(site.project, options["file"].name, base.read_file(options["file"]))
    if verb == "menu":
        return f"{menus.save_menu(site, options['file'] and _menu_in(options['file']))}."
    filters = {name: dict(each.partition("=")[::2] for each in options[name]) for name in LISTS if options[name]}
    found = [url for name, given in filters.items() for url in found_by(site, name, given)]
    selection = Selection(site, options["urls"], found, children=options["children"])
    if verb == "approve":
        return f"{approvals.approve(site, selection.every_url, options['note'])}."
    if verb == "withdraw":
        return f"{approvals.withdraw(site, selection.every_url)}."
    return str(changes.decide(selection, verb, options.get("to", "")))


def _menu_in(path: Path) -> list[MenuItem]:
    items = []
    for row in read_table(base.read_file(path), path.name, ["title", "url"]):
        if not (depth := row.get("depth") or "0").isdecimal():
            raise CpfError(f"{path.name}, row {row.number}: the depth is {depth!r}. Give 0 for the top, 1 below it.")
        items.append(MenuItem(row["title"], row["url"], int(depth[:9])))
    return items
