"""Fills the cache's tables for `search` and `current` from its entity and history tables."""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date
from itertools import count, islice
from typing import Any, NamedTuple

from gitmem.index import reminder_rows, spelling_rows
from gitmem.index.entities import IS_THE_ENTITY, branch_of, decoded, finished_as
from gitmem.index.inserts import Inserts
from gitmem.index.reminder_rows import ReminderRows
from gitmem.index.search import TASK_IN_HAND, TASK_WAITING
from gitmem.index.spelling_rows import SpellingRows
from gitmem.index.view import Index
from gitmem.index.written import Written, when_each_written
from gitmem.model import instruction_files, projects, searchable, weights
from gitmem.model.terms import stem_of, words_of
from gitmem.model.triggers import WHEN_FIELDS
from gitmem.model.values import Fields, texts_in
from gitmem.store.objects import Objects

# The terms are worked out in Python; FTS5 only has to split them at spaces. Made here and not with
# the other tables, so that everything but recall works with an SQLite that lacks FTS5.
# `wording` is a hash of the texts that are embedded, under which `vectors.py` has their vectors.
_TABLES = """
CREATE TABLE recalled (
    number INTEGER PRIMARY KEY, id UNIQUE, kind, about, until, tier, day, written, length, wording, summary, branch
);
CREATE INDEX recalled_on_a_branch ON recalled (branch, id, about, tier, day, until) WHERE branch NOT NULL;
CREATE INDEX recalled_by_weight ON recalled (about, tier, day DESC, written DESC, id, until) WHERE tier NOT NULL;
CREATE INDEX recalled_by_summary ON recalled (summary);
CREATE TABLE tiers (about, tier, until, size, PRIMARY KEY (about, tier, until)) WITHOUT ROWID;
CREATE TABLE places (id, kind, remote, host, path);
CREATE INDEX places_by_id ON places (id);
CREATE INDEX places_by_remote ON places (remote) WHERE remote NOT NULL;
CREATE TABLE imported_rules (number INTEGER PRIMARY KEY, about, file, lines);
CREATE INDEX imported_rules_by_about ON imported_rules (about);
CREATE TABLE totals (entities, length);
CREATE VIRTUAL TABLE words USING fts5 (title, cues, body, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
INSERT INTO totals VALUES (0, 0)
"""
_NAMES = ("vocabulary", "words", "recalled", "tiers", "places", "imported_rules", "totals")
_EPOCH = date(1970, 1, 1).toordinal()
_SOURCE = f"SELECT id, kind, until, summary, fields FROM files f WHERE fields NOT NULL AND {IS_THE_ENTITY}"
_SHARED = "SELECT id, kind, until, summary, fields, time, generation FROM shared WHERE twin IS NULL"
_AMONG = "id IN (SELECT value FROM json_each(?))"
_OWN_COLUMNS, _BATCH = 5, 1000


class _Entity(NamedTuple):
    """`number` is its row in `recalled`."""

    number: int
    id: str
    kind: str
    until: str
    summary: str
    fields: Fields
    written: Written

    @property
    def about(self) -> str:
        about = self.fields.get("about")
        return about if isinstance(about, str) else ""


class _Sums:
    """By how much the tables `totals` and `tiers` change."""

    def __init__(self) -> None:
        self._entities = self._length = 0
        self._tiers = Counter[tuple[str, int, str]]()

    def count(self, sign: int, length: int, about: str, tier: int | None, until: str) -> None:
        self._entities, self._length = self._entities + sign, self._length + sign * length
        if tier is not None:
            self._tiers[about, tier, until] += sign

    def add_to(self, database: sqlite3.Connection) -> None:
        query = "UPDATE totals SET entities = entities + ?, length = length + ?"
        database.execute(query, (self._entities, self._length))
        query = "INSERT INTO tiers VALUES (?, ?, ?, ?4) ON CONFLICT (about, tier, until) DO UPDATE SET size = size + ?4"
        database.executemany(query, ((*key, change) for key, change in self._tiers.items()))
        database.executemany("DELETE FROM tiers WHERE (about, tier, until, size) = (?, ?, ?, 0)", self._tiers)


