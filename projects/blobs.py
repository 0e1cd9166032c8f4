"""A project's bytes, compressed and stored once."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from django.conf import settings
from zstandard import ZstdCompressor, ZstdDecompressor

from projects import bulk
from projects.errors import CpfError
from projects.models import Blob


def check_size(content: bytes) -> None:
    if len(content) > (limit := settings.CPF_MAX_DOCUMENT_BYTES):
        raise CpfError(f"The content is larger than the limit of {limit >> 20} MB (CPF_MAX_DOCUMENT_MB).")


def digest_of(content: bytes) -> str:
    check_size(content)
    return sha256(content).hexdigest()


def pack(project_id: int, contents: Mapping[str, bytes], packed: Mapping[str, bytes] = {}) -> dict[str, bytes]:
    """Compress those of the contents, given by digest, that the project lacks. `packed` is an earlier answer."""
    known = bulk.query_in(
        "SELECT digest FROM projects_blob WHERE project_id = %s AND digest IN ({})", [project_id], contents
    )
    compress = ZstdCompressor(level=1).compress
    lacking = contents.keys() - {digest for (digest,) in known}
    return {digest: packed.get(digest) or compress(contents[digest]) for digest in lacking}


def save(project_id: int, contents: Mapping[str, bytes], packed: Mapping[str, bytes] = {}) -> None:
    """Call it while holding the project, in the transaction that saves what refers to the contents."""
    rows = [(project_id, digest, data) for digest, data in pack(project_id, contents, packed).items()]
    bulk.insert(Blob, "project_id digest data", rows)


def read(project_id: int, digests: Iterable[str]) -> dict[str, bytes]:
    sql = "SELECT digest, data FROM projects_blob WHERE project_id = %s AND digest IN ({})"
    decompress = ZstdDecompressor().decompress
    return {digest: decompress(data) for digest, data in bulk.query_in(sql, [project_id], set(digests))}


def read_one(project_id: int, digest: str) -> bytes:
    return read(project_id, [digest])[digest]
