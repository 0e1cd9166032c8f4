from argparse import ArgumentParser
from typing import Any

import orjson

from cpfsite.management import base
from pipelines.documents import describe_versions
from pipelines.sdk.content_types import is_text
from pipelines.sdk.decoding import decode
from projects import blobs
from projects.db.bulk import chunks
from projects.large_files import json_line_with
from projects.models import Project, Version


class Command(base.Command):
    help = "Print a JSON line for each of a project's documents."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--content", action="store_true", help="add `content`, or `content_base64` if not text")

    def handle(self, **options: Any) -> None:
        project = Project.named(options["project"])
        # Asking for the current ones a page at a time would sort the whole project for each page.
        for ids in chunks(Version.objects.current(project).values_list("pk", flat=True)):
            versions = list(Version.objects.filter(pk__in=ids).select_related("document").order_by("document_id"))
            for version, line in zip(versions, describe_versions(versions), strict=True):
                if options["content"]:
                    content = blobs.read_one(project.pk, version.content)
                    if not (is_text(version.media_type) and isinstance(content, bytes)):
                        for piece in json_line_with(orjson.dumps(line, option=orjson.OPT_UTC_Z), content):
                            self.stdout.write(piece.decode(), ending="")
                        continue
                    line["content"] = decode(content, version.media_type, version.charset)
                self.print_json(line)
