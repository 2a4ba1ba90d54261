"""propose --file"""

import pytest
import yaml

from gitmem import InvalidError

BLOG = "entities/project/blog.yaml"


def propose(repo, text, *flags, **options):
    return repo.json("propose", "--file", "-", "--merge", *flags, stdin=text, **options)


def test_several_documents_land_in_one_commit(repo):
    before = repo.main
    result = propose(repo, "id: wiki\nkind: service\nlocations: [{host: nas}]\n---\nid: nas\nkind: host\n")
    assert (result["changed"], repo.git("rev-parse", "main~")) == (["nas", "wiki"], before)


def test_a_json_array_is_several_entities(repo):
    assert propose(repo, '[{"id": "a", "kind": "host"}, {"id": "b", "kind": "task"}]')["changed"] == ["a", "b"]
    assert repo.read("entities/host/a.yaml") == "id: a\nkind: host\n"


@pytest.mark.parametrize("comment", ["", "# mine\n"])
def test_the_schema_decides_types_and_the_stored_file_says_so_to_any_parser(repo, comment):
    values = ["no", "1.10", "010", "1e3", "2026-01-01"]
    propose(
        repo,
        f"{comment}id: '1'\nkind: memory\nsummary: on\nimportance: 010\nprotected: yes\ntags: [{', '.join(values)}]\n",
    )
    shown = repo.json("show", "1")
    for entity in (shown["entity"], yaml.safe_load(repo.read(shown["path"]))):
        assert (entity["summary"], entity["importance"], entity["protected"], entity["tags"]) == (
            "on",
            10,
            True,
            values,
        )
    assert repo.read(shown["path"]).startswith(comment + "id:")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_is_stored_clean(repo, tmp_path, encoding):
    (tmp_path / "f.yaml").write_bytes("# é\r\nid: nas\r\nkind: host\r\n".encode(encoding))
    repo("propose", "--file", tmp_path / "f.yaml", "--merge")
    assert repo.read("entities/host/nas.yaml") == "# é\nid: nas\nkind: host\n"


def test_problems_of_all_documents_point_at_the_users_lines(repo, tmp_path):
    lines = ["id: a", "kind: host", "adresses: [x]", "---", "id: b", "kind: task", "next: one", "notes: x", "notes: y"]
    lines += ["---", "kind: host", "---", "id: a", "kind: host", "---", "id: [", "---", "id: c", "kind: nope"]
    (tmp_path / "in.yaml").write_text("\n".join(lines))
    found = repo.problems("propose", "--file", tmp_path / "in.yaml")
    assert {problem["path"] for problem in found} == {str(tmp_path / "in.yaml")}
    assert sorted((p["line"], p["field"] or "") for p in found) == [
        *((3, "adresses"), (7, "next"), (9, "notes"), (11, "id"), (13, "id"), (17, ""), (19, "kind"))
    ]


def test_a_copy_from_show_changes_only_what_was_edited(repo):
    repo.commit({BLOG: "---\n# why\n" + repo.read(BLOG) + "repo: no  # sic\n"})
    copy, before = repo("show", "blog", "--yaml").out, repo.read(BLOG)
    assert propose(repo, copy)["changed"] == []
    propose(repo, copy.replace("Static site", "Small site"))
    assert repo.read(BLOG) == before.replace("Static site", "Small site")


def test_a_stale_copy_never_undoes_a_newer_value(repo):
    copy = repo("show", "blog", "atlas", "--yaml").out
    repo.put("blog", "--set", "summary=Newer", "--add", "important=Newer rule.")
    propose(repo, copy.replace("Ask first.", "Ask first.\n  # mine\n  - My rule."))
    assert (repo.entity("blog")["summary"], repo.entity("blog")["important"]) == (
        "Newer",
        ["Ask first.", "Newer rule.", "My rule."],
    )
    assert "# mine" in repo.read(BLOG)
    assert propose(repo, copy.replace("Static site", "Stale"), code=3)["error"]["details"]["draft"] in repo.drafts()
    assert repo.entity("blog")["summary"] == "Newer"


