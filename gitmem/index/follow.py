"""Updates the cache to main's commit, reading only what has changed since the commit that it holds."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from typing import Any

from gitmem.index import entity_rows, git_files, history_rows, search_rows
from gitmem.index.git_files import Parsed
from gitmem.index.view import ENTITIES, HISTORY, RECALL, Index
from gitmem.model import paths
from gitmem.store import teams
from gitmem.store.objects import Entry, MissingObjectError, Objects
from gitmem.store.repository import MAIN, Repository


def follow_main(
    repository: Repository, database: sqlite3.Connection, depth: int, consult: Callable[..., Any], parsed: Parsed | None
) -> None:
    """`consult` opens the caches of teams' stores. `parsed` are files that a write has just read."""
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("PRAGMA checkpoint_fullfsync = ON")  # for macOS; writes build on the cache, so it must not tear
    database.execute("PRAGMA cache_size = -16000")  # KiB; a rebuild inserts all over its indexes
    database.execute("BEGIN IMMEDIATE")
    with database, closing(Objects(repository)) as objects:
        # Read inside the transaction, so that a slow process cannot take the cache backwards.
        main = repository.ref(MAIN)
        head, present_depth = database.execute("SELECT head, depth FROM state").fetchone()
        depth = max(depth, present_depth)
        assert main
        changed: set[str] = set()
        if head != main:
            try:
                old_tree = objects.commit(head).tree if head else None
            except MissingObjectError:  # history was rewritten, and the old commit is gone
                head, old_tree, present_depth = None, None, ENTITIES
            changed = follow_tree(objects, database, old_tree, objects.commit(main).tree, parsed)
        committed: set[str] | None = set()
        if depth >= HISTORY and (head != main or present_depth < HISTORY):
            committed = history_rows.follow(objects, database, head if present_depth >= HISTORY else None, main)
        if depth >= RECALL:
            outdated = None if committed is None or present_depth < RECALL else changed | committed
            if of_teams := _follow_teams(repository, database, outdated, consult):
                outdated = None if outdated is None else outdated | of_teams
            search_rows.follow(objects, Index(database, main), outdated)
        database.execute("UPDATE state SET head = ?, depth = ?", (main, depth))


def _follow_teams(
    repository: Repository, database: sqlite3.Connection, outdated: set[str] | None, consult: Callable[..., Any]
) -> set[str]:
    """`outdated` are the personal ids that changed; None for all. Returns the teams' ids whose rows did."""
    (before,), now = database.execute("SELECT teams FROM state").fetchone(), teams.state(repository)
    if not (before or now):
        return set()
    from gitmem.index import shared_rows  # a person with no team is spared it

    if before == now and outdated is not None and not shared_rows.is_affected(database, outdated):
        return set()
    database.execute("UPDATE state SET teams = ?", (now,))
    return shared_rows.follow(repository, database, consult)


def follow_tree(
    objects: Objects, database: sqlite3.Connection, old_tree: str | None, tree: str, parsed: Parsed | None = None
) -> set[str]:
    """Returns the ids whose rows changed."""
    git_files.require_memory(objects, tree)
    settings = git_files.load_settings(objects, objects.entry(tree, paths.SETTINGS))
    schema = git_files.load_schema(objects, git_files.schema_entries(objects, tree))
    usable = {name: {"is_registry": k.is_registry, "description": k.describe()} for name, k in schema.kinds.items()}
    kinds = usable | dict.fromkeys(schema.broken)
    allowed = sorted(settings.allowed_secrets)
    old_kinds, old_allowed = map(json.loads, database.execute("SELECT kinds, allowed_secrets FROM state").fetchone())

    rows = entity_rows.EntityRows(objects, database, schema, settings.allowed_secrets)
    if old_tree is None:
        rows.clear()
    # The paths whose rows go, and the files that get new ones.
    outdated: list[str] = []
    entries: dict[str, Entry] = {}
    if (kinds, allowed) != (old_kinds, old_allowed):
        retyped = [name for name in kinds | old_kinds if kinds.get(name, "absent") != old_kinds.get(name, "absent")]
        marks = ",".join("?" * len(retyped))
        query = f"SELECT path, mode, blob FROM files WHERE problems IS NOT NULL OR ? OR kind IN ({marks})"
        found = database.execute(query, (not set(old_allowed) <= set(allowed), *retyped))
        entries = {path: Entry(mode, blob) for path, mode, blob in found}
        outdated = list(entries)
    changed = objects.diff(old_tree, tree) if old_tree else ((path, None, new) for path, new in objects.files(tree))
    for path, old, new in changed:
        if paths.entity_id_at(path):
            outdated += [path] if old else []
            if new:
                entries[path] = new
            else:
                entries.pop(path, None)
    rows.remove(outdated)
    rows.add(entries, parsed or {})

    problems = [vars(problem) for problem in settings.problems + schema.problems]
    values = [json.dumps(value) for value in (kinds, allowed, problems)]
    database.execute("UPDATE state SET kinds = ?, allowed_secrets = ?, problems = ?", values)
    return set() if old_tree is None else {paths.id_or_path(path) for path in chain(outdated, entries)}
