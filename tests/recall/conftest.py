import pytest

from support import Repo, git


@pytest.fixture
def checkout(repo, tmp_path, monkeypatch):
    """Makes a code project with the given remote, and goes into it."""

    def make(url, name="api"):
        folder = tmp_path / name
        git(tmp_path, "init", "--quiet", "--initial-branch=main", name)
        Repo(folder).commit({"src/app.py": "print()\n"})
        if url:
            git(folder, "remote", "add", "origin", url)
        monkeypatch.chdir(folder)
        return folder

    return make


@pytest.fixture
def in_blog(repo, checkout, monkeypatch):
    """On the host atlas, in a checkout of the project blog."""
    monkeypatch.setenv("GITMEM_HOST", "Atlas")
    repo.put("blog", "--set", "repo=https://example.org/me/blog")
    return checkout("git@example.org:me/blog.git", "blog")
