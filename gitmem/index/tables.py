"""Defines the cache's tables, and creates and deletes its file."""

import os
import sqlite3
from contextlib import AbstractContextManager, closing, suppress

from gitmem.store import busy_files, disk, file_lock

_TABLES = """
CREATE TABLE state (version, head, depth, kinds, allowed_secrets, problems, teams);

-- One row for each entity file. Of several with one id, the lowest (rank, path) is the entity.
-- `until` is the last day on which default reads show it; `bulk` sorts sharded kinds last.
CREATE TABLE files (
    path UNIQUE, id, rank, kind, bulk, until, name, summary, mode, blob, in_conflict, has_secret,
    problems, fields, text
);
CREATE INDEX files_by_id ON files (id, rank, path, kind);
CREATE INDEX files_by_kind ON files (bulk, kind, id, until);
CREATE INDEX files_in_conflict ON files (id) WHERE in_conflict;
CREATE INDEX files_with_problems ON files (path) WHERE problems IS NOT NULL;

-- Names and aliases. `spelling` is set for the ids and names of registry kinds.
CREATE TABLE names (path, id, folded, spelling);
CREATE INDEX names_by_path ON names (path);
CREATE INDEX names_by_folded ON names (folded);
CREATE INDEX names_by_spelling ON names (spelling) WHERE spelling IS NOT NULL;

-- What derived ids are called for short. Any id, name or alias comes before these.
CREATE TABLE short_names (name, id, path, PRIMARY KEY (name, path) ON CONFLICT IGNORE) WITHOUT ROWID;
CREATE INDEX short_names_by_path ON short_names (path);

CREATE TABLE refs (
    target, bulk, id, field, path, kind, until, weak, target_kind,
    PRIMARY KEY (target, bulk, id, field, path) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX refs_by_path ON refs (path);

-- What teams' stores add, from depth RECALL on. `twin` is the personal memory that says the same, and is shown instead.
CREATE TABLE shared (
    id PRIMARY KEY, team, team_id, about, blob, draft, twin,
    short, kind, until, summary, fields, author, time, generation, arrived
);
CREATE INDEX shared_projects ON shared (about) WHERE kind = 'project';

-- (stamp, generation, id) orders commits by time, yet never a child before its parent.
-- `observed` is the trailer in which a background run names the notes that it read.
CREATE TABLE commits (
    number INTEGER PRIMARY KEY, id UNIQUE, first_parent, stamp, generation, time,
    agent, session, host, author, message, changed, observed
);
CREATE INDEX commits_in_order ON commits (stamp, generation, id);
CREATE INDEX commits_by_session ON commits (session);
CREATE INDEX commits_of_runs ON commits (observed, id) WHERE observed NOT NULL;

-- `id_or_path` is an entity's id or another file's path. `old` is a JSON list with a blob for each parent.
CREATE TABLE changes (id_or_path, number, path, old, new, PRIMARY KEY (id_or_path, number, path)) WITHOUT ROWID;
CREATE INDEX deletions ON changes (id_or_path, number) WHERE new IS NULL;
CREATE TABLE renames (new, old, number);

-- The commit `number` takes back the commit `target`. One that has not exactly one parent cannot be taken back.
CREATE TABLE reverts (number, target);
CREATE TABLE irreversible (number INTEGER PRIMARY KEY, parents);
"""


def create(path: str, version: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None)
    try:
        database.executescript(f"BEGIN; {_TABLES} COMMIT;")
        database.execute("INSERT INTO state VALUES (?, NULL, 0, '{}', '[]', '[]', '')", (version,))
    except sqlite3.Error:
        database.close()
        raise
    return database


def create_file(path: str, version: str, timeout: float) -> None:
    """Made aside and renamed, since processes that race to switch a file to WAL fail."""
    with _exclusive(path, timeout):
        if not os.path.exists(path):
            aside = f"{path}.new"
            _remove(aside)
            _remove(path)
            with closing(create(aside, version)) as database:
                database.execute("PRAGMA journal_mode = WAL")
            busy_files.patiently(lambda: os.replace(aside, path))


def discard(path: str, inode: int | None = None) -> None:
    """Remove the cache, unless another process has replaced the file with that `inode` already."""
    with suppress(OSError), _exclusive(path, 1):
        if inode is None or os.stat(path).st_ino == inode:
            _remove(path)


def remove(path: str, timeout: float) -> None:
    """For `purge`, which must know if the cache stays."""
    with _exclusive(path, timeout):
        _remove(path)


def _exclusive(path: str, timeout: float) -> AbstractContextManager[object]:
    descriptor = file_lock.acquire(f"{path}.lock", timeout)
    if descriptor is None:
        raise BlockingIOError("another process is replacing the cache")
    return os.fdopen(descriptor, "rb")  # closing it releases the lock


def _remove(path: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        disk.remove(path + suffix)
