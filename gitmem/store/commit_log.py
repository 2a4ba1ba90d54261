"""Lists commits with the files that they changed, for the history cache. git is over 100 times faster than dulwich."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.store import git
from gitmem.store.objects import Objects
from gitmem.store.refs import NO_COMMIT
from gitmem.store.repository import Repository


class FileChange(NamedTuple):
    """`old` has one blob for each parent. None means that the file was absent."""

    path: str
    old: list[str | None]
    new: str | None


class LoggedCommit(NamedTuple):
    """A merge commit lists only the files that differ from every parent."""

    id: str
    parents: list[str]
    time: int
    author: str
    message: str
    files: list[FileChange]


def commits_between(objects: Objects, old: str | None, new: str) -> Iterator[LoggedCommit]:
    """The commits that `new` has and `old` lacks, parents first. Skewed clocks can add some that both have."""
    if objects.commit(new).parents == [old]:  # as after nearly every write; that spares a process
        return _described(objects.repository, f"{new}\n".encode())
    return commits_of(objects.repository, [new, *([f"^{old}"] if old else [])])


def commits_of(repository: Repository, revisions: list[str]) -> Iterator[LoggedCommit]:
    ids = git.run(repository, "rev-list", "--topo-order", "--reverse", *revisions, "--")
    step = 41 * 2000  # an id and its newline, for this many commits at a time
    for start in range(0, len(ids), step):
        yield from _described(repository, ids[start : start + step])


def _described(repository: Repository, ids: bytes) -> Iterator[LoggedCommit]:
    # Plumbing, because `git log` obeys the user's settings for signatures, renames and notes.
    options = ("--stdin", "--always", "--root", "-r", "-c", "--raw", "-z", "--no-renames", "--encoding=UTF-8")
    layout = "--format=%x00%H %P%x00%ct%x00%an%x00%B"
    # It would first read the whole index, which it has no use for.
    no_index = {"GIT_INDEX_FILE": repository.local("no-such-index")}
    output = git.run(repository, "diff-tree", *options, layout, stdin=ids, variables=no_index)
    fields = (found[1].decode(errors="replace") for found in re.finditer(rb"([^\0]*)\0?", output))
    commit = None
    for field in (raw.lstrip("\n") for raw in fields):
        if field.startswith(":") and commit:
            parents = field.count(":")
            blobs = [None if blob == NO_COMMIT else blob for blob in field.split()[parents + 1 : -1]]
            commit.files.append(FileChange(next(fields), blobs[:-1], blobs[-1]))
        elif field:
            if commit:
                yield commit
            commit_id, *parent_ids = field.split()
            commit = LoggedCommit(commit_id, parent_ids, int(next(fields) or 0), next(fields), next(fields), [])
    if commit:
        yield commit
