import pytest

from gitmem.model.document import read_document
from gitmem.model.yaml_read import split_documents

CLEAN = "id: blog\nsummary: Café\nnotes: |\n  One.\n  Two.\n"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-32"),
        f"\n\n---\n{CLEAN}...\n\n".encode(),
        f"{CLEAN}---\n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    document = read_document("f", content)
    assert (document.data, document.flaws) == ({"id": "blog", "summary": "Café", "notes": "One.\nTwo.\n"}, [])


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (b"a: 1\nb: caf\xe9\n", 2, "save it as UTF-8"),
        ("a: 1\nb: x: y\n", 2, "quote a value that holds ': '"),
        ("a:\n\t- b\n", 2, "spaces, not tabs"),
        ("a: 1\nb: 'open\nc: 2\n", 2, "not valid YAML"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", 2, "conflict markers"),
        ("```yaml\na: 1\n```\n", 1, "code fence"),
        ("a:\xa01\nb: 2\n", 2, "no-break space"),
        ("a: *Italic*\n", 1, "quote a value"),
        ("a: !!python/object/apply:os.getcwd []\n", 1, "YAML tag"),
        ("a: {{ x }}\n", 1, "quote text with braces"),
        ("a: 1\nb: \x07\n", 2, "control character"),
        ("a: 1\n---\nb: 2\n", 2, "second YAML document"),
        ("- a\n", 1, "must be a mapping"),
        ("# nothing\n", 1, "is empty"),
        ("a: &a [*a]\n", 1, "unknown alias"),
    ],
)
def test_an_unreadable_file_says_where_and_what_to_do(content, line, words):
    [problem] = read_document("f", content).problems()
    assert (problem.line, words in problem.message) == (line, True), problem


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: " + "x" * 2**20, "1 MiB"),
        ("a: " + "é" * 2**19, "1 MiB"),
        ("a: " + "[" * 500_000, "32 levels"),
        ("a: " + "[" * 32 + "]" * 32, "32 levels"),
        ("a: &a " + "[" * 20 + "]" * 20 + "\nb: " + "[" * 20 + "*a" + "]" * 20, "32 levels"),
        ("a: [" + "x," * 100_001 + "]", "100,000"),
        (ALIAS_BOMB, "100,000"),
        (MERGE_BOMB, "100,000"),
        ("a: &a " + "x" * 100_000 + "\nb: [" + "*a," * 1000 + "]", "1 MiB"),
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(text, words):
    document = read_document("f", text)
    assert document.data is None
    assert words in document.flaws[0].message


def test_nesting_at_the_limit_is_read():
    assert read_document("f", "a: " + "[" * 31 + "]" * 31).flaws == []


def test_a_duplicate_key_is_a_flaw_with_its_line():
    [problem] = read_document("f", "a: 1\nb:\n  c: 1\n  c: 2\n").problems()
    assert (problem.line, problem.field) == (4, "b.c")


def test_a_line_separator_does_not_start_a_key():
    assert read_document("f", "summary: a\u2028kind:x\x85b\n").data == {"summary": "a\u2028kind:x\x85b"}


def test_anchors_and_merge_keys_are_expanded():
    assert read_document("f", "a: &a {x: p, y: q}\nb: {<<: *a, y: r}\n").data["b"] == {"x": "p", "y": "r"}


def test_documents_keep_their_comments_and_line_numbers():
    stream = "# first\n---\na: 1\n---\n# second\n---\nb: |\n  ---\n...\n--- {c: 3}\n---\n"
    pieces = list(split_documents(stream))
    assert [read_document("f", text).data for _, text in pieces] == [{"a": "1"}, {"b": "---\n"}, {"c": "3"}]
    assert "# second" in pieces[1][1]
    skipped, text = pieces[1]
    assert skipped + text.split("\n").index("b: |") == stream.split("\n").index("b: |")
