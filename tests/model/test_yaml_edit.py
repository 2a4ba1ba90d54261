"""An edit changes only its own lines, and people's comments survive."""

import re
from difflib import ndiff

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem import resources
from gitmem.model.entity import entity_text, read_entity
from gitmem.model.schema_reader import read_schema

SCHEMA = read_schema({path: text.encode() for path, text in resources.built_in_schemas().items()})
HAND_MADE = """\
---
# c1 about the file
id: blog
kind:   project   # c2 odd spacing
summary: "Quoted"  # c3 beside a value

important:
# c4 above the first
- one   # c5 beside the first
# c6 above the second
- two
- no
# c7 above the next key
aliases: [b, 'weblog']  # c8 beside a flow list
locations:
    - host: atlas  # c9 inside a record
      path: /srv
    -
      url: https://example.org
notes: |  # c10 on a block header
   Line one.
   # not a comment
# c11 at the end
"""


def edited(text, **changes):
    before = read_entity("entities/project/blog.yaml", text, SCHEMA)
    fields = {name: value for name, value in (before.fields | changes).items() if value not in (None, [])}
    result = entity_text(fields, SCHEMA, before)
    after = read_entity(before.path, result, SCHEMA)
    assert (after.data, after.flaws) == (fields, [])
    assert sorted(re.findall(r"# c\d+", result)) == sorted(re.findall(r"# c\d+", text))
    return result


def changed_lines(text, result):
    return [line for line in ndiff(text.split("\n"), result.split("\n")) if line[0] in "+-"]


@pytest.mark.parametrize(
    ("changes", "lines"),
    [
        ({"summary": "New"}, ['- summary: "Quoted"  # c3 beside a value', "+ summary: New  # c3 beside a value"]),
        ({"important": ["one", "no"]}, ["- - two"]),
        ({"important": ["one", "two"]}, ["- - no"]),
        ({"important": ["two", "no"]}, ["- - one   # c5 beside the first", "+ # c5 beside the first"]),
        ({"important": ["one", "two", "no", "yes"]}, ["+ - 'yes'"]),
        ({"avoid": ["x"]}, ["+ avoid:", "+   - x"]),
        ({"repo": "r"}, ["+ repo: r"]),
        (
            {"locations": [{"host": "atlas", "path": "/srv", "purpose": "p"}, {"url": "https://example.org"}]},
            ["+       purpose: p"],
        ),
        ({"locations": [{"host": "atlas", "path": "/srv"}]}, ["-     -", "-       url: https://example.org"]),
        (
            {"aliases": ["b", "weblog", "w"]},
            ["- aliases: [b, 'weblog']  # c8 beside a flow list", "+ aliases: [b, weblog, w]  # c8 beside a flow list"],
        ),
    ],
)
def test_only_the_edited_lines_change(changes, lines):
    assert sorted(changed_lines(HAND_MADE, edited(HAND_MADE, **changes))) == sorted(lines)


def test_adding_a_line_to_a_text_changes_only_that_line():
    result = edited(HAND_MADE, notes="Line one.\n# not a comment\nThree.\n")
    assert changed_lines(HAND_MADE, result) == ["+    Three."]


@pytest.mark.parametrize(
    "text",
    [
        '{"id": "blog", "kind": "project",  # c1\n "important": ["a"]}',
        "id: blog # c1\nkind: project\nimportant: &rules\n  - a # c2\navoid: *rules\n",
        "  id: blog\n  kind: project # c1\n  important:\n    - a",
        "id: blog\nkind: project\nimportant: [\n  a, # c1\n  z,\n]\n",
        "id: blog\nkind: project\nimportant: # c1\nsummary: a long\n  folded line\n",
    ],
)
def test_unusual_layouts_keep_values_and_comments(text):
    assert "kind" in edited(text, important=["a", "b"], summary="no")


words = st.sampled_from(["one", "two", "no", "a: b", "x\ny", "x\n  y\n", "#", ""])
records = st.dictionaries(st.sampled_from(["host", "path", "purpose"]), st.sampled_from(["atlas", "x\ny"]), min_size=1)


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "summary": st.none() | words,
            "notes": st.none() | words,
            "important": st.lists(words, max_size=4),
            "aliases": st.lists(words, max_size=3),
            "locations": st.lists(records, max_size=3, unique_by=lambda r: (r.get("host"), r.get("path"))),
        },
    )
)
def test_any_edit_keeps_every_comment_and_the_untouched_lines(changes):
    assert edited(HAND_MADE, **changes).startswith("---\n# c1 about the file\nid: blog\nkind:   project   # c2")
