import struct
import tracemalloc
from io import BytesIO
from zipfile import ZIP_BZIP2

import pytest

from pipelines.formats import archives
from pipelines.formats.archives import open_archive, read_file, read_member
from projects.errors import CpfError
from tests.support.tasks import zipped


def test_an_archive_that_unpacks_out_of_proportion_is_refused_unread(monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(CpfError, match="would unpack to 3,000,000 bytes"):
        open_archive(BytesIO(zipped({str(n): bytes(1_000_000) for n in range(3)})), "big.zip")


def test_a_member_that_lies_about_its_size_is_not_unpacked():
    content = zipped({"a": bytes(20_000_000)}).replace(struct.pack("<I", 20_000_000), struct.pack("<I", 10))
    archive = open_archive(BytesIO(content), "small.zip")
    tracemalloc.start()
    try:
        with pytest.raises(CpfError, match="damaged"):
            read_member(archive, archive.getinfo("a"))
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(zipped({"a": "b"}, ZIP_BZIP2), "compression method"), (zipped({"a": "b"})[:-10], "damaged")],
    ids=["bzip2", "cut off"],
)
def test_an_archive_that_cannot_be_read_safely_names_the_cause(content, cause):
    with pytest.raises(CpfError, match=cause):
        open_archive(BytesIO(content), "a.zip")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(archives.MAX_FILE_BYTES + 1)
    with pytest.raises(CpfError, match="the limit for a file is 100,000,000"):
        read_file(tmp_path / "huge")
