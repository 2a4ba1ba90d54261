"""`purge`: the one rewrite of history, for what should never have been stored.

Each purge leaves a record in gitmem.yaml: the first commits that it replaced, and hashes of the ids
that it removed. From that, any host can tell that a history still holds purged text, and can repeat
the purge on its own commits.
"""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass

from gitmem.core import lookup, refusals, write_path
from gitmem.core.context import Context
from gitmem.core.snapshot import Snapshot
from gitmem.core.sync import incoming, remotes, state
from gitmem.core.upkeep import backup
from gitmem.errors import ConflictError, InvalidError, StorageError, UsageError
from gitmem.index import cache, history, stored, tables
from gitmem.model import paths, provenance
from gitmem.model.document import read_document
from gitmem.model.file_merge import document_text
from gitmem.model.settings import PURGES, Purge, Settings
from gitmem.problem import Problem
from gitmem.store import disk, git, landing
from gitmem.store.repository import MAIN, MAINTENANCE_LOG, Repository, read_text

# Git's notes of recent work, which name old commits or repeat their messages.
_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "MERGE_MSG", "AUTO_MERGE", "REBASE_HEAD")
_LOCAL_LOGS = (MAINTENANCE_LOG, state.FILE)


@dataclass(frozen=True)
class Purged:
    """`rewritten` counts the commits that got new ids. `next_steps` is what only the user can do."""

    commit: str
    changed: list[str]
    rewritten: int
    next_steps: list[str]


def purge(context: Context, name: str | None, secrets: bool) -> Purged:
    if (name is None) != secrets:
        raise UsageError("name either an entity, or --secrets", "gitmem purge --help")
    with incoming.sync_lock(context), context.write_lock("purging"):
        incoming.forget(context)
        ids = [] if name is None else _ids_of(context, name)
        old_main = context.repository.ref(MAIN) or ""
        rewritten = _rewrite(context, ids, secrets, _settings(context, old_main).allowed_secrets, record=True)
        if name is not None and not rewritten:
            raise context.consult(lambda index: lookup.miss(index, name))
        _remove_traces(context)
        steps = backup.replace_all(context) if rewritten else []
    main = context.repository.ref(MAIN) or ""
    if rewritten:
        steps += ["rotate every key that was stored: copies of it may exist"] if secrets else []
        steps += (step for remote in remotes.every(context.repository) for step in remote_steps(context, remote.name))
        steps += ["on every other host: gitmem sync --accept-rewrite"] if remotes.every(context.repository) else []
    write_path.update_cache(context)
    return Purged(main, ids if rewritten else [], rewritten, steps)


def remote_steps(context: Context, name: str) -> list[str]:
    force = context.repository.git_command("push", "--force", name, "main")
    return [
        f"replace the history on {name} (on a gitmem hub, first: git config gitmem.allowRewrite true): {force}",
        f"on {name}, delete the old draft/ branches and pull requests, and drop the old objects: run `git gc "
        "--prune=now` on a hub and unset gitmem.allowRewrite again; on a hosting service, ask its support",
    ]


def is_needed_here(context: Context, commit: str, other: str) -> bool:
    """Whether the history of `commit` has something that a purge recorded at `other` removed."""
    return bool(_unapplied(context, commit, other))


def follow(context: Context, theirs: str) -> list[str]:
    """Repeat the remote's purges here. Unpushed commits and drafts are rewritten along with the rest."""
    with context.write_lock("following a purge"):
        records = _unapplied(context, context.repository.ref(MAIN) or "", theirs)
        hashes = {digest for record in records for digest in record.entities}
        names = git.records(
            git.run(context.repository, "log", "--all", "-m", "--name-only", "--no-renames", "--format=", "-z")
        )
        ids = sorted({i for name in names if (i := paths.entity_id_at(name.strip())) and _hashed(i) in hashes})
        secrets = any(record.secrets for record in records)
        _rewrite(context, ids, secrets, _settings(context, theirs).allowed_secrets, record=False)
        _remove_traces(context)
        return backup.replace_all(context)


def remove_unreachable(context: Context) -> None:
    """The caller holds the write lock, without which this would take a write's objects away."""
    git.run(context.repository, "reflog", "expire", "--expire=now", "--all")
    git.run(context.repository, "-c", "gc.cruftPacks=false", "gc", "--quiet", "--prune=now", "--force")


def _settings(context: Context, commit: str) -> Settings:
    objects = context.objects
    return stored.load_settings(objects, objects.entry(objects.commit(commit).tree, paths.SETTINGS))


def _unapplied(context: Context, commit: str, other: str) -> list[Purge]:
    records = _settings(context, other).purges
    return [r for r in records if any(git.is_ancestor(context.repository, old, commit) for old in r.replaced)]


def _hashed(entity_id: str) -> str:
    return hashlib.sha256(entity_id.encode()).hexdigest()[:16]


