"""Reads git objects, and builds new ones in memory, where they stay until the write has passed its checks."""

import os
import stat
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from dulwich import objects as git_objects
from dulwich.object_store import DiskObjectStore

from gitmem.errors import StorageError
from gitmem.hints import Hint
from gitmem.store import busy_files, git, object_writer, work_files
from gitmem.store.object_writer import NewObject, as_bytes
from gitmem.store.repository import Repository

FILE_MODE = 0o100644
_COMMIT, _TREE, _BLOB = 1, 2, 3
_TYPE_NAMES = {_COMMIT: b"commit", _TREE: b"tree", _BLOB: b"blob"}
_FEW = 50
_REMEMBERED = 600  # a write of thousands changes all 256 folders of a kind


class Entry(NamedTuple):
    """What a tree holds under one name."""

    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_tree(self) -> bool:
        return stat.S_ISDIR(self.mode)


class Commit(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    author: str  # as git writes it: Name <address> seconds zone
    message: str
    is_signed: bool


# Paths and their new entries; None removes a file.
Changes = dict[str, Entry | None]
# A path, with its old and its new entry.
Difference = tuple[str, Entry | None, Entry | None]
# The entries that differ between two trees, by their ids. That never changes, so a server keeps it.
Compared = dict[tuple[str | None, str | None], list[Difference]]
Key = TypeVar("Key")
Value = TypeVar("Value")


class Objects:
    """A repository's objects, plus those added here. Added ones reach the disk only through `store`."""

    def __init__(self, repository: Repository, compared: Compared | None = None) -> None:
        self.repository = repository
        self._disk = self._opened()
        self._unstored: dict[str, NewObject] = {}
        self._trees: dict[str, dict[str, Entry]] = {}
        self._commits: dict[str, Commit] = {}
        self._differences = {} if compared is None else compared
        self._keeps_compared = compared is not None
        self._folder = repository.path("objects")

    def close(self) -> None:
        for store in (*self._disk.alternates, self._disk):
            store.close()

    def forget_comparisons(self) -> None:
        """After a write of thousands, they are a tenth of its memory. A server's stay with its pool."""
        self._differences = {}

    def blob(self, blob_id: str) -> bytes | None:
        try:
            return self._raw(blob_id)
        except MissingObjectError:
            return None

    def blobs(self, blob_ids: list[str]) -> Iterator[bytes | None]:
        """Blobs in order, None for a lost one. For many, git reads several times faster, and on another core."""
        stored = [blob_id for blob_id in blob_ids if blob_id not in self._unstored]
        if len(stored) < _FEW:
            yield from map(self.blob, blob_ids)
            return
        request = "\n".join(stored).encode()
        with git.streaming(self.repository, "cat-file", "--batch", "--buffer", stdin=request) as output:
            wanted = set(stored)
            for blob_id in blob_ids:
                size = output.readline().rpartition(b" ")[2].strip() if blob_id in wanted else b""
                content = output.read(int(size) + 1) if size.isdigit() else b""
                yield content[:-1] if content and len(content) > int(size) else self.blob(blob_id)

    def files(self, tree_id: str) -> Iterator[tuple[str, Entry]]:
        """Every file in a tree."""
        if tree_id in self._unstored:
            yield from ((path, entry) for path, _, entry in self.diff(None, tree_id) if entry)
            return
        for record in git.records(git.run(self.repository, "ls-tree", "-r", "-z", "--full-tree", tree_id)):
            details, _, path = record.partition("\t")
            yield path, Entry(int(details[:6], 8), details[-40:])

    def commit(self, commit_id: str) -> Commit:
        return _remembered(self._commits, commit_id, lambda: self._read_commit(commit_id))

    def _read_commit(self, commit_id: str) -> Commit:
        headers, _, message = self._raw(commit_id).decode(errors="replace").partition("\n\n")
        fields = [line.partition(" ")[::2] for line in headers.split("\n")]
        parents = [value for name, value in fields if name == "parent"]
        (_, tree), by_name = fields[0], dict(fields)
        return Commit(commit_id, tree, parents, by_name["author"], message, "gpgsig" in by_name)

    def tree(self, tree_id: str | None) -> dict[str, Entry]:
        if tree_id is None:
            return {}
        return _remembered(self._trees, tree_id, lambda: _decoded(git_objects.parse_tree(self._raw(tree_id), 20)), 64)

    def entry(self, tree_id: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(stat.S_IFDIR, tree_id)
        for name in path.split("/"):
            entry = self.tree(entry.id).get(name) if entry and entry.is_tree else None
        return entry

    def diff(self, old: str | None, new: str | None, prefix: str = "") -> Iterator[Difference]:
        """Each file that differs between two trees."""
        if old == new:
            return
        for name, before, after in self._differences.get((old, new)) or self._differing(old, new):
            old_tree = before.id if before and before.is_tree else None
            new_tree = after.id if after and after.is_tree else None
            old_file, new_file = None if old_tree else before, None if new_tree else after
            if old_file != new_file:
                yield prefix + name, old_file, new_file
            if old_tree != new_tree:
                yield from self.diff(old_tree, new_tree, f"{prefix}{name}/")

    def changes(self, old_commit: str | None, new_commit: str) -> Changes:
        old_tree = self.commit(old_commit).tree if old_commit else None
        return {path: entry for path, _, entry in self.diff(old_tree, self.commit(new_commit).tree)}

    def add_blob(self, content: bytes | str) -> Entry:
        return Entry(FILE_MODE, self._add(_BLOB, content))

    def add_tree(self, base: str | None, changes: Mapping[str, Entry | None]) -> str:
        return self._changed_tree(base, changes, changes, 0) or self._add(_TREE, b"")

    def add_commit(self, tree: str, parents: list[str], author: str, committer: str, message: str) -> str:
        headers = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        text = "\n".join([*headers, f"author {author}", f"committer {committer}", "", message])
        return self._add(_COMMIT, text.encode(errors="replace"))

    def scratch_commit(self, tree: str) -> str:
        """A commit that is never stored, for code that needs a commit where there is only a tree."""
        return self.add_commit(tree, [], "- <> 0 +0000", "- <> 0 +0000", "")

    def store(self, commit_id: str) -> None:
        """Write what is new in a commit and its ancestors to disk, durably. Needs the write lock."""
        reached: dict[str, NewObject] = {}
        pending = [commit_id]
        while pending:
            object_id = pending.pop()
            if object_id in reached or object_id not in self._unstored:
                continue
            reached[object_id] = self._unstored[object_id]
            if reached[object_id].type_number == _COMMIT:
                commit = self.commit(object_id)
                pending += [commit.tree, *commit.parents]
            elif reached[object_id].type_number == _TREE:
                pending += (entry.id for entry in self.tree(object_id).values())
        # Children first, so that an interruption never leaves an object with a broken link.
        object_writer.write(self.repository, sorted(reached.values(), key=lambda o: o.type_number)[::-1])
        for object_id in reached:
            del self._unstored[object_id]

    def _differing(self, old: str | None, new: str | None) -> list[Difference]:
        """Of two trees' own entries. Most are the same, so only the others are decoded."""
        one, other = (set(git_objects.parse_tree(self._raw(tree), 20)) if tree else set() for tree in (old, new))
        before, after = _decoded(one - other), _decoded(other - one)
        found = _differences([*before, *after], before, after)
        return _remembered(self._differences, (old, new), lambda: found) if self._keeps_compared else found

    def _opened(self) -> Any:
        store = DiskObjectStore(self.repository.path("objects"))
        if self.repository.quarantine:
            store.alternates.append(DiskObjectStore(self.repository.quarantine))
        return store

    def _changed_tree(
        self, base: str | None, changes: Mapping[str, Entry | None], paths: Iterable[str], start: int
    ) -> str | None:
        """With the changes at `paths`, whose first `start` characters name this folder."""
        before = self.tree(base)
        entries, names, folders = dict(before), [], defaultdict[str, list[str]](list)
        for path in paths:
            name, slash, _ = path[start:].partition("/")
            if slash:
                folders[name].append(path)
                continue
            names.append(name)
            if entry := changes[path]:
                entries[name] = entry
            elif name in entries and not entries[name].is_tree:
                del entries[name]
        for name, inner in folders.items():
            current = entries.get(name)
            folder = current.id if current and current.is_tree else None
            if subtree := self._changed_tree(folder, changes, inner, start + len(name) + 1):
                entries[name] = Entry(stat.S_IFDIR, subtree)
            elif folder:
                del entries[name]
        if not entries:
            return None
        raw: Any = {n.encode(errors="surrogateescape"): (e.mode, e.id.encode()) for n, e in entries.items()}
        tree = self._add(_TREE, b"".join(git_objects.serialize_tree(git_objects.sorted_tree_items(raw, False))))
        # Every write goes on to ask for this several times.
        touched = [name for name in (*folders, *names) if before.get(name) != entries.get(name)]
        _remembered(self._differences, (base, tree), lambda: _differences(touched, before, entries))
        return tree

    def _add(self, type_number: int, content: bytes | str) -> str:
        object_id = work_files.object_id(_TYPE_NAMES[type_number], as_bytes(content))
        self._unstored[object_id] = NewObject(type_number, object_id, content)
        return object_id

    def _raw(self, object_id: str) -> bytes:
        if object_id in self._unstored:
            return as_bytes(self._unstored[object_id].content)
        # dulwich takes ten times as long over a loose object, since it first looks for new packs.
        with suppress(OSError, zlib.error), open(f"{self._folder}/{object_id[:2]}/{object_id[2:]}", "rb", 0) as file:
            return zlib.decompress(file.read()).partition(b"\0")[2]
        for pause in (0, 0.02, 0.1):
            try:
                return bytes(busy_files.patiently(lambda: self._disk.get_raw(object_id.encode()))[1])
            except PermissionError:
                raise
            except Exception:  # `git gc` is moving it, or it is damaged; dulwich's errors share no base
                time.sleep(pause)
                self._disk.close()
                self._disk = self._opened()
        result = git.attempt(self.repository, "cat-file", "--batch", stdin=object_id.encode())
        header, _, content = result.stdout.partition(b"\n")
        if result.returncode == 0 and not header.endswith(b"missing"):
            return content[:-1]
        raise MissingObjectError(self.repository, object_id)


def _differences(names: list[str], before: dict[str, Entry], after: dict[str, Entry]) -> list[Difference]:
    return [(name, before.get(name), after.get(name)) for name in sorted(set(names))]


def _decoded(entries: Iterable[tuple[bytes, int, bytes]]) -> dict[str, Entry]:
    return {name.decode(errors="surrogateescape"): Entry(mode, entry_id.decode()) for name, mode, entry_id in entries}


def _remembered(recent: dict[Key, Value], key: Key, read: Callable[[], Value], most: int = _REMEMBERED) -> Value:
    value = recent.get(key)
    if value is None:
        if len(recent) > most:
            recent.clear()
        value = recent[key] = read()
    return value


class MissingObjectError(StorageError):
    def __init__(self, repository: Repository, object_id: str) -> None:
        super().__init__(f"the git object {object_id} in {repository.location} is missing or damaged", Hint("repair"))


def empty_loose_objects(repository: Repository) -> list[str]:
    """The files that a power cut leaves of objects which git had not flushed."""
    folders = [entry.path for entry in os.scandir(repository.path("objects")) if len(entry.name) == 2]
    found = []
    for folder in folders:
        with suppress(FileNotFoundError):  # `git gc` has just packed them
            found += [e.path for e in list(os.scandir(folder)) if len(e.name) == 38 and not e.stat().st_size]
    return found
