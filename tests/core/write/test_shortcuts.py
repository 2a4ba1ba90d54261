"""What spares a large write, or a write to a large memory, some of its work must not change the result."""

import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem import GitmemError
from gitmem.core.edits import propose_file, rename
from gitmem.index import entities, entity_rows, search_rows
from gitmem.model import secret_check
from gitmem.model.document import read_document
from gitmem.model.terms import words_of
from gitmem.recall import similarity
from gitmem.store.objects import Objects
from gitmem.store.repository import Repository

BLOG = "entities/project/blog.yaml"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def memories(summaries):
    return [{"id": f"m-{n}", "kind": "memory", "summary": text, "about": "blog"} for n, text in enumerate(summaries)]


def cached_rows(repo):
    """Without the rows' numbers, which depend on the order of arrival."""
    repo.api.search("anything")
    queries = [f"SELECT * FROM {table}" for table in ("files", "refs", "tiers", "totals", "frequencies", "spellings")]
    queries += [
        "SELECT id, about, day, written, title, cues, body FROM recalled JOIN words ON words.rowid = number",
        "SELECT id, terms FROM recalled JOIN gists ON gists.rowid = number",
    ]
    with closing(sqlite3.connect(repo.path / ".git/gitmem/cache.sqlite")) as cache:
        return [sorted(cache.execute(query), key=repr) for query in queries]


def test_a_rename_gives_the_same_files_the_quick_way_and_the_slow(repo, monkeypatch):
    rests = [
        "about: blog\n",
        "about: blog  # the site\n",
        "about: 'blog'\n",
        "about: blog",
        "about: blog\r\n",
        "title: blog\nabout: blog\n",
        "name: blog\nabout: blog\n",
        "about: blog\nabout: blog\n",
        "notes: |\n  about: blog\nabout: blog\n",
        'notes: "first\nabout: blog\nlast"\nabout: blog\n',
        "# about: blog\nabout: blog\n",
        "about: &it blog\nnotes: *it\n",
    ]
    files = {f"entities/task/t{n}.yaml": f"id: t{n}\nkind: task\nsummary: Do\n{rest}" for n, rest in enumerate(rests)}
    repo.commit(files | {"entities/astray.yaml": "id: astray\nkind: task\nsummary: Do\nabout: blog\n"})
    quick_way, applied = rename._if_redirected, []
    monkeypatch.setattr(rename, "_if_redirected", lambda *given: applied.append(quick_way(*given)) or applied[-1])
    quick = repo.api.rename("blog", "site", merge=False).commit
    monkeypatch.setattr(rename, "_if_redirected", lambda *given: None)
    slow = repo.api.rename("blog", "site", merge=False).commit
    assert set(map(bool, applied)) == {True, False}
    assert repo.git("diff", quick, slow) == ""


@pytest.mark.parametrize("untouched", [0, 60])  # where most entities change, the search tables start afresh
def test_the_cache_takes_a_writes_parsed_files_and_is_then_as_if_built_anew(repo, monkeypatch, untouched):
    others = [{"id": f"host-{n}", "kind": "host"} for n in range(untouched)]
    repo.api.propose_entities([*memories(f"Fact number {n}." for n in range(60)), *others], merge=True)
    repo.put("m-1", "--set", "summary=Reworded.")
    cached_rows(repo)
    with monkeypatch.context() as patch:
        patch.setattr(entity_rows, "read_entity", None)
        patch.setattr(entity_rows, "_BATCH", 7)
        patch.setattr(search_rows, "_BATCH", 7)
        patch.setattr(entities, "_MOST_KEPT", 7)
        repo.api.rename("blog", "site", merge=True)
    followed = cached_rows(repo)
    for file in repo.path.glob(".git/gitmem/cache.sqlite*"):
        file.unlink()
    assert followed == cached_rows(repo)


@pytest.mark.parametrize(
    "documents",
    [
        ["id: a\nkind: task\nsummary: One", "id: a\nkind: task\nsummary: Two"],
        ["id: a\nkind: task\nsummary: One", "id: a\nkind: host"],
        ["kind: host", "id: [a]\nkind: host", "id: a/b\nkind: host", "id: A\nkind: host", "id: c\nkind: hose"],
        ["id: a\nkind: host", "id: blog\nkind: host"],
        ["id: a\nkind: Host\naliases: [b]", "id: c  # new\nkind: host", "id: blog\nkind: project\nsummary: Other"],
    ],
)
@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_documents_get_the_same_answer_the_quick_way_and_the_slow(repo, monkeypatch, documents, options):
    def answer():
        try:
            return repo.git("rev-parse", repo.api.propose_yaml(text, replace=bool(options)).commit + "^{tree}")
        except GitmemError as error:
            return error.message, getattr(error, "problems", [])

    text = "\n---\n".join(documents)
    quick = answer()
    monkeypatch.setattr(propose_file, "as_new_file", lambda *given: None)
    assert quick == answer()


def test_the_changes_that_made_a_tree_are_what_comparing_it_finds(repo):
    path = st.lists(st.sampled_from(["a", "a.b", "é"]), min_size=1, max_size=3).map("/".join)

    @given(st.lists(st.dictionaries(path, st.sampled_from([None, "one", "two"])), max_size=4))
    def check(steps):
        with closing(Objects(Repository.at(str(repo.path)))) as objects:
            tree = None
            for step in steps:
                changes = {path: text and objects.add_blob(text) for path, text in step.items()}
                before, tree = tree, objects.add_tree(tree, changes)
                noted = list(objects.diff(before, tree))
                objects.forget_comparisons()
                assert noted == list(objects.diff(before, tree))

    check()


