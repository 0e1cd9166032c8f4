"""A project's bytes, compressed and stored once.

A large file is stored in parts, each in a transaction of its own. They count only once its blob is saved, so parts
that a kill left are used by the next attempt, or else erased by a purge.
"""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256

from django.conf import settings
from django.db import connection
from zstandard import ZstdCompressor, ZstdDecompressor

from projects.db import bulk
from projects.errors import ConflictError, CpfError
from projects.large_files import PIECE_BYTES, Content, LargeFile, whole
from projects.models import Blob, BlobPart

LARGE = 2**23
IN_PARTS = b"parts"  # Starts the blob of a large file. Compressed bytes never start so.


class StoredFile(LargeFile):
    """A large file that is read from the database."""

    def __init__(self, project_id: int, digest: str, blob: bytes) -> None:
        size, crc = map(int, blob.split()[1:])
        self.project_id, self.size, self.sums = project_id, size, (digest, crc)

    def _read(self) -> Iterator[bytes]:
        sql = "SELECT data FROM projects_blobpart WHERE project_id = %s AND digest = %s AND number = %s"
        for number in _part_numbers(self):
            if not (found := bulk.query(sql, [self.project_id, self.sums[0], number])):
                raise ConflictError("The file was purged while it was being read.")
            yield ZstdDecompressor().decompress(found[0][0])


def check_size(content: bytes) -> None:
    if len(content) > (limit := settings.CPF_MAX_DOCUMENT_BYTES):
        raise CpfError(f"The content is larger than the limit of {limit >> 20} MB (CPF_MAX_DOCUMENT_MB).")


def digest_of(content: Content) -> str:
    if isinstance(content, LargeFile):
        return content.sums[0]
    check_size(content)
    return sha256(content).hexdigest()


def pack(project_id: int, contents: Mapping[str, Content], packed: Mapping[str, bytes] = {}) -> dict[str, bytes]:
    """Return blobs for those of the contents, given by digest, that the project lacks. `packed` is an earlier answer.

    This stores the parts of a large file, so call it outside a transaction.
    """
    known = bulk.query_in(
        "SELECT digest FROM projects_blob WHERE project_id = %s AND digest IN ({})", [project_id], contents
    )
    compress = ZstdCompressor(level=1).compress
    lacking = ((digest, contents[digest]) for digest in contents.keys() - {digest for (digest,) in known})
    return {
        digest: packed.get(digest) or (_save_parts(project_id, each) if isinstance(each, LargeFile) else compress(each))
        for digest, each in lacking
    }


def _save_parts(project_id: int, file: LargeFile) -> bytes:
    """Store the parts that are missing, and return the file's blob."""
    (digest, crc), missing = file.sums, _missing_parts(project_id, file)
    for number, piece in enumerate(file.pieces()):
        if number in missing:
            row = project_id, digest, number, ZstdCompressor(level=1).compress(piece)
            bulk.insert(BlobPart, "project_id digest number data", [row], "ON CONFLICT DO NOTHING")
    return b"%s %d %d" % (IN_PARTS, file.size, crc)


def _part_numbers(file: LargeFile) -> range:
    return range(-(-file.size // PIECE_BYTES))


def _missing_parts(project_id: int, file: LargeFile) -> set[int]:
    sql = "SELECT number FROM projects_blobpart WHERE project_id = %s AND digest = %s"
    return set(_part_numbers(file)) - {number for (number,) in bulk.query(sql, [project_id, file.sums[0]])}


def save(project_id: int, contents: Mapping[str, Content], packed: Mapping[str, bytes] = {}) -> None:
    """Call it while holding the project, in the transaction that saves what refers to the contents."""
    rows = [(project_id, digest, data) for digest, data in pack(project_id, contents, packed).items()]
    if any(isinstance(file := contents[row[1]], LargeFile) and _missing_parts(project_id, file) for row in rows):
        raise ConflictError("The project was purged while a large file was being stored. Store it again.")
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
    """Return the contents that are not stored in parts. It asks nothing of the database."""
    decompress = ZstdDecompressor().decompress
    return {digest: decompress(data) for digest, data in packed.items() if not data.startswith(IN_PARTS)}


def read(project_id: int, digests: Iterable[str]) -> dict[str, Content]:
    packed = read_packed(project_id, digests)
    contents: dict[str, Content] = {**unpack(packed)}
    for digest in packed.keys() - contents.keys():
        contents[digest] = StoredFile(project_id, digest, packed[digest]).as_content()
    return contents


def read_one(project_id: int, digest: str) -> Content:
    return read(project_id, [digest])[digest]


def read_whole(project_id: int, digest: str) -> bytes:
    return whole(read_one(project_id, digest))
