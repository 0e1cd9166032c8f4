"""A project's bytes, compressed and stored once."""

from collections.abc import Iterable, Mapping
from hashlib import sha256

from django.conf import settings
from django.db import connection
from zstandard import ZstdCompressor, ZstdDecompressor

from projects.db import bulk
from projects.errors import CpfError
from projects.models import Blob

LARGE = 2**23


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
    large = [row for row in rows if len(row[2]) > LARGE and connection.vendor == "sqlite"]
    bulk.insert(Blob, "project_id digest data", [row for row in rows if row not in large])
    for _, digest, data in large:  # As a statement's value, SQLite would copy it twice.
        sql = "INSERT INTO projects_blob (project_id, digest, data) VALUES (%s, %s, zeroblob(%s)) RETURNING id"
        [(row_id,)] = bulk.query(sql, [project_id, digest, len(data)])
        with connection.connection.blobopen("projects_blob", "data", row_id) as blob:
            blob.write(data)


def read_packed(project_id: int, digests: Iterable[str]) -> dict[str, bytes]:
    sql = "SELECT digest, data FROM projects_blob WHERE project_id = %s AND digest IN ({})"
    return dict(bulk.query_in(sql, [project_id], set(digests)))


def unpack(packed: Mapping[str, bytes]) -> dict[str, bytes]:
    decompress = ZstdDecompressor().decompress
    return {digest: decompress(data) for digest, data in packed.items()}


def read(project_id: int, digests: Iterable[str]) -> dict[str, bytes]:
    return unpack(read_packed(project_id, digests))


def read_one(project_id: int, digest: str) -> bytes:
    return read(project_id, [digest])[digest]
