"""Page to token, with flags and a lookup: one worker, beside a plain Python loop that does the same."""

from collections import Counter

from benchmarks.bench import QUICK, install, report, seconds
from benchmarks.sites import unpack

WORDS = {word: ["keyword"] for word in ("select", "table", "index", "function", "server", "query")}


def plain_loop(pages):
    """The same segmenting and flagging functions, with tuples for tokens and no engine, graph or report."""
    from pipelines.sdk.markup import parse_html
    from pipelines.tasks.text import segments
    from pipelines.tasks.text.transformers import flags_of

    found = Counter()
    for page in pages:
        for block in segments.blocks(parse_html(page)):
            text = "".join(block.pieces)
            for start, end in segments.sentences(text):
                tokens = []
                for match in segments.TOKEN.finditer(text[start:end]):
                    form = match[0]
                    flags = {*flags_of(form), *WORDS.get(form.casefold(), ())}
                    tokens.append((form, *match.span(), flags))
                    if "keyword" in flags:
                        found[form] += 1
    return found


def main():
    cpf = install()
    from cpfsite.sdk import bin_values, pipeline, run, step
    from projects import repository
    from projects.models import Project
    from projects.resources import save_resource

    files = sorted(unpack("postgresql-doc-15").rglob("*.html"))[: 50 if QUICK else None]
    pages, project = [file.read_bytes() for file in files], Project.objects.create(name="Text")
    repository.commit(project.pk, (repository.Write(f"/{n}", page, "text/html") for n, page in enumerate(pages)))
    save_resource(project, "words.csv", "\n".join(["form,value", *(f"{word},keyword" for word in WORDS)]).encode())
    graph = pipeline(
        "Tokens",
        *map(step, ["repository-selector", "split-blocks", "split-streams", "split-tokens", "flag-tokens"]),
        step("look-up-form", table="words.csv"),
        step("has-flag", flag="keyword", on={"yes": "bin:keywords"}),
    )
    job = run(graph, "Text", workers=1)
    ours, tokens = job.duration.total_seconds(), job.tallies["steps"]["flag-tokens"]["next"][0]
    found = Counter()
    theirs = seconds(lambda: found.update(plain_loop(pages)))
    assert bin_values(job, "keywords") == found
    beside = f"a plain loop: {theirs:.1f} s; {ours / theirs:.1f} times as long (target at most 5)"
    report(f"{len(pages):,} pages to {tokens:,} flagged tokens, one worker", f"{ours:.1f} s", beside)
    took = seconds(lambda: cpf("bins", "keywords", "--project", "Text"))
    report("`cpf bins`, counting one bin by value", f"{took:.2f} s")


if __name__ == "__main__":
    main()
