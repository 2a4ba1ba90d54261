"""The caller's git environment and settings change nothing."""

import pytest

from support import Repo, git, gitmem


@pytest.mark.parametrize(
    "variable", ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"]
)
def test_an_inherited_variable_never_leads_into_another_repository(repo, tmp_path, variable):
    git(tmp_path, "init", "--quiet", "other")
    other = tmp_path / "other"
    Repo(other).commit({"app.py": ""})
    target = {"GIT_WORK_TREE": "", "GIT_INDEX_FILE": ".git/index", "GIT_OBJECT_DIRECTORY": ".git/objects"}
    env = {variable: str(other / target.get(variable, ".git"))}

    def contents():
        return {path: path.read_bytes() for path in other.rglob("*") if path.is_file()}

    before = contents()
    for command in (
        ["init", tmp_path / "new"],
        ["propose", "blog", "--set", "repo=r", "--merge"],
        ["log"],
        ["doctor"],
        ["validate", "--staged"],
    ):
        repo(*command, env=env)
    assert repo.json("status", env=env)["hand_edits"] == []
    assert contents() == before
    repo.assert_sound()


def test_global_git_settings_change_nothing(home, tmp_path):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "post-index-change", "reference-transaction", "post-checkout"):
        (hooks / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n")
        (hooks / name).chmod(0o755)
    (home / "ignore").write_text("*.log\n")
    (home / ".gitconfig").write_text(
        f"[core]\nhooksPath = {hooks}\nautocrlf = true\nsplitIndex = true\nabbrev = 7\nexcludesFile = {home}/ignore\n"
        f"[init]\ndefaultBranch = trunk\ntemplateDir = {tmp_path}\n[index]\nversion = 4\n[commit]\ngpgsign = true\n"
        "[color]\nui = always\n[log]\nshowSignature = true\nshowRoot = false\n[diff]\nrenames = copies\n"
        "[status]\nshowUntrackedFiles = no\n[i18n]\nlogOutputEncoding = UTF-16\n"
    )
    gitmem("init")
    repo = Repo(home / ".local/share/gitmem/memory")
    repo.put("nas", "--kind", "host", "-m", "Ёлка")
    assert repo.read("entities/host/nas.yaml") == "id: nas\nkind: host\n"
    assert [(entry["message"], len(entry["changed"])) for entry in repo.json("log")] == [
        ("Ёлка", 1),
        ("Create the memory", 9),
    ]
    repo.assert_sound()
    repo.write("entities/host/bad.yaml", "id: bad\n")
    assert repo.json("status")["hand_edits"] == ["entities/host/bad.yaml"]
    repo.git("add", "--all")
    assert "kind: is required" in repo.git("commit", "--no-gpg-sign", "-m", "Bad", code=1)
    assert not (tmp_path / "ran").exists()


def test_without_git_a_write_says_so_and_a_read_works(repo, tmp_path):
    assert (
        repo.error("propose", "blog", "--set", "repo=r", env={"PATH": str(tmp_path)}, code=1)["hint"] == "install git"
    )
    repo("show", "blog", env={"PATH": str(tmp_path)})
