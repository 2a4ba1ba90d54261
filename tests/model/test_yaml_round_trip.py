"""What gitmem writes reads the same through gitmem, PyYAML (YAML 1.1) and ruamel (YAML 1.2)."""

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from gitmem.model.typecheck import guessed
from gitmem.model.yaml_read import parse
from gitmem.model.yaml_write import dump

AWKWARD = [
    *("no", "on", "Y", "1.10", "010", "08", "0o10", "1e3", "1234e56", "1_000", "1:30", ".5", "+1", ".inf", "0x_"),
    *("2026-01-01", "2024-13-45", "2026-01-01 10:00:00 +2", "=", "<<", "~", "null", "", " ", "-", "- a", "? a"),
    *("*Italic*", "a: b #c", "#x", "a #b", "!tag", "&a", "%d", "@x", "`x`", "|", ">", "---", "...", "a:", "{a}", "[a"),
    *("it's", 'say "hi"', "'\"\\", "C:\\new", "a,b", "http://x/?q=1#f", "x" * 70 + "     " + "y  " * 40 + "z"),
    *("a\u2028b: c", "a\x85b", "\ufeffa", "\0", "\x1b[31m", "a\tb", "\xa0a\xa0", "🙂 👩‍👩‍👧", "Ёлка", "a\r\nb"),
    *("a\nb", "a\nb\n", "a\n\n", "\na", " a\nb", "a \nb", "a\n  b\n\n# c\n---\nd", "a\n\tb"),
]
texts = st.one_of(st.text(), st.text(" \n\t:#-?,'\"\\[]{}01.e+_a"), st.sampled_from(AWKWARD))
scalars = st.one_of(
    texts, st.booleans(), st.integers(-(10**17), 10**17), st.floats(allow_nan=False, allow_infinity=False)
)


def assert_all_read(text, data):
    assert guessed(parse(text, [])) == data
    assert yaml.load(text, yaml.SafeLoader) == data
    assert yaml.load(text, yaml.CSafeLoader) == data
    assert YAML(typ="safe", pure=True).load(text) == data


def in_every_position(value):
    return {"a": value, "b": [value, value], "c": [{"k": value}, {"k": value, "long": "x" * 120}], "d": {"k": [value]}}


@pytest.mark.parametrize("value", AWKWARD, ids=ascii)
def test_awkward_text_comes_back(value):
    assert_all_read(dump(in_every_position(value)), in_every_position(value))


@given(scalars)
@example(1e20)
@example(1e-7)
def test_any_scalar_comes_back(value):
    assert_all_read(dump(in_every_position(value)), in_every_position(value))


def test_ordinary_text_is_written_as_people_would():
    data = {"summary": "Static site, it's small.", "notes": "One.\nTwo.\n", "locations": [{"path": "/srv/a"}]}
    assert dump(data) == "summary: Static site, it's small.\nnotes: |\n  One.\n  Two.\nlocations:\n  - {path: /srv/a}\n"


def test_awkward_text_survives_the_whole_write_path(repo):
    values = [value for value in AWKWARD if "\0" not in value]
    repo.put("blog", *(f"--add=avoid={value}" for value in values), "--set", "notes=a: b #c\n  no\n")
    assert repo.entity("blog")["avoid"] == values
    stored = repo.entity("blog")
    del stored["name"]
    assert_all_read(repo.read("entities/project/blog.yaml"), stored)


@given(value=texts)
def test_any_text_survives_an_edit_of_a_stored_file(repo, value):
    repo.api.propose("blog", set={"summary": value, "notes": value, "avoid": [value]}, merge=True)
    stored = yaml.safe_load(repo.read("entities/project/blog.yaml"))
    for entity in (repo.api.show("blog").entity, stored):
        assert (entity["summary"], entity["notes"], entity["avoid"]) == (value, value, [value])
