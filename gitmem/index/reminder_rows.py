"""Fills the cache's tables that hooks find reminders in: each current memory's gist, and its triggers."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator

from gitmem.index.inserts import Inserts
from gitmem.model import globs, triggers
from gitmem.model.obvious_triggers import triggers_of
from gitmem.model.terms import terms
from gitmem.model.values import Fields, texts_in

# A gist has a line of terms for the summary, one for the start of the body, and one for each cue.
# A trigger's `pattern` is ready to be matched, and `text` is as it was written.
TABLES = """
CREATE VIRTUAL TABLE gists USING fts5 (terms, detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#'");
CREATE TABLE frequencies (term PRIMARY KEY, memories) WITHOUT ROWID;
CREATE TABLE triggers (
    reason, key, number, pattern, text, is_own, is_guard, PRIMARY KEY (reason, key, pattern, number) ON CONFLICT IGNORE
) WITHOUT ROWID;
CREATE INDEX triggers_by_number ON triggers (number)
"""
NAMES = ("gists", "frequencies", "triggers")
# Under this "term", `frequencies` counts all the memories.
EVERY = ""
_BODY_READ, _MOST_CUES, _MOST_TRIGGERS, _LONGEST = 600, 20, 100, 500


class ReminderRows:
    """`number` is a memory's row in `recalled`. Nothing is complete before `finish`."""

    def __init__(self, database: sqlite3.Connection, inserts: Inserts) -> None:
        self._database, self._inserts, self._counted = database, inserts, Counter[str]()

    def add(self, number: int, fields: Fields) -> None:
        texts = [str(fields.get("summary", "")), str(fields.get("body", ""))[:_BODY_READ]]
        texts += (cue[:_LONGEST] for cue in texts_in(fields, "cues")[:_MOST_CUES])
        gist = "\n".join(" ".join(terms(text, is_query=True)) for text in texts)
        self._inserts["gists (rowid, terms)"].append((number, gist))
        self._counted.update({EVERY, *gist.split()})
        found, is_own = triggers_of(fields)
        marks = (is_own, fields.get("guard") is True)
        for reason, key, pattern, text in _keyed(found[:_MOST_TRIGGERS]):
            self._inserts["triggers"].append((reason, key, number, pattern, text, *marks))

    def remove(self, numbers: list[tuple[int]]) -> None:
        gone = Counter[str]()
        for number in numbers:
            for (gist,) in self._database.execute("SELECT terms FROM gists WHERE rowid = ?", number):
                gone.update({EVERY, *gist.split()})
        self._counted.subtract(gone)
        self._database.executemany("DELETE FROM gists WHERE rowid = ?", numbers)
        self._database.executemany("DELETE FROM triggers WHERE number = ?", numbers)

    def finish(self) -> None:
        query = "INSERT INTO frequencies VALUES (?1, ?2) ON CONFLICT (term) DO UPDATE SET memories = memories + ?2"
        self._database.executemany(query, sorted(self._counted.items()))
        gone = ((term,) for term, change in self._counted.items() if change < 0)
        self._database.executemany("DELETE FROM frequencies WHERE term = ? AND memories = 0", gone)


def _keyed(found: list[tuple[str, str]]) -> Iterator[tuple[str, str, str, str]]:
    """Each trigger's reason, key, pattern and text. A glob's pattern ends with the `!` globs that come after it."""
    for at, (reason, whole) in enumerate(found):
        text = whole[:_LONGEST].encode(errors="replace").decode()
        if reason == triggers.PATH and not text.startswith("!"):
            later = (other[1:] for each, other in found[at:] if each == reason and other.startswith("!"))
            exceptions = [glob for other in later for glob in globs.spellings(other)]
            yield from ((reason, globs.key(g), json.dumps([g, *exceptions]), text) for g in globs.spellings(text))
        elif reason == triggers.COMMAND and (words := triggers.command_words(text)):
            yield reason, triggers.command_key(words), json.dumps(words), text
        elif reason == triggers.ERROR and (fragment := triggers.plain_output(text)):
            yield reason, triggers.error_key(fragment), fragment, text