def follow(objects: Objects, index: Index, ids: Collection[str] | None) -> None:
    """Bring these entities' rows up to date; with None, make all the tables anew."""
    database, inserts = index.database, Inserts()
    reminders, spellings, sums = ReminderRows(database, inserts), SpellingRows(database, inserts), _Sums()
    if ids is None or _are_most(index, ids):
        ids = None
        for table in (*_NAMES, *reminder_rows.NAMES, *spelling_rows.NAMES):
            database.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in f"{_TABLES};{reminder_rows.TABLES};{spelling_rows.TABLES}".split(";"):
            database.execute(statement)
    # All that goes, and then all that comes: FTS5 writes out its buffer whenever a row's number is lower than the last.
    numbers = _remove(database, ids or (), sums)
    reminders.remove(numbers)
    spellings.remove(numbers)
    for batch in _batches(objects, index, ids):
        # One step at a time for the whole batch is quicker than all steps for one entity at a time.
        lengths = [_add_words(inserts, entity, spellings) for entity in batch]
        for entity, length in zip(batch, lengths, strict=True):
            _add_recalled(inserts, entity, length, sums)
        for entity in batch:
            _add_whereabouts(inserts, entity)
            if entity.kind == "memory" and entity.until:
                reminders.add(entity.number, entity.fields)
        inserts.run(database)
    reminders.finish()
    spellings.finish()
    sums.add_to(database)


def _are_most(index: Index, ids: Collection[str]) -> bool:
    """Taking a row out costs half as much as putting it in, so from two in three it is quicker to start afresh."""
    query = "SELECT (SELECT count(*) FROM files) + (SELECT count(*) FROM shared)"
    return len(ids) > _BATCH and 3 * len(ids) > 2 * index.column(query)[0]


def _batches(objects: Objects, index: Index, ids: Collection[str] | None) -> Iterator[list[_Entity]]:
    database = index.database
    of_twins = dict(database.execute("SELECT twin, fields FROM shared WHERE twin NOT NULL AND until != ''"))
    numbers = count(index.column("SELECT coalesce(max(number), 0) + 1 FROM recalled")[0])
    source = _source_rows(database, ids)
    while rows := list(islice(source, _BATCH)):
        own = when_each_written(objects, index, [(row[0], row[1]) for row in rows if len(row) == _OWN_COLUMNS])
        batch = []
        for entity_id, kind, until, summary, stored, *shared in rows:
            fields, written = decoded(stored), Written(*shared) if shared else next(own)
            if entity_id in of_twins:
                fields = _also_applying_as(decoded(of_twins[entity_id]), fields)
            batch.append(_Entity(next(numbers), entity_id, kind, until, summary, fields, written))
        yield batch


def _also_applying_as(teams: Fields, own: Fields) -> Fields:
    """A personal memory is told in place of a team's that says the same, so it must be told whenever that would be."""
    lists = {name: list(dict.fromkeys(texts_in(own, name) + texts_in(teams, name))) for name in WHEN_FIELDS}
    guard = {"guard": True} if teams.get("guard") is True else {}
    return own | {name: items for name, items in lists.items() if items} | guard


def _source_rows(database: sqlite3.Connection, ids: Collection[str] | None) -> Iterator[tuple[Any, ...]]:
    wanted, values = ("", ()) if ids is None else (f"AND {_AMONG}", (json.dumps([*ids]),))
    for source in (_SOURCE, _SHARED):
        yield from database.execute(f"{source} {wanted}", values)


