"""A site's templates, decisions and menu as one JSON file, which another project can use."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

import orjson
from django.db import transaction

from cpfsite.transfer import contents
from cpfsite.transfer.importing import reading, set_values
from pipelines.http.urls import folder_of
from pipelines.websites.deciding.menus import save_menu
from pipelines.websites.deciding.selection import crawled_site, old_url
from pipelines.websites.deciding.storage import save_choices, standing
from pipelines.websites.extraction.features import best_fit
from pipelines.websites.extraction.rules import Rules, check_selector
from pipelines.websites.models import MenuItem, PageTemplate, Site
from pipelines.websites.planning.decisions import STAYING, Action, Decision, located
from pipelines.websites.planning.patterns import as_pattern, is_pattern
from pipelines.websites.planning.url_assignment import plain_path
from projects.errors import CpfError
from projects.models import Project
from projects.models.project import free_name, lock_project_row
from projects.patterns import compile_pattern
from projects.wording import counted

FORMAT = "cpf-rules-1"
_WRITER = "cpf decide PROJECT save"


def rules_file(project: Project) -> bytes:
    """Return what people have written. A template that nobody corrected is left out, since it is learnt again."""
    site = crawled_site(project)
    rules = {
        "format": FORMAT,
        "start_url": site.start_url,
        "templates": [contents.TEMPLATES.values_of(each) for each in project.page_templates.all() if each.is_edited],
        "kept_blocks": site.kept_blocks,
        "menu": site.own_menu,
        "decisions": list(standing(site).values("source", "action", "url")),
    }
    return orjson.dumps(rules, option=orjson.OPT_INDENT_2)


@transaction.atomic
def use_rules(project: Project, name: str, content: bytes) -> str:
    """Add a file's rules to the project's own, as if made for its site, and return a sentence that counts them."""
    site = crawled_site(project)
    lock_project_row(project.pk)
    with reading(name, _WRITER):
        rules = orjson.loads(content.removeprefix(b"\xef\xbb\xbf"))
        if rules["format"] != FORMAT:
            raise CpfError(f"{name} is not a file of templates and decisions. `{_WRITER}` writes one.")
        old, new = folder_of(rules["start_url"]), folder_of(site.start_url)

        def moved(url: str) -> str:
            was, now = (old, new) if "://" in url else (urlsplit(old).path, urlsplit(new).path)
            return now + url.removeprefix(was) if url.startswith(was) and not url.startswith("//") else url

        _use_templates(site, rules, moved)
        used = _use_decisions(site, rules["decisions"], moved, name)
        if rules["menu"] is not None:
            items = [MenuItem(each["title"], moved(each["url"]), each["depth"]) for each in rules["menu"]]
            items = [each for each in items if not each.url.startswith((new, "/")) or old_url(site, each.url)]
            if list(map(asdict, items)) != site.own_menu:
                save_menu(site, items)
    missed = len(rules["decisions"]) - used
    return (
        f"Took {counted(len(rules['templates']), 'template')} and {counted(used, 'decision')}"
        f"{'' if rules['menu'] is None else ', with the menu,'} from {name}."
        + (f" Passed over, since this site lacks their URLs: {counted(missed, 'decision')}." if missed else "")
    )


def _use_templates(site: Site, rules: Mapping[str, Any], moved: Callable[[str], str]) -> None:
    """Give a correction to the project's template of the same layout, and one defined by hand to its namesake."""
    for values in rules["templates"]:
        own = {each.name: each for each in PageTemplate.objects.filter(project=site.project_id)}
        set_values(contents.TEMPLATES, given := PageTemplate(project_id=site.project_id), values)
        compile_pattern(given.uri_pattern)
        for each in (Rules(**given.learnt_rules), Rules(**given.own_rules or {})):
            fields = (selector for selectors in each.fields.values() for selector in selectors)
            for selector in filter(None, (*each.content, *each.remove, *fields, given.marker)):
                check_selector(selector)
        signatures = {name: frozenset(each.signature) for name, each in own.items() if each.is_learnt}
        heir = own.get(best_fit(given.signature, signatures) or "" if given.is_learnt and signatures else given.name)
        if heir and heir.is_learnt == given.is_learnt:
            heir.own_rules, heir.uri_pattern, heir.marker = given.own_rules, given.uri_pattern, given.marker
            heir.save()
        else:
            given.name, given.samples = free_name(given.name, own.__contains__), list(map(moved, given.samples))
            given.save()
    for selector in rules["kept_blocks"]:
        check_selector(selector)
    site.kept_blocks = list(dict.fromkeys([*site.kept_blocks, *rules["kept_blocks"]]))
    site.save(update_fields=["kept_blocks"])
    if rules["templates"] or rules["kept_blocks"]:
        Site.note_edited_rules(site.project_id)


def _use_decisions(site: Site, rows: list[dict[str, str]], moved: Callable[[str], str], name: str) -> int:
    """Save those whose URLs the site has, as one change, and return how many they are."""
    known, choices = set(site.urls.values_list("url", flat=True)), {}
    for number, row in enumerate(rows, 1):
        source, decision = moved(row["source"]), Decision(Action(row["action"]), row["url"], f"Decision {number}")
        if decision.action == Action.MERGE:
            decision = replace(decision, url=moved(decision.url))
        elif decision.action in STAYING:
            plain_path(decision)
        elif (decision := located(decision, "", "")).action == Action.REDIRECT and "://" not in decision.url:
            raise ValueError(f"decision {number} redirects to no address")
        has_survivor = decision.action != Action.MERGE or "*" in decision.url or decision.url in known
        if has_survivor and (source in known or is_pattern(source)):
            source = source if source in known else as_pattern(site.start_url, source)
            choices[source] = str(decision.action), decision.url
    saved = {source: (action, url) for source, action, url in standing(site).values_list("source", "action", "url")}
    if new := {source: choice for source, choice in choices.items() if saved.get(source) != choice}:
        save_choices(site, new, f"Took {counted(len(new), 'decision')} from {name}")
    return len(choices)