def _ids_of(context: Context, name: str) -> list[str]:
    """Every id that the entity has had. Only an exact id will do: this cannot be undone."""

    def ids(main: Snapshot) -> list[str]:
        if referrers := main.referring_paths({name})[name]:
            problems = [Problem(path, None, None, f"refers to {name!r}") for path in referrers[:100]]
            raise InvalidError(f"{name!r} cannot be purged while others refer to it", f"gitmem show {name}", problems)
        earlier = {paths.entity_id_at(change[-3]) for change in history.changes_of(main.index, name)}
        return sorted({name, *(i for i in earlier if i and not main.entries_of(i))})

    if not name.isprintable() or "/" in name:
        raise UsageError("purge takes an entity's exact id", "gitmem list --all")
    return context.on_main(ids, history=True)


def _rewrite(context: Context, ids: list[str], secrets: bool, allowed: frozenset[str], record: bool) -> int:
    """Filters a scratch copy, then moves each ref to its counterpart. Returns how many commits changed."""
    repository = context.repository
    _require_quiet_checkout(repository)
    before = {f"refs/{name}": commit for name, commit in repository.refs("refs/").items()}
    scratch = Repository(None, disk.scratch_path(repository))
    git.run(None, "clone", "--quiet", "--mirror", "--template=", "--", repository.common_dir, scratch.git_dir)
    replaced = _filtered(scratch, {"ids": ids, "secrets": secrets, "allowed": sorted(allowed)})
    if not replaced:
        return 0
    after = {f"refs/{name}": commit for name, commit in scratch.refs("refs/").items()}
    fetch = ("-c", "core.fsync=committed", "-c", "gc.auto=0", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head")
    git.run(repository, *fetch, "--", scratch.git_dir, f"+refs/*:{incoming.INCOMING}purged/*")
    new_main = after[MAIN]
    if record:
        first = [old for old in replaced if replaced.keys().isdisjoint(context.objects.commit(old).parents)]
        new_main = _with_record(context, new_main, Purge(sorted(first), [_hashed(i) for i in ids], secrets))
    try:
        step = landing.Landing(before[MAIN], new_main, context.identities[1], landing.REWRITE)
        # Main goes last: while it holds the text, running the purge again finishes the job.
        if obstacles := landing.obstacles(context.objects, step):
            raise landing.HandEditsError(repository, obstacles, [])
        for name in before.keys() - {MAIN}:
            remotes.set_ref(context, name, after.get(name))
        write_path.advance_main(context, step, is_own=False)
    except landing.HandEditsError as error:
        raise refusals.hand_edits_in_the_way(None, error, "run the command again") from None
    finally:
        for name in repository.refs(f"{incoming.INCOMING}purged/"):
            remotes.set_ref(context, f"{incoming.INCOMING}purged/{name}", None)
    return len(replaced)


def _filtered(scratch: Repository, wanted: dict[str, object]) -> dict[str, str]:
    """Old commits to new ones; empty if there was nothing to remove."""
    result = subprocess.run(
        [sys.executable, "-P", "-m", "gitmem.core.sync.purge_filter"],
        input=json.dumps(wanted).encode(),
        capture_output=True,
        cwd=scratch.git_dir,
        # No user setting may bend the result, or hosts would disagree.
        env=git.environment({"GIT_DIR": ".", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}),
        check=False,
    )
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise StorageError(f"git-filter-repo failed, and nothing was changed: {reason}")
    if read_text(scratch.path("gitmem-found")) == "0":
        return {}
    pairs = map(str.split, (read_text(scratch.path("filter-repo", "commit-map")) or "").split("\n")[1:])
    return {old: new for old, new in pairs if old != new}


def _with_record(context: Context, tip: str, record: Purge) -> str:
    objects, tree = context.objects, context.objects.commit(tip).tree
    entry = objects.entry(tree, paths.SETTINGS)
    settings = read_document(paths.SETTINGS, stored.content_of(objects, entry) if entry else b"")
    if settings.data is None or _settings(context, tip).problems:
        raise InvalidError("gitmem.yaml must be repaired first", "gitmem doctor", _settings(context, tip).problems)
    records = [*(settings.data.get(PURGES) or []), {name: value for name, value in vars(record).items() if value}]
    blob = objects.add_blob(document_text(settings, settings.data | {PURGES: records}).encode())
    message = provenance.compose("Purge secrets" if record.secrets else "Purge an entity", [], context.author, {})
    commit = objects.add_commit(objects.add_tree(tree, {paths.SETTINGS: blob}), [tip], *context.identities, message)
    return write_path.signed_if_wanted(context, tip, commit)


def _require_quiet_checkout(repository: Repository) -> None:
    """A stash, an index or another checkout would keep old objects alive, or be lost with the reflog."""
    if repository.ref("refs/stash"):
        raise ConflictError(
            "a purge would lose your git stash", f"apply or drop it first: {repository.git_command('stash', 'list')}"
        )
    for tree in repository.worktrees():
        if tree.head() != MAIN or tree.unfinished_command():
            hint = (
                f"finish what git is doing there, then: {tree.git_command('switch', 'main')} (or remove that work tree)"
            )
            raise ConflictError(f"a purge needs main checked out in {tree.location}", hint)


def _remove_traces(context: Context) -> None:
    repository = context.repository
    for path in (*map(repository.path, _LEFTOVERS), *map(repository.local, _LOCAL_LOGS)):
        disk.remove(path)
    remove_unreachable(context)
    tables.discard(repository.local(cache.FILE), None)
