"""Fills the cache's tables of files, names and refs from entity files."""

import json
import sqlite3
from collections.abc import Container
from dataclasses import replace

from gitmem import secret_scan
from gitmem.index import git_files
from gitmem.index.inserts import Inserts
from gitmem.model import limits, names, projects
from gitmem.model.entity import EntityFile, read_entity
from gitmem.model.kinds import Schema
from gitmem.model.secret_check import secrets_in, was_acceptable, without_secrets
from gitmem.store.objects import Entry, Objects

_BATCH = 200
TABLES = ("files", "names", "short_names", "refs")
_FOREVER, _NEVER = "9999", ""
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class EntityRows:
    def __init__(
        self, objects: Objects, database: sqlite3.Connection, schema: Schema, allowed_secrets: Container[str]
    ) -> None:
        self._objects, self._database = objects, database
        self._schema, self._allowed = schema, allowed_secrets
        self._rows = Inserts()

    def clear(self) -> None:
        for table in TABLES:
            self._database.execute(f"DELETE FROM {table}")

    def remove(self, paths: list[str]) -> None:
        for table in TABLES:
            self._database.executemany(f"DELETE FROM {table} WHERE path = ?", zip(paths))

    def add(self, entries: dict[str, Entry], parsed: git_files.Parsed) -> None:
        """Files that are among the `parsed` ones are not read again. That is emptied, to free its memory."""
        known = {path: file for path, entry in entries.items() if (file := parsed.get((path, entry)))}
        known = {path: file for path, file in known.items() if file.read_by is self._schema}
        parsed.clear()
        contents = git_files.contents_of(self._objects, [entry for path, entry in entries.items() if path not in known])
        for path, entry in entries.items():
            self._add(known.pop(path) if path in known else read_entity(path, next(contents), self._schema), entry)
            if len(self._rows["files"]) >= _BATCH:
                self._rows.run(self._database)
        self._rows.run(self._database)

    def _add(self, file: EntityFile, entry: Entry) -> None:
        secrets = list(secrets_in(file, self._allowed).values())
        # What 0.1.0 accepted leaves the file valid. Its `problems` are then empty, not null, so that queries find it.
        faults = [] if secrets and was_acceptable(file, self._allowed) else secrets
        problems = _encode([vars(p) for p in file.problems(faults)]) if secrets or file.flaws else None
        if secrets:  # committed with plain git, or by an earlier release; the cache must not copy them
            data = file.data and secret_scan.mask_values(file.data, self._allowed)
            file = replace(file, text=without_secrets(file.text, self._allowed), data=data)
        kind = self._schema.kinds.get(file.kind)
        fields = kind.with_defaults(file.fields) if kind else file.fields
        summary, bulk, until = fields.get("summary"), bool(kind and kind.sharded), shown_until(file)
        identity = (file.path, file.id, file.rank, file.kind, bulk, until, file.name)
        marks = ("conflicts" in fields, bool(secrets), problems)
        content = (None if file.data is None else _encode(fields), file.text[: limits.MAX_FILE_BYTES])
        self._rows["files"].append((*identity, summary if isinstance(summary, str) else "", *entry, *marks, *content))
        is_registry = bool(kind and kind.is_registry)
        for name in {file.id, file.name} if is_registry else {file.name} - {file.id}:
            spelling = names.spelling(name) if is_registry else None
            self._rows["names"].append((file.path, file.id, names.folded(name), spelling))
        for alias in file.aliases:
            self._rows["names"].append((file.path, file.id, names.folded(alias), None))
        for name in projects.short_names(file.id, file.kind, fields.get("repo")):
            self._rows["short_names"].append((name, file.id, file.path))
        for ref in file.refs(self._schema):
            source = (file.id, ref.field_name, file.path, file.kind, until)
            self._rows["refs"].append((ref.target, bulk, *source, ref.field.weak, ref.field.target))


def shown_until(file: EntityFile) -> str:
    if file.kind != "memory":
        return _FOREVER
    if file.fields.get("status") in ("superseded", "retracted"):
        return _NEVER
    expires = file.fields.get("expires")
    is_date = isinstance(expires, str) and not any(flaw.place == ("expires",) for flaw in file.flaws)
    return str(expires) if is_date else _FOREVER
