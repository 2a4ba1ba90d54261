"""Updates a work tree and its index to a new commit of main, touching only the changed files. `landing` drives it."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain
from mmap import ACCESS_READ, mmap

from gitmem.store import disk, git, work_files
from gitmem.store.objects import Changes, MissingObjectError, Objects
from gitmem.store.refs import NO_COMMIT
from gitmem.store.repository import Repository

# For each path, the blobs that are safe in git and may therefore be overwritten. None is "no file".
Known = dict[str, tuple[str | None, ...]]

_FEW = 100
_SUBMODULE_MODE = 0o160000
_PLAIN_INDEX = b"DIRC\0\0\0\2"  # later versions may shorten the paths


class Checkout:
    """One update. `prepare` does all that can fail for lack of space; the rest only renames.

    The caller holds the lock on `index_path` throughout.
    """

    def __init__(self, tree: Repository, objects: Objects) -> None:
        assert tree.root
        self._tree, self._root, self._objects = tree, tree.root, objects
        self.index_path = os.path.join(tree.git_dir, "index")
        self._new_index = ""
        self._new_files: dict[str, str | None] = {}

    def edited_files(self, known: Known) -> list[str]:
        """The paths at which a person has something that git does not."""
        edited = []
        for path, parent in work_files.with_blocking_parents(self._root, known):
            if parent:
                edited += [] if parent in known else [parent]
            elif work_files.blob_ids(self._root, path).isdisjoint(known[path]):
                edited += [] if self._is_replaced_folder(path, known) else [path]
        return edited

    def staged_files(self, known: Known) -> list[str]:
        """The paths at which the index has something that no commit does."""
        if not self._may_have_staged(known):
            return []
        listing = git.run(self._tree, "ls-files", "--stage", "-z", "--", *(known if len(known) < _FEW else ()))
        absent, staged = set(known), set[str]()
        for found in re.finditer(rb"(?s)\d+ (\w+) (\d)\t(.*?)\0", listing):  # one by one, since it may list every file
            blob, stage, path = (part.decode(errors="surrogateescape") for part in found.groups())
            absent.discard(path)
            if path in known and (stage != "0" or blob not in known[path]):
                staged.add(path)
        return [path for path, blobs in known.items() if path in staged or (path in absent and None not in blobs)]

    def _may_have_staged(self, known: Known) -> bool:
        """A look at the index's bytes, which nearly always spares a git process that would parse them all."""
        if not os.path.exists(self.index_path):
            return False
        is_split = any(name.startswith("sharedindex.") for name in os.listdir(self._tree.git_dir))
        if len(known) >= _FEW or is_split or not os.path.getsize(self.index_path):
            return True
        with open(self.index_path, "rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as index:
            is_plain = index[: len(_PLAIN_INDEX)] == _PLAIN_INDEX
            return not (is_plain and all(_is_as_known(index, path, blobs) for path, blobs in known.items()))

    def prepare(self, base: str | None, changes: Changes, spared: Collection[str] = ()) -> None:
        """Make the new index and files. The `spared` paths change in the index alone."""
        self._new_index = self._copy_of_index()
        if base and not os.path.exists(self._new_index):
            self._on_new_index("read-tree", base)
        removed = (f"0 {NO_COMMIT}\t{path}\0" for path, entry in changes.items() if entry is None)
        written = (f"{entry.mode:o} {entry.id}\t{path}\0" for path, entry in changes.items() if entry)
        self._on_new_index("update-index", "-z", "--add", "--replace", "--index-info", records=chain(removed, written))
        disk.sync(self._new_index)
        wanted = {path: entry for path, entry in changes.items() if path not in spared}
        self._new_files = {path: None for path, entry in wanted.items() if entry is None}
        files = {path: entry for path, entry in wanted.items() if entry and entry.mode != _SUBMODULE_MODE}
        contents = self._objects.blobs([entry.id for entry in files.values()])
        scratch = disk.scratch_path(self._tree)
        for number, ((path, entry), content) in enumerate(zip(files.items(), contents, strict=True)):
            if content is None:
                raise MissingObjectError(self._tree, entry.id)
            self._new_files[path] = _new_file(f"{scratch}-{number}", entry.mode, content, durable=len(files) < _FEW)
        for folder in {path.rpartition("/")[0] for path in self._new_files}:
            _require_writable(os.path.normpath(os.path.join(self._root, folder)))

    def publish_index(self) -> None:
        # Git leaves the copy alone when nothing changed, and a rename onto the same file does nothing.
        disk.move(self._new_index, self.index_path)
        disk.remove(self._new_index)

    def publish_files(self) -> None:
        for path, blocking_parent in work_files.with_blocking_parents(self._root, self._new_files):
            target = os.path.join(self._root, path)
            if blocking_parent:
                continue
            if finished := self._new_files[path]:
                disk.move(finished, target)
            elif not os.path.isdir(target) or os.path.islink(target):
                disk.remove(target)
                with suppress(OSError):  # stops at the first folder that is not empty
                    os.removedirs(os.path.dirname(target))

    def refresh_index(self) -> None:
        """Record the new files' times, which spares every later `git status` from hashing them."""
        paths = [path for path, finished in self._new_files.items() if finished]
        if len(paths) >= _FEW:
            self._new_index = self._copy_of_index()
            self._on_new_index("update-index", "-q", "--unmerged", "--refresh")
            disk.sync(self._new_index)
            self.publish_index()

    def _is_replaced_folder(self, path: str, known: Known) -> bool:
        """Whether `path` is a folder that holds only files which this update deals with."""
        full = os.path.join(self._root, path)
        if os.path.islink(full) or not os.path.isdir(full):
            return False
        inside = [os.path.join(folder, name) for folder, _, names in os.walk(full) for name in names]
        return bool(inside) and all(os.path.relpath(f, self._root).replace(os.sep, "/") in known for f in inside)

    def _copy_of_index(self) -> str:
        # Git replaces an index and never writes into it, so a link will do. Either way the file
        # keeps its time, by which git knows which entries it may trust.
        copy = disk.scratch_path(self._tree)
        with suppress(FileNotFoundError):
            try:
                os.link(self.index_path, copy)
            except OSError:
                shutil.copy2(self.index_path, copy)
        return copy

    def _on_new_index(self, *arguments: str, records: Iterable[str] = ()) -> None:
        stdin = "".join(records).encode(errors="surrogateescape")
        git.run(self._tree, *arguments, stdin=stdin, variables={"GIT_INDEX_FILE": self._new_index})


def uncommitted_paths(tree: Repository) -> list[str]:
    """The files that differ from HEAD in the work tree or the index, new ones included."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    records = git.records(git.run(tree, "status", *options, "--ignored"))
    # An ignore rule must not hide an entity that is in a write's way.
    return sorted({r[3:] for r in records if r[0] != "!" or r.lower().endswith((".yaml", ".yml"))})


def _is_as_known(index: mmap, path: str, blobs: Collection[str | None]) -> bool:
    """An ordinary entry ends with its blob, the length of its path, and the path."""
    name = path.encode(errors="surrogateescape")
    at = index.find(name)
    if at < 0:
        return None in blobs
    at = index.find(b"%b%b\0" % (len(name).to_bytes(2), name), at - 2)
    return at > 0 and index[at - 20 : at].hex() in blobs


def _new_file(path: str, mode: int, content: bytes, durable: bool) -> str:
    if mode == work_files.LINK_MODE:
        with suppress(OSError, ValueError):  # without links, git too writes the target as text
            os.symlink(os.fsdecode(content), path)
            return path
    return disk.write_new(path, content, 0o777 if mode & 0o100 else 0o666, durable)


def _require_writable(folder: str) -> None:
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    if not os.access(folder, os.W_OK):
        raise PermissionError(13, "Permission denied", folder)
