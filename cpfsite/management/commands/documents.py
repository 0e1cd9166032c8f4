from argparse import ArgumentParser
from base64 import b64encode
from typing import Any

from cpfsite.management import base
from pipelines.documents import describe_versions
from pipelines.sdk.content_types import is_text
from pipelines.sdk.decoding import decode
from projects import blobs
from projects.models import Project, Version


class Command(base.Command):
    help = "Print a JSON line for each of a project's documents."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--content", action="store_true", help="add `content`, or `content_base64` if not text")

    def handle(self, **options: Any) -> None:
        project = Project.named(options["project"])
        current, last = Version.objects.current(project), 0
        while versions := list(current.filter(document__gt=last)[:500]):
            for version, line in zip(versions, describe_versions(versions), strict=True):
                if options["content"]:
                    content = blobs.read_one(project.pk, version.content)
                    if is_text(version.media_type):
                        line["content"] = decode(content, version.media_type, version.charset)
                    else:
                        line["content_base64"] = b64encode(content).decode()
                self.print_json(line)
            last = versions[-1].document_id
