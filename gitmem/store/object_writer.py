"""Puts new objects on disk. dulwich's own writer leaves locks behind when killed."""

import os
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import NamedTuple

from dulwich.object_format import SHA1
from dulwich.objects import ShaFile
from dulwich.pack import PackChunkGenerator, UnpackedObject, write_pack_index_v2

from gitmem.store import disk
from gitmem.store.repository import Repository

# One flush for a pack costs less than one for each of this many files.
_PACK_FROM = 100
_MODE = 0o666 if os.name == "nt" else 0o444


class NewObject(NamedTuple):
    """Half the size of dulwich's, which counts when a write makes thousands. A text stays the caller's, uncopied."""

    type_number: int
    id: str
    content: bytes | str


def as_bytes(content: bytes | str) -> bytes:
    return content.encode(errors="surrogatepass") if isinstance(content, str) else content


def write(repository: Repository, objects: list[NewObject]) -> None:
    """Their folders are not flushed one by one: the next flush of a folder, before any ref moves, takes these along.

    File systems with a journal store renames in order, which git relies on too.
    """

    def written(content: bytes | Iterable[bytes]) -> str:
        return disk.write_new(disk.scratch_path(repository), content, _MODE)

    # Written even if it exists: that repairs an empty file, and keeps `git gc` from pruning it as old.
    if len(objects) >= _PACK_FROM:
        finished = _as_pack(objects, written)
    else:
        finished = {os.path.join(new.id[:2], new.id[2:]): written(_as_loose(new)) for new in objects}
    if finished:
        disk.drain(repository.path("objects"))
    for name, path in finished.items():
        disk.move(path, repository.path("objects", name))


def _as_loose(new: NewObject) -> bytes:
    return ShaFile.from_raw_string(new.type_number, as_bytes(new.content)).as_legacy_object()


def _as_pack(objects: list[NewObject], written: Callable[[bytes | Iterable[bytes]], str]) -> dict[str, str]:
    """Where the pack and its index belong, and where each was `written`."""
    records = (
        UnpackedObject(number, decomp_chunks=[as_bytes(content)], sha=bytes.fromhex(object_id))
        for number, object_id, content in objects
    )
    chunks, index = PackChunkGenerator(SHA1, num_records=len(objects), records=records), BytesIO()
    pack, checksum = written(chunks), chunks.sha1digest()
    write_pack_index_v2(index, ((name, *chunks.entries[name]) for name in sorted(chunks.entries)), checksum)
    # Git notices a pack by its index, so that goes second.
    name = os.path.join("pack", f"pack-{checksum.hex()}")
    return {f"{name}.pack": pack, f"{name}.idx": written(index.getvalue())}
