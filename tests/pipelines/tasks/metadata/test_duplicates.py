import logging

from pipelines.sdk import Item, JobContext
from pipelines.sdk.testing import MemoryProject
from pipelines.tasks.metadata.duplicates import FindDuplicates


def test_in_a_standing_job_a_document_that_changed_is_no_longer_the_original():
    options = {"compare": "content", "field": "", "name": "duplicate_of"}
    task = FindDuplicates(options, JobContext(MemoryProject()), logging.getLogger())

    def original_of(uri, content):
        item = Item(uri, content, "text/plain", {"duplicate_of": "stale"})
        item.stored = (1, uri, 1)
        task.process(item)
        return item.metadata.get("duplicate_of")

    arrivals = [("/a", "one"), ("/a", "one"), ("/b", "one"), ("/a", "two"), ("/b", "one"), ("/c", "one")]
    assert [original_of(*each) for each in arrivals] == [None, None, "/a", None, None, "/b"]