def test_a_commit_message_counts_the_changes_that_it_does_not_list(repo):
    repo.api.propose_entities(memories(["Old."] * 55), merge=True)
    repo.api.propose_entities(memories(["New."] * 58), replace=True, merge=True)
    lines = repo.git("log", "-1", "--format=%B").splitlines()
    assert (lines[0], lines[52].strip()) == ("58 entities: create 3, update 55", "and 8 more")


def test_a_clean_scan_counts_only_for_the_same_allowed_secrets():
    document = read_document("a.yaml", f"summary: {TOKEN}\n")
    allowed = frozenset(secret_check.secrets_in(document, frozenset()))
    assert allowed and not secret_check.secrets_in(document, allowed)
    assert secret_check.secrets_in(document, frozenset()).keys() == allowed


@pytest.mark.parametrize("form", ["--index-version=2", "--index-version=4", "--split-index"])
@pytest.mark.parametrize("name", ["blog", "shop"])
def test_what_is_only_staged_stops_a_write_in_any_form_of_index(repo, form, name):
    path = f"entities/project/{name}.yaml"
    before = repo.read(BLOG)
    repo.write(path, f"id: {name}\nkind: project\nsummary: Staged\n")
    repo.git("add", path)
    repo.git("update-index", form)
    repo.write(BLOG, before) if path == BLOG else (repo.path / path).unlink()
    main = repo.main
    assert path in repo("propose", name, "--kind=project", "--set=summary=Mine", "--merge", code=3).err
    assert (repo.main, "Staged" in repo.git("show", f":{path}")) == (main, True)


def test_a_large_write_is_stopped_by_whatever_is_staged_at_its_paths(repo):
    repo.api.propose_entities(memories(["Old."] * 120), merge=True)
    changed, removed, in_conflict, *_ = repo.git("ls-files", "entities/memory").split()
    other = repo.git("rev-parse", f"main:{BLOG}").strip()
    own = repo.git("rev-parse", f"main:{in_conflict}").strip()
    entries = f"100644 {other}\t{changed}\n0 {'0' * 40}\t{removed}\n0 {'0' * 40}\t{in_conflict}\n"
    entries += f"100644 {own} 2\t{in_conflict}\n100644 {other}\tunrelated\n"
    subprocess.run(
        ["git", "-C", repo.path, "update-index", "--add", "--index-info"], input=entries.encode(), check=True
    )
    main = repo.main
    with pytest.raises(GitmemError) as refusal:
        repo.api.rename("blog", "site", merge=True)
    assert set(re.findall(r"entities/[\w/-]+\.yaml", refusal.value.message)) == {changed, removed, in_conflict}
    assert repo.main == main


@given(st.text("abAB01+# _-.\n'"))
def test_plain_words_are_split_as_any_others_are(text):
    assert words_of(f"{text} 7") == [*words_of(text), "7"]  # a digit rules out the quick way


@pytest.mark.parametrize(
    "twin",
    [
        "Always deploy the release after the backup.",
        "Deploy the release after the backup.",
        "Always deploy the release after lunch.",
        "Zanzibar quokka gazebo.",
    ],
)
def test_similar_memories_are_found_where_too_many_share_a_word_to_rank_them_all(repo, monkeypatch, twin):
    common = ["Always", "Deploy", "Release", "Backup"]
    crowd = [f"{word} item{n} is elsewhere and unrelated." for word in common for n in range(15)]
    repo.api.propose_entities(memories([twin, *crowd]), merge=True)
    monkeypatch.setattr(similarity, "_ROWS_RANKED", 10)
    text = "Zanzibar quokka gazebo: deploy." if "quokka" in twin else "Always deploy a release before a backup."
    assert [each["id"] for each in repo.api.remember(text, about="blog").neighbours] == ["m-0"]


def test_a_long_body_does_not_hide_the_most_similar_of_many_that_share_common_words(repo, monkeypatch):
    crowd = [f"Always deploy a release before a backup, unless item{n} is elsewhere and unrelated." for n in range(15)]
    twin, *others = memories(["Always deploy releases before backups.", *crowd])
    repo.api.propose_entities([twin | {"body": "Some more about that. " * 50}, *others], merge=True)
    monkeypatch.setattr(similarity, "_ROWS_RANKED", 10)
    assert repo.api.remember("Always deploy a release before a backup.", about="blog").neighbours[0]["id"] == "m-0"


def test_a_small_project_is_read_whole_where_its_words_are_common_elsewhere(repo, monkeypatch):
    crowd = [each | {"about": "shop"} for each in memories(["Always deploy a release before a backup."] * 15)]
    own = {"id": "own", "kind": "memory", "summary": "Always take a backup before lunch.", "about": "blog"}
    repo.api.propose_entities([{"id": "shop", "kind": "project"}, *crowd, own], merge=True)
    monkeypatch.setattr(similarity, "_ROWS_RANKED", 10)
    found = repo.api.remember("Always take a backup before a release.", about="blog").neighbours
    assert [each["id"] for each in found] == ["own"]
