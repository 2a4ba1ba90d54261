"""Opens the cache for a read, first bringing it up to main's commit.

If the file is stale and cannot be written (a sandbox, a full disk, a slow writer), a private copy is updated instead.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable

from gitmem.errors import NotFoundError, StorageError
from gitmem.hints import Hint
from gitmem.index.view import ENTITIES, RECALL, DamagedCacheError, Index
from gitmem.rows import namedtuple
from gitmem.store import teams
from gitmem.store.repository import MAIN, Repository
from gitmem.version import __version__

# The code that writes the cache is imported only where it is needed: most reads find the cache up to date.
TYPE_CHECKING = False  # spares the hot paths the import of typing
if TYPE_CHECKING:
    from typing import TypeVar

    from gitmem.index.git_files import Parsed
    from gitmem.index.pool import Pool

    Answer = TypeVar("Answer")

FILE = "cache.sqlite"
# Raise the number with any change to the tables, or to what is put in them.
VERSION = f"19/{__version__}"
READER_TIMEOUT = 0.25
_UNAVAILABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL")
_FileState = namedtuple("_FileState", "inode size modified")


def consult(
    repository: Repository,
    question: Callable[[Index], Answer],
    depth: int = ENTITIES,
    timeout: float = READER_TIMEOUT,
    pool: Pool | None = None,
    parsed: Parsed | None = None,
) -> Answer:
    """Answer `question` from the cache. It is asked again if the cache proves damaged on the way.

    `parsed` are files that need not be read again, should the cache have to take them in. It is used up.
    """
    path = repository.local(FILE)
    if not os.path.exists(path):  # leave no trace in a repository that is not a memory
        from gitmem.index.git_files import require_memory_at

        require_memory_at(repository, _main_of(repository))
    failure: Exception | None = None
    for connect in (_shared, _shared, _without_locks, _on_disk, _in_memory):
        state = _file_state(path)
        opened: list[sqlite3.Connection] = []
        try:
            try:
                kept = pool.take(state.inode) if pool and state and not failure else None
                opened.append(kept or connect(path, timeout))
            except OSError as error:
                failure = error
                continue
            index = _at_main(repository, opened, depth, parsed)
            index.totals = pool.totals(index.commit) if pool else {}
            answer = question(index)
            if pool and state and connect is _shared:
                pool.give_back(state.inode, opened.pop(0))
            if connect is not _without_locks or _file_state(path) == state:
                return answer
        except sqlite3.Error as error:
            failure = error
            if not _is_unavailable(error):
                from gitmem.index import tables

                for database in opened:
                    database.close()
                tables.discard(path, state.inode if state else None)
        finally:
            for database in opened:
                database.close()
    raise StorageError(f"cannot build the cache for {repository.location}: {failure}")


def _at_main(repository: Repository, opened: list[sqlite3.Connection], depth: int, parsed: Parsed | None) -> Index:
    database = opened[0]
    head, present_depth, of_teams = _begin_reading(database)
    main = _main_of(repository)
    if head == main and present_depth >= depth and (depth < RECALL or of_teams == teams.state(repository)):
        return Index(database, main, bool(of_teams))
    from gitmem.index.follow import follow_main

    try:
        database.execute("ROLLBACK")
        follow_main(repository, database, depth, consult, parsed)
    except sqlite3.Error as error:
        if not _is_unavailable(error):
            raise
        database.rollback()
        try:
            opened.append(sqlite3.connect("", isolation_level=None))
            database.backup(opened[-1])
        except sqlite3.OperationalError:  # no room, or no permission, for a temporary file
            opened.append(sqlite3.connect(":memory:", isolation_level=None))
            database.backup(opened[-1])
        database = opened[-1]
        follow_main(repository, database, depth, consult, parsed)
    head, _, of_teams = _begin_reading(database)
    return Index(database, head, bool(of_teams))


def _main_of(repository: Repository) -> str:
    main = repository.ref(MAIN)
    if main is None:
        hint: Hint | str = Hint("init")
        if repository.ref("refs/remotes/origin/main"):
            hint = repository.git_command("switch", "main")
        elif repository.refs("refs/heads/"):
            hint = f"if it is a memory: {repository.git_command('branch', '--move', 'main')}"
        raise NotFoundError(f"{repository.location} has no branch main", hint)
    return main


def _begin_reading(database: sqlite3.Connection) -> tuple[str, int, str]:
    database.execute("BEGIN")
    version, *state = database.execute("SELECT version, head, depth, teams FROM state").fetchone() or [""]
    if version != VERSION:
        raise DamagedCacheError("the cache is from another version of gitmem")
    head, depth, of_teams = state
    return head, depth, of_teams


def _shared(path: str, timeout: float) -> sqlite3.Connection:
    if not os.path.exists(path):
        from gitmem.index import tables

        tables.create_file(path, VERSION, timeout)
    uri = _uri(path, "mode=rw")
    return sqlite3.connect(uri, timeout=timeout, isolation_level=None, uri=True, check_same_thread=False)


def _without_locks(path: str, timeout: float) -> sqlite3.Connection:
    """Locks need write access. `consult` checks afterwards that the file did not change during the read."""
    if os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal"):
        raise BlockingIOError("the file alone is not the whole database")
    return sqlite3.connect(_uri(path, "immutable=1&mode=ro"), isolation_level=None, uri=True)


def _on_disk(path: str, timeout: float) -> sqlite3.Connection:
    from gitmem.index import tables

    return tables.create("", VERSION)


def _in_memory(path: str, timeout: float) -> sqlite3.Connection:
    from gitmem.index import tables

    return tables.create(":memory:", VERSION)


def _uri(path: str, options: str) -> str:
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23").replace(os.sep, "/")
    return f"file://{'' if escaped.startswith('/') else '/'}{escaped}?{options}"


def _file_state(path: str) -> _FileState | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _FileState(status.st_ino, status.st_size, status.st_mtime_ns)


def _is_unavailable(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_UNAVAILABLE)
