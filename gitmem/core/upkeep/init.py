"""`init`: creates a memory, and leaves an existing one as it is."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass

from gitmem import resources
from gitmem.core.context import Caller, Context
from gitmem.core.write import write_path
from gitmem.errors import GitmemError, InvalidError
from gitmem.hints import Hint
from gitmem.host import config_edit
from gitmem.host.config import Config, short_host_name
from gitmem.index import git_files
from gitmem.index.view import RECALL
from gitmem.model import commit_message, paths
from gitmem.store import create, git, landing
from gitmem.store.repository import MAIN, Repository
from gitmem.version import FORMAT, __version__

FIRST_SUBJECT = "Create the memory"
_HARMLESS = (".git", ".DS_Store", "Thumbs.db", "lost+found")
_README = """\
# Agent memory

This repository is managed by gitmem. It holds what AI coding agents have learned, one YAML file
for each entity under `entities/`, typed by the kinds under `schema/`.

- `gitmem list` and `gitmem show ID` read it. `gitmem log` and `gitmem blame ID` say who wrote what.
- You can edit the files by hand. Then run `gitmem propose --worktree --merge`, or commit with git.
- Keep it private, and never store a secret in it.
"""


@dataclass(frozen=True)
class Initialized:
    """`is_default` says whether commands find it without being given its path. An empty hub has no `commit`."""

    repo: str
    commit: str | None
    created: bool
    is_default: bool


def initialize(root: str, caller: Caller, adopt_as_default: bool, is_new: bool = False) -> Initialized:
    config = Config()
    repository = Repository.at(root) or create_in(root)
    with closing(Context(repository, config, caller)) as context:
        commit, created = finish(context, _README)
    # A read-only home folder, as in a sandbox, is no reason to fail.
    with suppress(OSError, GitmemError):
        if "host" not in config.values:
            config_edit.assign("host", short_host_name())
        is_first = "repo" not in config.values and not os.environ.get("GITMEM_REPO")
        if adopt_as_default and is_first and not Repository.at(config.repo()):
            config_edit.assign("repo", root)
    return Initialized(root, commit, created or is_new, os.path.realpath(Config().repo()) == os.path.realpath(root))


def finish(context: Context, readme: str) -> tuple[str, bool]:
    """Gives a repository what it lacks of being a memory. Returns main's commit, and whether it made that."""
    repository = context.repository
    created = False
    if repository.ref(MAIN) is None:
        # Main is looked at again, since another `init` may have finished meanwhile.
        if not is_unused(repository) and repository.ref(MAIN) is None:
            raise occupied(repository.location, "a git repository without a branch main")
        with context.write_lock("creating the memory"):
            if created := repository.ref(MAIN) is None:
                _first_commit(context, readme)
    main = repository.ref(MAIN) or ""
    if not git_files.is_memory(context.objects, context.objects.commit(main).tree):
        raise occupied(repository.location, "a git repository that is not a memory")
    commit = context.main_commit()
    # Built now, while it is small, so that no agent's first search has to wait for it.
    with suppress(GitmemError):
        context.consult(lambda index: None, RECALL)
    if repository.root:
        create.remove_unfinished(repository.root)
        create.install_hook(repository)
    return commit, created


def create_in(root: str) -> Repository:
    if os.path.lexists(root) and not os.path.isdir(root):
        raise occupied(root, "a file")
    os.makedirs(root, mode=0o700, exist_ok=True)
    # Listed first: if another `init` finishes meanwhile, its files come after its repository.
    if (others := _contents(root)) and not Repository.at(root):
        raise occupied(root, f"other files, such as {others[0]}")
    return create.create_repository(root)


def is_unused(repository: Repository) -> bool:
    """An empty git repository will do: a fresh clone of an empty remote, or an interrupted `init` or `clone`."""
    refs = [name for name in repository.refs("refs/") if not name.startswith("gitmem/")]
    return not refs and not (repository.root and _contents(repository.root))


def _first_commit(context: Context, readme: str) -> None:
    repository, objects = context.repository, context.objects
    if repository.head() != MAIN:
        git.change(repository, "symbolic-ref", "HEAD", MAIN)
    if repository.root:
        create.apply_local_settings(repository)
    files = {
        paths.SETTINGS: f"format: {FORMAT}\n",
        "README.md": readme,
        ".gitattributes": "* text=auto eol=lf\n",
        **resources.built_in_schemas(),
    }
    tree = objects.add_tree(None, {path: objects.add_blob(text) for path, text in files.items()})
    # The random id keeps two memories that were made in the same second from sharing a history.
    trailers = {commit_message.VERSION: __version__, commit_message.MEMORY_ID: os.urandom(8).hex()}
    message = commit_message.compose(FIRST_SUBJECT, [], context.author, trailers)
    commit = objects.add_commit(tree, [], *context.identities, message)
    write_path.advance_main(context, landing.Landing(None, commit, context.identities[1], "init"))


def _contents(root: str) -> list[str]:
    return sorted(n for n in os.listdir(root) if n not in _HARMLESS and not n.startswith(create.IN_THE_MAKING))


def occupied(root: str, what: str) -> InvalidError:
    hint = Hint("init_elsewhere", path=f"{root.rstrip(os.sep)}-memory")
    return InvalidError(f"{root} already holds {what}; nothing was changed", hint)
