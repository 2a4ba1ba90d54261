import pytest

from support import TOKEN, Host, git, gitmem


@pytest.fixture
def hub(repo, tmp_path, home):
    """A hub with gitmem's hook, in place of the plain bare repository."""
    git(home, "config", "--global", "core.hooksPath", tmp_path / "elsewhere")
    repo("init", "--bare", tmp_path / "hub.git")
    repo("remote", "add", "origin", tmp_path / "hub.git")
    repo("sync")
    return tmp_path / "hub.git"


def test_init_bare_is_harmless_when_repeated_and_refuses_other_folders(repo, hub, tmp_path):
    assert repo.json("init", "--bare", hub) == {
        "repo": str(hub),
        "commit": repo.main,
        "created": False,
        "is_default": False,
    }
    for occupied in (repo.path, tmp_path):
        repo("init", "--bare", occupied, code=4)


def test_cloning_an_empty_hub_starts_a_memory_there(tmp_path):
    gitmem("init", "--bare", tmp_path / "empty.git")
    first = Host.cloned(tmp_path / "empty.git", tmp_path / "first")
    first("sync")
    assert Host.cloned(tmp_path / "empty.git", tmp_path / "next").main == first.main


@pytest.mark.parametrize("where", ["file", "earlier commit", "message"])
def test_a_secret_is_rejected_without_being_shown(repo, hub, where):
    before = git(hub, "rev-parse", "main")
    repo.commit({"notes.txt": "" if where == "message" else TOKEN}, message=TOKEN if where == "message" else "Notes")
    if where == "earlier commit":
        repo.commit({"notes.txt": None})
    outcome = repo("sync", code=6)
    assert "GitHub token" in outcome.err and "gitmem purge --secrets" in outcome.err and TOKEN not in outcome.text
    assert git(hub, "rev-parse", "main") == before
    repo.git("push", "origin", "main:refs/heads/other", code=1)
    repo("purge", "--secrets", "--yes")
    repo("sync")


def test_an_allowed_secret_passes(repo, hub):
    repo.put("blog", "--set", f"notes={TOKEN}", "--allow-secret")
    assert repo.json("sync")["pushed"]


def test_main_cannot_be_rewritten_or_deleted_unless_the_hub_allows_it(repo, hub):
    for refspec in ("+main~:main", ":main"):
        assert "only move forwards" in repo.git("push", "origin", refspec, code=1)
    git(hub, "config", "gitmem.allowRewrite", "true")
    repo.git("push", "origin", "+main~:main")


def test_an_invalid_file_is_reported_and_only_a_strict_hub_rejects_it(repo, hub):
    repo.commit({"entities/host/one.yaml": "["})
    assert "origin says: gitmem warns: invalid: entities/host/one.yaml" in repo("sync").err
    git(hub, "config", "gitmem.strict", "true")
    repo.put("blog", "--set", "repo=r")
    repo("sync")
    repo.commit({"entities/host/two.yaml": "id: two\nkind: host\ncolour: red\n"})
    assert "two.yaml:3: colour" in repo("sync", code=6).err


def test_purged_history_cannot_be_pushed_back(hosts, hub):
    one, two = hosts
    one.put("blog", "--set", "repo=r")
    one("sync")
    one("purge", "blog", "--yes")
    git(hub, "config", "gitmem.allowRewrite", "true")
    one.git("push", "--force", "origin", "main")
    assert b"Static site" not in b"".join(file.read_bytes() for file in hub.glob("gitmem/*"))
    two.put("atlas", "--set", "ssh_target=t")
    assert "purged history" in two.git("push", "--force", "origin", "main", code=1)
