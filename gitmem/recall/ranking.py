"""Scores entities against a query. FTS5 finds the candidates, and these are then looked at more closely."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from gitmem.index import recall
from gitmem.index.cache import Index
from gitmem.model.terms import terms

CANDIDATES = 40
_MOST_TERMS = 64
# BM25's usual constants: how soon repeats stop counting, and how much length counts against a text.
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
_PHRASE_WEIGHT = 0.5


class Match:
    """`line` is the number of the entity's best line, or None if only its title matches."""

    def __init__(self, row: tuple[Any, ...], score: float, line: int | None) -> None:
        self.id, self.tier, self.day, _, self.summary = row[:5]
        self.score, self.line = score, line


def query_terms(query: str) -> list[str]:
    return terms(query[:4000].encode(errors="replace").decode(), is_query=True)[:_MOST_TERMS]


def matches(index: Index, wanted: Sequence[str], count: int, **filters: Any) -> list[Match]:
    """At least the best `count` (-1: all), unordered. A score adds up three kinds of evidence:

    BM25 of the whole entity; the same for its best two lines, so that words which stand together
    in a long text beat words scattered through it; and the query's pairs of words, found side by side.
    """
    distinct = list(dict.fromkeys(wanted))
    rows = (
        recall.candidates(index, distinct, count if count < 0 else max(count, CANDIDATES), **filters) if wanted else []
    )
    if not rows:
        return []
    entity_count, mean_length, having = recall.statistics(index, distinct)
    rarity = {term: math.log(1 + (entity_count - n + 0.5) / (n + 0.5)) for term, n in having.items()}
    phrases = {f" {one} {other} ": min(rarity[one], rarity[other]) for one, other in pairwise(wanted)}
    return [_scored(row, rarity, phrases, mean_length) for row in rows]


def _scored(row: tuple[Any, ...], rarity: dict[str, float], phrases: dict[str, float], mean_length: float) -> Match:
    length, title, body = row[3], row[5], row[6]

    def weight(found: list[str], damping: float = _SATURATION) -> float:
        return sum(rarity[term] * n * (_SATURATION + 1) / (n + damping) for term, n in Counter(found).items())

    in_title = [term for term in title.split() if term in rarity] * recall.TITLE_WEIGHT
    in_lines = [[term for term in line.split() if term in rarity] for line in body.split("\n")]
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / mean_length)
    score = weight(in_title + [term for line in in_lines for term in line], damping)
    passages = [in_title, *(one + other for one, other in pairwise([*in_lines, []]) if one)]
    score += max(map(weight, passages))
    text = f" {title} \n {body} ".replace("\n", " \n ")
    score += _PHRASE_WEIGHT * sum(value for phrase, value in phrases.items() if phrase in text)
    numbers = [number for number, line in enumerate(in_lines) if line]
    best = max(numbers, key=lambda number: sum(rarity[term] for term in set(in_lines[number])), default=None)
    return Match(row, score, best)