def _remove(database: sqlite3.Connection, ids: Collection[str], sums: _Sums) -> list[tuple[int]]:
    """Returns the numbers of their rows, in order."""
    query, numbers = f"SELECT number, length, about, tier, until FROM recalled WHERE {_AMONG} ORDER BY +number", []
    for number, length, *tier_key in database.execute(query, (json.dumps([*ids]),)):
        numbers.append((number,))
        sums.count(-1, length, *tier_key)
    database.executemany("DELETE FROM places WHERE id = (SELECT id FROM recalled WHERE number = ?)", numbers)
    for table in ("words", "recalled", "imported_rules"):
        database.executemany(f"DELETE FROM {table} WHERE rowid = ?", numbers)
    return numbers


def _add_words(inserts: Inserts, entity: _Entity, spellings: SpellingRows) -> int:
    """Returns how many it has."""
    fields = entity.fields
    title = words_of(searchable.title_of(entity.id, fields))
    cues, lines = list(map(words_of, searchable.cues_of(fields))), list(map(words_of, searchable.lines_of(fields)))
    text = (_as_terms(title), "".join(f"{_as_terms(cue)}\n" for cue in cues), "\n".join(map(_as_terms, lines)))
    inserts["words (rowid, title, cues, body)"].append((entity.number, *text))
    spellings.add(entity.number, set(title).union(*cues, *lines))
    return len(title) + sum(map(len, cues + lines))


def _add_recalled(inserts: Inserts, entity: _Entity, length: int, sums: _Sums) -> None:
    number, entity_id, kind, until, summary, fields, written = entity
    about, tier = entity.about, _tier(kind, fields)
    embedded = "\0".join(searchable.texts_to_embed(entity_id, fields))
    wording = int.from_bytes(hashlib.sha256(embedded.encode(errors="surrogatepass")).digest()[:7])
    age = (_day(fields, written.time), written.generation)
    inserts["recalled"].append(
        (number, entity_id, kind, about, until, tier, *age, length, wording, summary, branch_of(kind, fields))
    )
    sums.count(1, length, about, tier, until)


def _add_whereabouts(inserts: Inserts, entity: _Entity) -> None:
    """The instruction file that a rule came from, and the remote and folders of a project or the like."""
    number, entity_id, kind, _, summary, fields, _ = entity
    if kind == "memory" and fields.get("guard") is not True and (file := instruction_files.source_of(fields)):
        stated = "\n".join(instruction_files.stating_lines(str(fields.get("body") or summary)))
        inserts["imported_rules"].append((number, entity.about, file, stated))
    if isinstance(fields.get("repo"), str):
        inserts["places"].append((entity_id, kind, projects.remote_key(fields["repo"]), None, None))
    for place in _records(fields.get("locations")):
        if isinstance(place.get("path"), str) and ("host" in place or "url" not in place):
            inserts["places"].append((entity_id, kind, None, str(place.get("host", "")), place["path"]))


def _as_terms(words: list[str]) -> str:
    return " ".join(map(stem_of, words))


def _tier(kind: str, fields: Fields) -> int | None:
    if kind == "task" and not finished_as(kind, fields):
        return (TASK_IN_HAND if fields.get("status") == "doing" else TASK_WAITING) + _priority(fields)
    if kind != "memory":
        return None
    given = fields.get("importance")
    importance = min(max(given, 1), 10) if type(given) is int else 5
    fading = weights.fading_of(fields.get("type"), importance)
    is_on_file = fading == weights.FADING and importance <= 5 and instruction_files.source_of(fields)
    return 100 * (weights.ON_FILE if is_on_file else fading) + importance


def _priority(task: Fields) -> int:
    """From 0, the most urgent, to 4. The kind has no field for it, so `import` writes a tracker's into the notes."""
    stated = re.findall(r"(?m)^Priority: ([0-4])$", str(task.get("notes", "")))
    return int(stated[-1]) if stated else 2


def _day(fields: Fields, commit_time: int) -> int:
    """Days since 1970: when it was observed, or else written."""
    try:
        return date.fromisoformat(fields["observed"]).toordinal() - _EPOCH
    except (KeyError, TypeError, ValueError):
        return commit_time // 86400


def _records(value: Any) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