def test_copies_from_different_commits_each_have_their_own_base(repo):
    old_blog = repo("show", "blog", "--yaml").out
    repo.put("blog", "--set", "summary=Newer")
    repo.put("atlas", "--set", "summary=Second")
    atlas = repo("show", "atlas", "--yaml").out.replace("Second", "Third")
    propose(repo, f"{old_blog.replace('Static site', 'Stale')}---\n{atlas}", code=3)
    propose(repo, f"{old_blog}repo: r\n---\n{atlas}")
    assert [repo.entity("blog")[field] for field in ("summary", "repo")] == ["Newer", "r"]
    assert repo.entity("atlas")["summary"] == "Third"


def test_overwriting_without_a_base_needs_replace(repo):
    repo.commit({BLOG: "# why\n" + repo.read(BLOG)})
    text = "id: blog\nkind: project\nsummary: Only this\n"
    assert "--replace" in propose(repo, text, code=3)["error"]["hint"]
    assert "--replace" in propose(repo, f"# gitmem: read from commit {'1' * 40}\n{text}", code=3)["error"]["hint"]
    propose(repo, text, "--replace")
    assert repo.read(BLOG) == "# why\n" + text


def test_writing_back_what_the_api_read_changes_nothing(repo):
    repo.put("m", "--kind", "memory", "--set", "summary=s")
    shown = repo.api.show("m")
    assert repo.api.propose_entities([shown.entity], base=shown.commit, merge=True).changed == []


def test_an_id_cannot_be_taken_by_another_kind(repo):
    assert (
        "unique across kinds" in repo.problems("propose", "--file", "-", stdin="id: blog\nkind: host\n")[0]["message"]
    )


def test_an_empty_or_missing_file_is_refused(repo):
    assert repo.problems("propose", "--file", "-", stdin="# nothing\n")[0]["message"] == "is empty"
    assert "nowhere.yaml" in repo.error("propose", "--file", "nowhere.yaml", code=5)["message"]


def test_a_large_file_is_stored_as_one_pack_and_reports_progress(repo):
    from gitmem import Memory

    steps = []
    entities = [{"id": f"m{n}", "kind": "memory", "summary": f"Fact {n}.", "about": "blog"} for n in range(600)]
    Memory(progress=lambda *step: steps.append(step)).propose_entities(entities, merge=True)
    assert ("checking", 600, 600) in steps
    assert len(repo.ids("memory")) == 600
    assert len(list((repo.path / ".git/objects/pack").glob("*.pack"))) == 1
    repo.assert_sound()


def test_a_flood_of_faults_or_markers_is_refused_with_a_bounded_list(repo):
    text = "---\n" * 100_000 + "id: a\nkind: task\n" + "".join(f"field{n}: x\n" for n in range(40_000))
    found = repo.problems("propose", "--file", "-", stdin=text)
    assert (len(found), found[0]["message"]) == (201, "has 39,800 more problems than are listed")


@pytest.mark.parametrize("comment", ["", "# mine\n"])
def test_a_kind_or_a_choice_may_be_in_any_letter_case(repo, comment):
    propose(repo, f"{comment}id: t\nkind: Task\nstatus: DOING\n")
    assert repo.read("entities/task/t.yaml") == f"{comment}id: t\nkind: task\nstatus: doing\n"


@pytest.mark.parametrize("fault", ["observed: 14/03/2026", "colour: red"])
def test_a_refusal_points_to_the_schema_of_the_document_at_fault(repo, fault):
    text = f"id: shop\nkind: project\n---\nid: m\nkind: memory\nsummary: A fact.\n{fault}\n"
    with pytest.raises(InvalidError) as refusal:
        repo.api.propose_yaml(text, merge=True)
    assert "schema memory" in refusal.value.hint
