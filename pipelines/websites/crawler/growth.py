"""Naming the family of URLs that keeps a running crawl from ending, for the progress displays."""

import re
from collections import Counter

from pipelines.models import Job
from pipelines.websites.crawler.families import family_of

MIN_URLS = 1000
LATEST = 400
SHARE = 0.7


def growth_warning(job: Job) -> str:
    """Return a sentence on the family that makes up most of the latest URLs and leads to more of itself, if one does.

    Pages that differ in a name are a site's content. Only those that differ in numbers or a query are counted.
    """
    if job.status != Job.Status.RUNNING or job.total < MIN_URLS or not is_crawling(job):
        return ""
    latest = job.items.filter(stage=job.stage, control=False).order_by("-id").values_list("uri", "origin")[:LATEST]
    fed = [url for url, origin in latest if _stem(url) == _stem(origin.get("referrer") or "")]
    for stem, count in Counter(map(_stem, fed)).most_common(1):
        if count >= SHARE * LATEST:
            family = Counter(family_of(url) for url in fed if _stem(url) == stem).most_common(1)[0][0]
            return (
                f"URLs like {family} keep growing: {count} of the latest {LATEST}. "
                "If they are no content, stop the job, and exclude them or export the crawl as it stands."
            )
    return ""


def is_crawling(job: Job) -> bool:
    """Return whether the stage that the job is in, or was stopped in, is a crawl."""
    heads = [stage["head"] for stage in job.plan.get("stages", ())[job.stage : job.stage + 1]]
    return any(step["id"] in heads and step["task"] == "web-selector" for step in job.plan["definition"]["steps"])


def _stem(url: str) -> str:
    return re.sub(r"\d+", "*", url.partition("?")[0])
