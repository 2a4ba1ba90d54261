"""Fills the cache's `commits`, `changes` and the tables beside them from git's log."""

import json
import sqlite3

from gitmem import secret_scan
from gitmem.model import commit_message, paths
from gitmem.store import commit_log
from gitmem.store.commit_log import LoggedCommit
from gitmem.store.objects import Objects


def follow(objects: Objects, database: sqlite3.Connection, old: str | None, new: str) -> set[str] | None:
    """Returns what the new commits touched; None if the tables were made anew."""
    if old is None:
        for table in ("commits", "changes", "renames", "reverts", "irreversible"):
            database.execute(f"DELETE FROM {table}")
    builds_on_old, touched = old is None, set[str]()
    for commit in commit_log.commits_between(objects, old, new):
        builds_on_old = builds_on_old or old in commit.parents
        names = [paths.id_or_path(file.path) for file in commit.files]
        _add(database, commit, names)
        touched.update(names if old else ())
    if not builds_on_old:  # plain git took main backwards or sideways
        return follow(objects, database, None, new)
    return touched if old else None


def _add(database: sqlite3.Connection, commit: LoggedCommit, names: list[str]) -> None:
    """`names` has the id or path of each of its files."""
    marks = ",".join("?" * len(commit.parents))
    query = f"SELECT max(stamp), max(generation) FROM commits WHERE id IN ({marks})"
    stamp, generation = database.execute(query, commit.parents).fetchone()
    message, trailers = commit_message.split(secret_scan.mask(commit.message))
    changed = json.dumps(sorted(set(names)))
    order = (next(iter(commit.parents), None), max(commit.time, stamp or 0), (generation or 0) + 1, commit.time)
    writer = [trailers.get(name) for name in (commit_message.AGENT, commit_message.SESSION, commit_message.HOST)]
    row = (commit.id, *order, *writer, commit.author, message, changed, trailers.get(commit_message.OBSERVED))
    inserted = database.execute(f"INSERT OR IGNORE INTO commits VALUES (NULL{', ?' * len(row)})", row)
    if not inserted.rowcount:
        return
    number = inserted.lastrowid
    rows = [(name, number, f.path, json.dumps(f.old), f.new) for name, f in zip(names, commit.files, strict=True)]
    database.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", rows)
    renames = ((new, old, number) for old, new in commit_message.renamed(trailers))
    database.executemany("INSERT INTO renames VALUES (?, ?, ?)", renames)
    # The trailer has the first digits of each id, and "g" sorts after them all.
    taken_back = ((number, start) for start in trailers.get(commit_message.REVERTS, "").split() if len(start) >= 12)
    query = "INSERT INTO reverts SELECT ?1, number FROM commits WHERE id BETWEEN ?2 AND ?2 || 'g'"
    database.executemany(query, taken_back)
    if len(commit.parents) != 1:
        database.execute("INSERT INTO irreversible VALUES (?, ?)", (number, len(commit.parents)))
