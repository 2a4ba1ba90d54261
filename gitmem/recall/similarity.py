"""Finds memories that are alike in words or in meaning, for `remember` and `review` to point out.

It is only ever a suggestion: "never do X" looks much like "do X".
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Iterator
from itertools import accumulate, combinations, groupby
from typing import TYPE_CHECKING

from gitmem.index import reminders, search
from gitmem.index.view import Index
from gitmem.recall.ranking import query_terms

if TYPE_CHECKING:
    from gitmem.meaning.likeness import Likeness

_NEIGHBOUR, _DUPLICATE = 0.4, 0.75
_NEIGHBOUR_IN_MEANING, _DUPLICATE_IN_MEANING = 0.6, 0.73
_NEIGHBOURS_SHOWN, _CANDIDATES = 3, 12
# About so many rows can be ranked in a tenth of a write's time.
_ROWS_RANKED = 5000


def neighbours(index: Index, text: str, about: str | None, skipped: Container[str]) -> list[dict[str, str]]:
    """The id and summary of the closest current memories that apply where this one does."""
    words = set(query_terms(text))
    if not words:
        return []
    others = {i: summary for i, summary in _candidates(index, words, about) if i not in skipped}
    scored = sorted((-_likeness(words, set(query_terms(summary))), i, summary) for i, summary in others.items())
    return [{"id": i, "summary": summary} for score, i, summary in scored[:_NEIGHBOURS_SHOWN] if -score >= _NEIGHBOUR]


def _candidates(index: Index, words: set[str], about: str | None) -> list[tuple[str, str]]:
    """The best of those with any of the words. Where that would be many thousands, common words count only together."""
    abouts = sorted({"", about or ""})

    def best(expression: str, limit: int = _CANDIDATES, shortest: bool = False) -> list[tuple[str, str]]:
        rows = search.candidates(index, f"title: ({expression})", limit, "memory", abouts, shortest=shortest)
        return [(row.id, row.summary) for row in rows]

    having = reminders.frequencies(index, words)
    ordered = sorted(words, key=lambda word: (having.get(word, 0), word))
    rare = sum(total <= _ROWS_RANKED for total in accumulate(having.get(word, 0) for word in ordered))
    if not (common := ordered[rare:]):
        return best(search.joined(sorted(words), "OR"))
    if sum(tier.size for each in abouts for tier in search.tiers(index, each)) <= _ROWS_RANKED // 5:
        # The words are common only in other projects. Reading all of this one is quicker than searching those.
        return [row for each in abouts for row in search.current_summaries(index, each)]
    with_rare = best(search.joined(ordered[:rare], "OR"), 10 * _CANDIDATES) if rare else []
    if len(common) < math.ceil(_NEIGHBOUR * len(words)):  # too few to make a neighbour by themselves
        return with_rare
    # Of those that share the same words, the shortest are most alike. BM25 would also read all that have any of them.
    with_common = best(search.joined(common, "AND"), shortest=True)
    if len(with_common) < _CANDIDATES and len(common) > 1:  # one that lacks a word still has one half whole
        with_common += best(" OR ".join(search.joined(half, "AND") for half in (common[::2], common[1::2])))
    return with_rare + with_common


def with_those_alike(
    likeness: Likeness, index: Index, text: str, about: str | None, skipped: Container[str], found: list[dict[str, str]]
) -> list[dict[str, str]]:
    """What `neighbours` has `found`, and then those that say the like in other words."""
    near = likeness.near(index, [text], _CANDIDATES, kind="memory", abouts=["", about or ""]).near
    alike = sorted((-each.title, i) for i, (each,) in near.items() if each.title >= _NEIGHBOUR_IN_MEANING)
    ids = [i for _, i in alike if i not in skipped and all(i != each["id"] for each in found)]
    more = [{"id": row.id, "summary": row.summary} for row in search.candidates_with_ids(index, ids)]
    return [*found, *more][: max(_NEIGHBOURS_SHOWN, len(found) + 1)]


def alike_in_meaning(likeness: Likeness, index: Index) -> list[tuple[str, str]]:
    """Like `near_duplicates`, whatever their words."""
    of_each = groupby(search.current_memories(index), key=lambda memory: memory[1])
    groups = ([entity_id for entity_id, _, _ in memories] for _, memories in of_each)
    return [(pair.earlier, pair.later) for pair in likeness.pairs(index, groups, _DUPLICATE_IN_MEANING, each=1)]


def near_duplicates(index: Index) -> Iterator[tuple[str, str]]:
    """Pairs of current memories about the same thing. Each memory is paired with at most one earlier one."""
    memories = [(i, about, frozenset(query_terms(summary))) for i, about, summary in search.current_memories(index)]
    frequency = Counter(word for _, _, words in memories for word in words)
    seen: dict[tuple[str, ...], list[tuple[str, frozenset[str]]]] = {}
    for entity_id, about, words in memories:
        # Two sets this alike share a word among their few rarest, and two among one more. Meeting
        # only those that do keeps this far from comparing every memory with every other.
        rarest = sorted(words, key=lambda word: (frequency[word], word))[: int(len(words) * (1 - _DUPLICATE)) + 2]
        keys = [(about, *pair) for pair in combinations(rarest, min(2, len(rarest)))]
        others = (other for key in keys for other in seen.get(key, ()))
        if twin := next((i for i, theirs in others if _likeness(words, theirs) >= _DUPLICATE), None):
            yield twin, entity_id
            continue
        for key in keys:
            seen.setdefault(key, []).append((entity_id, words))


def _likeness(one: set[str] | frozenset[str], other: set[str] | frozenset[str]) -> float:
    shared = len(one & other)
    return shared / max(len(one) + len(other) - shared, 1)
