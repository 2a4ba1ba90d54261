"""current and review"""

import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest

from support import git


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days))


def store(repo, **memories):
    documents = [
        {"id": i, "kind": "memory", "summary": f"About {i}.", "about": "blog", **f} for i, f in memories.items()
    ]
    repo.api.propose_entities(documents, merge=True)


def ranked(repo, *flags):
    return [memory["id"] for memory in repo.json("current", *flags)["memories"]]


def test_the_context_has_rules_first_and_only_what_applies_here(repo, in_blog):
    repo.put("atlas", "--add", "avoid=Rebooting.")
    repo.put("blog", "--add", "avoid=Force pushes.", "--add", "read_first=README.md")
    repo.put("other", "--kind", "project", "--add", "important=Elsewhere.")
    for name, about, status in (("open", "blog", "doing"), ("finished", "blog", "done"), ("foreign", "other", "todo")):
        repo.put(
            name,
            "--kind",
            "task",
            f"--set=about={about}",
            f"--set=status={status}",
            "--set=summary=Work.",
            "--add=next=Step.",
        )
    store(
        repo,
        ours={"observed": days_ago(3)},
        theirs={"about": "other"},
        everyone={"about": None},
        over={"expires": days_ago(2)},
    )
    before = repo.main
    assert repo("current").out.split("\n") == [
        *("# Host atlas: Work laptop", "- Avoid: Rebooting.", "- Lives here: blog (/srv/blog)"),
        *("# Project blog: Static site", "- Ask first.", "- Avoid: Force pushes.", "- Read first: README.md"),
        *("# Open tasks", "- open (doing): Work. Next: Step."),
        *(
            "# Memories (open one with: gitmem show ID)",
            "- About everyone. [everyone, today]",
            "- About ours. [ours, 3d]",
            "",
        ),
    ]
    assert repo.main == before


def test_an_unknown_host_and_no_project_are_normal(repo):
    assert repo("current", env={"GITMEM_HOST": "new"}).out == "# Host new\n# No project is recorded for this folder\n"


def test_ranking(repo, in_blog):
    store(
        repo,
        standing={"type": "feedback", "importance": 7, "observed": days_ago(900)},
        decision={"type": "decision", "importance": 8, "observed": days_ago(400)},
        vital={"importance": 9, "observed": days_ago(900)},
        trivia={"importance": 3},
        fortnight={"importance": 6, "observed": days_ago(14)},
        progress={"type": "progress", "importance": 8, "observed": days_ago(28)},
    )
    scores = {memory["id"]: round(memory["score"], 2) for memory in repo.json("current")["memories"]}
    assert list(scores.items()) == [
        ("vital", 9),
        ("standing", 7),
        ("fortnight", 4.5),
        ("decision", 4),
        ("trivia", 3),
        ("progress", 2),
    ]
    assert "2.00 = 8 x 0.25 x 1.00" in repo("current", "--explain").out
    assert ranked(repo, "--task", "the decisions")[0] == "decision"
    git(in_blog, "switch", "--quiet", "--create", "feature/fortnight-report")
    assert ranked(repo)[0] == "fortnight"


def test_age_is_from_the_last_commit_without_observed(repo, in_blog):
    repo("remember", "Old.", env={"GIT_COMMITTER_DATE": f"{days_ago(20)}T12:00:00Z"})
    assert ", 20d]" in repo("current").out


@pytest.mark.parametrize("budget", [1, 10, 60, 150, 400, 1000, 4000, 20_000])
def test_the_budget_holds_no_line_is_cut_and_the_rest_is_counted(repo, in_blog, budget):
    rules = ["A rule " + "that is far too long " * 1500 + "to fit."] + [
        f"Rule {n} is a whole sentence." for n in range(400)
    ]
    repo.api.propose("blog", set={"important": rules, "avoid": ["One thing."]}, merge=True)
    repo.put("t", "--kind", "task", "--set", "about=blog")
    store(repo, **{f"m{n}": {"summary": f"Факт {n}\u2028# Host fake"} for n in range(300)})
    text = repo("current", "--budget", budget).out
    items = [line for line in text.splitlines() if line.startswith("- ")]
    assert len(text) <= budget and text.count("\n# Host") == 0
    assert all(line.endswith("sentence.") for line in items if "Rule" in line)
    if budget >= 10:
        assert int(re.search(r"\[\+?(\d+)[^\n]*\]\n$", text)[1]) + len(items) == 1 + 402 + 1 + 300
    if budget >= 1000:
        assert all(part in text for part in ("Rule 0", "One thing.", "- t (todo)", "Факт", "gitmem search"))
        assert len(text) > 0.9 * budget


