"""Zip archives, whose files are members."""

from contextlib import closing
from io import BytesIO

from pipelines.formats.documents.members import allowance_of
from pipelines.formats.documents.parts import Converted, Member
from pipelines.formats.media_types import media_type_of
from pipelines.inputs.folders import Zip, is_hidden
from pipelines.sdk import Item


def convert(item: Item) -> Converted:
    converted = Converted("", {"title": item.uri.rpartition("/")[2]})
    with closing(Zip(BytesIO(item.content), "The archive", allowance_of(item))) as files:
        for name, skip_reason in files.names():
            if skip_reason:
                converted.warnings.append(f"Its member {name} is left out: {skip_reason}.")
            elif not is_hidden(name):
                converted.members.append(Member(name, files.read(name), media_type_of(name)))
    return converted
