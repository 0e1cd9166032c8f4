"""What is slow to load."""

from pipelines.http.messages import MEGABYTE
from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.models import Reason

MAX_MEGABYTES, MAX_MEGABYTES_OF_A_DOWNLOAD = 1, 10


@finding("Large files", f"Pages and pictures over {MAX_MEGABYTES} MB, and files over {MAX_MEGABYTES_OF_A_DOWNLOAD} MB.")
def large_file(site: Site) -> Found:
    for row in site.rows.values():
        most = MAX_MEGABYTES_OF_A_DOWNLOAD if row.type == row.Type.FILE else MAX_MEGABYTES
        if row.reason == Reason.TOO_LARGE or (row.type != row.Type.DESIGN and (row.size or 0) > most * MEGABYTE):
            yield row.url, ""
