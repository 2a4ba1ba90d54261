"""The merge table, row by row, and the laws that hold for any input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem import resources
from gitmem.model.field_merge import FieldMerge
from gitmem.model.schema_reader import read_schema

SCHEMA = read_schema({path: text.encode() for path, text in resources.built_in_schemas().items()})
HERE = {"host": "atlas", "path": "/a"}


def merged(field, base, ours, theirs, kind="project", keeps_ours=True):
    merge = FieldMerge(lambda clash: keeps_ours)
    sides = [{} if side is None else {field: side} for side in (base, ours, theirs)]
    return merge.value(SCHEMA.record_of(kind), *sides).get(field), [clash.field for clash in merge.clashes]


@pytest.mark.parametrize(
    ("field", "base", "ours", "theirs", "result"),
    [
        ("summary", "a", "b", "b", "b"),
        ("summary", "a", "a", None, None),
        ("important", ["a"], ["a", "b"], ["a", "c"], ["a", "b", "c"]),
        ("important", ["a", "b"], ["b"], ["a"], None),
        ("important", ["a", "b"], ["a", "b", "c"], ["b", "c"], ["b", "c"]),
        ("important", ["a", "b"], ["a", "b", "z"], ["x", "a", "y", "b"], ["x", "a", "y", "b", "z"]),
        ("important", ["a", "b"], ["a", "b", "c"], ["b", "a"], ["b", "a", "c"]),
        ("important", ["a"], None, ["a", "b"], ["b"]),
        ("important", ["a"], ["b"], ["b", "c"], ["b", "c"]),
        ("important", ["a", "x", "a"], ["a", "x", "a", "b"], ["a", "x", "a", "c"], ["a", "x", "a", "b", "c"]),
        ("important", None, ["a"], ["b", "a"], ["a", "b"]),
        ("locations", [HERE], [HERE | {"purpose": "p"}], [HERE, {"url": "u"}], [HERE | {"purpose": "p"}, {"url": "u"}]),
        ("locations", None, [HERE], [HERE | {"purpose": "p"}], [HERE | {"purpose": "p"}]),
        ("notes", "1\n2\n3\n", "one\n2\n3\n", "1\n2\nthree\n", "one\n2\nthree\n"),
        ("notes", "1\n2", "one\n2", "1\ntwo\n3", "one\ntwo\n3"),
    ],
)
def test_edits_that_merge(field, base, ours, theirs, result):
    assert merged(field, base, ours, theirs) == (result, [])


@pytest.mark.parametrize(
    ("field", "base", "ours", "theirs", "where"),
    [
        ("summary", "a", "b", "c", "summary"),
        ("summary", None, "b", "c", "summary"),
        ("summary", "a", None, "c", "summary"),
        ("important", ["port 1"], ["port 2"], ["port 3"], "important"),
        ("notes", "1\n2\n", "1\nx\n", "1\ny\n", "notes"),
        ("notes", "1\n", "1\nx\n", "1\ny\n", "notes"),
        ("locations", [HERE], [HERE | {"path": "/b"}], [HERE | {"path": "/c"}], "locations"),
        ("locations", [HERE], None, [HERE | {"purpose": "p"}], "locations[host=atlas, path=/a]"),
        (
            "locations",
            [HERE],
            [HERE | {"purpose": "p"}],
            [HERE | {"purpose": "q"}],
            "locations[host=atlas, path=/a].purpose",
        ),
    ],
)
def test_edits_that_conflict_can_be_settled_either_way(field, base, ours, theirs, where):
    assert merged(field, base, ours, theirs) == (ours, [where])
    assert merged(field, base, ours, theirs, keeps_ours=False) == (theirs, [where])


def test_settling_a_conflict_keeps_the_losers_unrelated_edits():
    sides = (["Use port 1."], ["Back up daily.", "Use port 2."], ["Use port 3."])
    assert merged("important", *sides, keeps_ours=False)[0] == ["Back up daily.", "Use port 3."]
    assert merged("notes", "1\n2\n3\n", "x\n2\nthree\n", "y\n2\n3\n", keeps_ours=False)[0] == "y\n2\nthree\n"


@pytest.mark.parametrize(
    ("field", "low", "high"),
    [
        ("importance", 9, 10),
        ("status", "superseded", "retracted"),
        ("origin", "inferred", "user"),
        ("observed", "2025-12-31", "2026-01-01"),
    ],
)
def test_rival_values_of_a_settling_field_are_no_conflict(field, low, high):
    assert merged(field, None, low, high, "memory") == merged(field, None, high, low, "memory") == (high, [])


lists = st.lists(st.sampled_from("abcdefg"), unique=True)


@given(lists, lists, lists)
def test_a_list_merge_has_both_sides_additions_and_removals_or_conflicts(base, ours, theirs):
    result, clashes = merged("important", base or None, ours or None, theirs or None)
    b, o, t = map(set, (base, ours, theirs))
    assert bool(clashes) == bool(b - o - t and o - b - t and t - b - o)
    assert len(result or []) == len(set(result or []))
    if not clashes:
        assert set(result or []) == (o & t) | (o - b) | (t - b)


@given(
    st.lists(st.tuples(st.sampled_from(["keep", "change", "drop", "insert"]), st.booleans()), min_size=1, max_size=8)
)
def test_changes_to_separate_lines_all_land(script):
    def version(wanted):
        lines = []
        for number, (action, side) in enumerate(script):
            done = {
                "keep": [f"l{number}"],
                "change": [f"c{number}"],
                "drop": [],
                "insert": [f"l{number}", f"i{number}"],
            }
            lines += [*done[action if side in wanted else "keep"], f"gap{number}"]
        return "\n".join(lines)

    assert merged("notes", version(()), version((True,)), version((False,))) == (version((True, False)), [])
