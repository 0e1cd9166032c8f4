"""The search in content, over 20,000 pages of a real manual."""

import time
from itertools import cycle, islice

from benchmarks import bench, sites

PAGES = 1000 if bench.QUICK else 20_000
PHRASES = {
    "on no page": "harpoon was new",
    "of common words": "the of and",
    "that every page has in its markup only": "navheader",
    "that every page has in a script only": "dataLayer",
    "beyond ASCII": "größte Änderung",
    "on most pages, the first hundred": "the",
}


def main():
    bench.install()
    from pipelines.text_search import Phrase, lines_with
    from projects import repository
    from projects.models import Project
    from projects.search import find_documents

    project = Project.objects.create(name="Manual")
    pages = [path.read_bytes() for path in sorted(sites.unpack("postgresql-doc-15").glob("*.html"))]
    copies = [
        page + b"<p>%d<script>window.dataLayer = [];</script>" % number
        for number, page in enumerate(islice(cycle(pages), PAGES))
    ]
    repository.commit(project.pk, (repository.Write(f"/{n}", page, "text/html") for n, page in enumerate(copies)))
    size = f"{PAGES:,} pages of {sum(map(len, copies)) >> 20} MB"
    for what, phrase in PHRASES.items():
        began, used = time.monotonic(), time.process_time()
        lines_with(Phrase(phrase), project.pk, find_documents(project), 101)
        figure = f"{time.monotonic() - began:.2f} s, {time.process_time() - used:.2f} s of CPU"
        bench.report(f"Search {size} for a phrase {what}", figure, "target 3 s")


if __name__ == "__main__":
    main()