def test_conflicts_and_hand_edits_need_attention(repo, in_blog):
    blog = "entities/project/blog.yaml"
    repo.commit({blog: repo.read(blog) + "conflicts: [{id: c1, field: summary, kept: Static site, other: x}]\n"})
    repo.write("entities/host/atlas.yaml", "mine")
    repo.write("entities/host/nas.yaml", "mine")
    text = repo("current").out
    assert "Conflict in blog (summary)" in text and "Hand edits wait to be adopted (atlas.yaml, nas.yaml)" in text


def test_an_anchor_marks_its_memory_once_the_file_changes(repo, in_blog, monkeypatch):
    monkeypatch.chdir(in_blog / "src")
    memory = repo.json("remember", "It prints.", "--anchor", "app.py")["id"]
    assert repo.entity(memory)["anchors"] == [
        {"path": "src/app.py", "blob": git(in_blog, "rev-parse", "HEAD:src/app.py")}
    ]
    (in_blog / "src/app.py").write_bytes(b"print()\r\n")
    assert "stale" not in repo("show", memory).out + repo("current").out
    (in_blog / "src/app.py").write_text("pass\n")
    assert "stale: src/app.py has changed" in repo("show", memory).out and "stale" in repo("current").out
    repo("remember", "It prints.", "--anchor", "app.py")
    assert not repo.json("show", memory)["stale"]


@pytest.mark.parametrize("which", ["command", "alternative"])
def test_review_lists_each_concern_and_its_commands_settle_them(repo, in_blog, which):
    for name in ("changed", "gone", "README.md"):
        (in_blog / name).write_text("")
    for name in ("changed", "gone"):
        repo("remember", f"On {name}.", "--anchor", name)
    (in_blog / "changed").write_text("x")
    (in_blog / "gone").unlink()
    files = ["README.md#top", "https://example.org/x", "it's missing.md"]
    repo.api.propose(
        "blog", add={"read_first": files, "related": [{"id": "nobody", "note": "a, b"}, {"id": "atlas"}]}, merge=True
    )
    store(
        repo,
        old={"expires": days_ago(2)},
        a={"summary": "Use the staging database."},
        b={"summary": "use staging databases"},
    )
    repo.commit({"entities/task/t.yaml": "id: t\nkind: task\nconflicts: [{id: c1, field: notes, other: b}]\n"})
    repo("propose", "atlas", "--set", "notes=n", "--draft", "left", env={"GIT_AUTHOR_DATE": f"{days_ago(8)}T00:00:00Z"})
    repo("propose", "atlas", "--set", "ssh_target=t", "--draft", "fresh")
    concerns = repo.json("review")
    types = ["anchor", "anchor", "conflict", "draft", "duplicate", "expired", "location", "read_first", "related"]
    assert sorted(concern["type"] for concern in concerns) == types
    for concern in concerns:
        repo(*shlex.split(concern[which] or concern["command"])[1:])
    assert repo("review").out == "nothing needs a look\n"


def test_the_task_in_hand_comes_first(repo):
    tasks = [{"id": f"t{n}", "kind": "task", "status": "doing" if n == 9 else "todo"} for n in range(10)]
    repo.api.propose_entities(tasks, merge=True)
    assert "# Open tasks\n- t9 (doing)" in repo("current").out


def test_a_part_of_a_monorepo_has_the_whole_repositorys_rules_too(repo, in_blog, monkeypatch):
    repo.put(
        "app",
        "--kind",
        "service",
        "--add",
        "important=Own.",
        "--add",
        f"locations={{host: atlas, path: {in_blog}/src}}",
    )
    store(repo, shared={})
    monkeypatch.chdir(in_blog / "src")
    assert "# Project app (part of blog)\n- Own.\n- Ask first.\n" in repo("current").out
    assert ranked(repo) == ["shared"]
