"""Keeps the stored words as they are spelled, in which `search` looks for parts.

Stems would not do: "Migration" becomes `migrat`, but "Datenbankmigration" becomes `datenbankmigr`.
"""

import sqlite3
from collections import Counter
from collections.abc import Collection

from gitmem.index.inserts import Inserts
from gitmem.model.terms import stem_of

# `lexicon` repeats `spellings` in a few long rows, by the first letters of the term, so that all are read at once.
TABLES = """
CREATE TABLE spelled (number INTEGER PRIMARY KEY, words);
CREATE TABLE spellings (term, word, entities, PRIMARY KEY (term, word)) WITHOUT ROWID;
CREATE TABLE lexicon (start UNIQUE, words)
"""
NAMES = ("spelled", "spellings", "lexicon")
_START, _LONGEST = 2, 60
_NO_DIGITS = frozenset("0123456789").isdisjoint
# Scripts from here on include those that are indexed by pairs of characters, which have no parts.
_FIRST_PAIRED = "\u0e00"


class SpellingRows:
    """`number` is an entity's row in `recalled`. Nothing is complete before `finish`."""

    def __init__(self, database: sqlite3.Connection, inserts: Inserts) -> None:
        self._database, self._inserts, self._counted = database, inserts, Counter[str]()

    def add(self, number: int, words: Collection[str]) -> None:
        self._inserts["spelled"].append((number, " ".join(words)))
        self._counted.update(words)

    def remove(self, numbers: list[tuple[int]]) -> None:
        gone = Counter[str]()
        for number in numbers:
            for (words,) in self._database.execute("SELECT words FROM spelled WHERE number = ?", number):
                gone.update(words.split())
        self._counted.subtract(gone)
        self._database.executemany("DELETE FROM spelled WHERE number = ?", numbers)

    def finish(self) -> None:
        database = self._database
        changes = sorted((stem_of(word), word, by) for word, by in self._counted.items() if by and _is_kept(word))
        known = "UPDATE spellings SET entities = entities + ?3 WHERE (term, word) = (?1, ?2) AND entities + ?3 > 0"
        # Only a word that comes or goes changes the lexicon.
        turned = [change for change in changes if not database.execute(known, change).rowcount]
        database.executemany("INSERT INTO spellings VALUES (?, ?, ?)", (row for row in turned if row[2] > 0))
        gone = ((term, word) for term, word, by in turned if by < 0)
        database.executemany("DELETE FROM spellings WHERE (term, word) = (?, ?)", gone)
        gathered = f"""
            INSERT OR REPLACE INTO lexicon SELECT ?1, coalesce(group_concat(word, ' '), '') FROM spellings
            WHERE term BETWEEN ?1 AND ?1 || char(1114111) AND substr(term, 1, {_START}) = ?1
        """
        database.executemany(gathered, ((start,) for start in sorted({term[:_START] for term, _, _ in turned})))


def _is_kept(word: str) -> bool:
    """Numbers, hashes and pairs of characters would only swell the lexicon."""
    return len(word) <= _LONGEST and _NO_DIGITS(word) and (len(word) > 2 or word < _FIRST_PAIRED)
