"""`purge`: removes an entity or the secrets from all history. Nothing else rewrites history."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field

from gitmem import children, programs
from gitmem.core import lookup, remotes
from gitmem.core.context import Context
from gitmem.core.snapshot import Snapshot
from gitmem.core.sync import incoming, purge_records, purge_traces, team_review
from gitmem.core.upkeep import backup, validate
from gitmem.core.write import refusals, write_path
from gitmem.errors import ConflictError, InvalidError, StorageError, UsageError
from gitmem.hints import Hint
from gitmem.index import git_files, history
from gitmem.index.view import HISTORY
from gitmem.model import commit_message, paths
from gitmem.model.document import read_document
from gitmem.model.file_merge import document_text
from gitmem.model.settings import EDITION_SUFFIX, PURGES, Purge
from gitmem.problem import Problem
from gitmem.store import commit_log, disk, git, landing, litter
from gitmem.store.repository import MAIN, Repository, read_text

_OBSTACLES = "close the programs that have them open, check their permissions, and delete any .keep file beside a pack"


@dataclass(frozen=True)
class Purged:
    """`rewritten` counts the commits that got new ids. `next_steps` is what only the user can do.

    `left` has the files on this host that may still hold the text. Unless it is empty, the purge is unfinished.
    """

    commit: str
    changed: list[str]
    rewritten: int
    next_steps: list[str]
    left: list[str] = field(default_factory=list)


def purge(context: Context, name: str | None, secrets: bool) -> Purged:
    if (name is None) != secrets:
        raise UsageError("name either an entity, or the secrets", Hint("help", command="purge"))
    repository = context.repository
    with incoming.sync_lock(context), context.write_lock("purging"):
        incoming.forget(context)
        ids = [] if name is None else _ids_of(context, name)
        record_id = os.urandom(6).hex() + (EDITION_SUFFIX if secrets else "")
        record = Purge(record_id, [purge_records.hashed(entity_id) for entity_id in ids], secrets)
        allowed = git_files.settings_at(context.objects, repository.ref(MAIN) or "").allowed_secrets
        rewritten = _rewrite(context, [record], {entity_id: [] for entity_id in ids}, allowed)
        if name is not None and not rewritten and not purge_traces.is_unfinished(repository):
            raise context.consult(lambda index: lookup.miss(index, name))
        left, steps = _clear_up(context)
    if rewritten:
        steps += ["rotate every key that was stored: copies of it may exist"] if secrets else []
        steps += (step for remote in remotes.every(repository) for step in remote_steps(context, remote.name))
        steps += (
            [f"on every other host: gitmem sync{' --team' if context.team else ''} --accept-rewrite"]
            if remotes.every(repository)
            else []
        )
        if context.team and context.team.branch != "main":
            tracking = f"refs/remotes/origin/{context.team.branch}"
            drop = f"git fetch --prune && git reflog expire --expire=now {tracking} && git gc --prune=now"
            steps.append(f"every clone of the code has the old branch too; in each, after the push: {drop}")
    write_path.update_cache(context)
    return Purged(repository.ref(MAIN) or "", ids if rewritten else [], rewritten, steps, left)


def finish(context: Context) -> Purged:
    """Removes the copies that an earlier purge had to leave, or did not get to."""
    with incoming.sync_lock(context), context.write_lock("finishing a purge"):
        incoming.forget(context)
        left, steps = _clear_up(context) if purge_traces.is_unfinished(context.repository) else ([], [])
    write_path.update_cache(context)
    return Purged(context.repository.ref(MAIN) or "", [], 0, steps, left)


def remote_steps(context: Context, name: str) -> list[str]:
    branch = context.team.branch if context.team else "main"
    force = context.repository.git_command("push", "--force", name, "main" if branch == "main" else f"main:{branch}")
    drafts = "draft/" if branch == "main" else f"{branch}-draft/"
    return [
        f"replace the history on {name}; what other hosts pushed since your last sync returns when they follow "
        f"(on a gitmem hub, first run `git config gitmem.allowRewrite true`): {force}",
        f"on {name}, delete the old {drafts} branches and pull requests, and drop the old objects: run `git gc "
        "--prune=now` on a hub and unset gitmem.allowRewrite again; on a hosting service, ask its support",
    ]


def follow(context: Context, theirs: str) -> list[str]:
    """Repeat the remote's purges here. Unpushed commits and drafts are rewritten along with the rest."""
    with context.write_lock("following a purge"):
        records = purge_records.outstanding(context.objects, purge_records.OWN_HISTORY, theirs)
        ids, notes = _ids_here(context, records)
        _rewrite(context, records, ids, git_files.settings_at(context.objects, theirs).allowed_secrets)
        _, steps = _clear_up(context)
    return steps + notes + [f"invalid, but kept: {problem}" for problem in context.on_main(validate.problems_on_main)]


def _ids_here(context: Context, records: list[Purge]) -> tuple[dict[str, list[str]], list[str]]:
    """The purged ids as this host knows them, each with the later commits that used it anew; and warnings."""
    digests = {digest for record in records for digest in record.entities}
    purges_of = {digest: [record for record in records if digest in record.entities] for digest in digests}
    ids: dict[str, list[str]] = {}
    notes = []
    for commit in commit_log.commits_of(context.repository, purge_records.OWN_HISTORY):
        touched = {entity_id: file for file in commit.files if (entity_id := paths.entity_id_at(file.path))}
        for old, new in commit_message.renamed(commit_message.split(commit.message)[1]):
            if purge_records.hashed(old) in purges_of and new in touched:
                if any(touched[new].old):
                    notes.append(f"a purged entity had been joined into {new} here; check it, and purge that too")
                else:
                    purges_of[purge_records.hashed(new)] = purges_of[purge_records.hashed(old)]
        for entity_id in touched:
            if wanted := purges_of.get(purge_records.hashed(entity_id)):
                known = git_files.settings_at(context.objects, commit.id).purges
                ids.setdefault(entity_id, []).extend([commit.id] if all(record in known for record in wanted) else [])
    return ids, notes


def _ids_of(context: Context, name: str) -> list[str]:
    """Every id that the entity has had. Only its id, or the digits that end it, will do: this cannot be undone."""

    def ids(main: Snapshot) -> list[str]:
        ending_so = [each for each in main.ids_named(name) if each.endswith(f"-{name}")]
        full = ending_so[0] if len(ending_so) == 1 and re.fullmatch("[0-9a-f]{8}", name) else name
        if referrers := main.referring_paths({full})[full]:
            problems = [Problem(path, None, None, f"refers to {full!r}") for path in referrers[:100]]
            raise InvalidError(f"{full!r} cannot be purged while others refer to it", Hint("show", id=full), problems)
        earlier = {paths.entity_id_at(change.path) for change in history.changes_of(main.index, full)}
        return sorted({full, *(i for i in earlier if i and not main.entries_of(i))})

    if not name.isprintable() or "/" in name:
        raise UsageError("purge takes an entity's exact id", Hint("list_all"))
    return context.on_main(ids, depth=HISTORY)


def _rewrite(context: Context, records: list[Purge], ids: dict[str, list[str]], allowed: frozenset[str]) -> int:
    """Filters a scratch copy, then moves each ref to its counterpart. Returns how many commits changed.

    `ids` are the entities to remove, each with the commits that may keep it.
    """
    repository, arrived = context.repository, f"{incoming.INCOMING}purged/"
    litter.set_aside(repository)
    _require_quiet_checkout(repository)
    every_ref = {f"refs/{name}": commit for name, commit in repository.refs("refs/").items()}
    before = {name: commit for name, commit in every_ref.items() if not name.startswith(incoming.INCOMING)}
    scratch = Repository(None, disk.scratch_path(repository))
    git.run(None, "clone", "--quiet", "--mirror", "--template=", "--", repository.common_dir, scratch.git_dir)
    for name in every_ref.keys() - before.keys():  # the remote's history is not ours to rewrite
        git.run(scratch, "update-ref", "-d", name)
    edition = max((record.edition for record in records if record.secrets), default=None)
    replaced = _filtered(scratch, {"ids": ids, "edition": edition, "allowed": sorted(allowed)})
    if not replaced:
        return 0
    after = {f"refs/{name}": commit for name, commit in scratch.refs("refs/").items()}
    fetch = ("-c", "core.fsync=committed", "-c", "gc.auto=0", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head")
    git.change(repository, *fetch, "--", scratch.git_dir, f"+refs/*:{arrived}*")
    try:
        new_main = _with_records(context, after[MAIN], records)
        step = landing.Landing(before[MAIN], new_main, context.identities[1], landing.REWRITE)
        if edited := landing.obstacles_to(context.objects, step):
            hint = f"commit them, or drop them with `{repository.git_command('restore', '-SW', '--', *edited[:10])}`"
            raise ConflictError(f"the purge would overwrite uncommitted edits to {', '.join(edited[:10])}", hint)
        if context.team:
            team_review.note_purged(context, {name for name in before if after.get(name) != before[name]})
        purge_traces.begin(repository)
        # Main goes last: while it holds the text, running the purge again finishes the job.
        for name in before.keys() - {MAIN}:
            remotes.set_ref(context, name, after.get(name))
        write_path.advance_main(context, step, is_own=False)
    except landing.HandEditsError as error:
        raise refusals.hand_edits_in_the_way(None, error, "run the command again") from None
    finally:
        for name in repository.refs(arrived):
            remotes.set_ref(context, arrived + name, None)
    return len(replaced)


def _filtered(scratch: Repository, wanted: dict[str, object]) -> dict[str, str]:
    """Old commits to new ones; empty if there was nothing to remove."""
    # No user setting may bend the result, or hosts would disagree.
    no_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    result = subprocess.run(
        [sys.executable, "-P", "-m", "gitmem.core.sync.purge_filter"],
        input=json.dumps(wanted).encode(),
        capture_output=True,
        cwd=scratch.git_dir,
        env=git.environment({"GIT_DIR": ".", **no_settings, **programs.python_variables()}),
        check=False,
        creationflags=children.window_flags(),
    )
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise StorageError(f"git-filter-repo failed, and nothing was changed: {reason}")
    if read_text(scratch.path("gitmem-found")) == "0":
        return {}
    pairs = map(str.split, (read_text(scratch.path("filter-repo", "commit-map")) or "").split("\n")[1:])
    return {old: new for old, new in pairs if old != new}


def _with_records(context: Context, tip: str, records: list[Purge]) -> str:
    objects, tree = context.objects, context.objects.commit(tip).tree
    entry, known = objects.entry(tree, paths.SETTINGS), git_files.settings_at(objects, tip)
    settings = read_document(paths.SETTINGS, git_files.content_of(objects, entry) if entry else b"")
    if settings.data is None or known.problems:
        raise InvalidError("gitmem.yaml must be repaired first", Hint("doctor"), known.problems)
    new = [{name: value for name, value in vars(r).items() if value} for r in records if r not in known.purges]
    if not new:
        return tip
    text = document_text(settings, settings.data | {PURGES: [*(settings.data.get(PURGES) or []), *new]})
    tree = objects.add_tree(tree, {paths.SETTINGS: objects.add_blob(text)})
    message = commit_message.compose("Record a purge", [], context.author, {})
    commit = objects.add_commit(tree, [tip], *context.identities, message)
    return write_path.signed_if_wanted(context, tip, commit)


def _require_quiet_checkout(repository: Repository) -> None:
    """A stash, an index or another checkout would keep old objects alive, or be lost with the reflog."""
    if repository.ref("refs/stash"):
        hint = f"apply or drop it first: {repository.git_command('stash', 'list')}"
        raise ConflictError("a purge would lose your git stash", hint)
    for tree in repository.worktrees():
        if tree.head() != MAIN or tree.unfinished_command():
            switch = tree.git_command("switch", "main")
            hint = f"finish what git is doing there, then: {switch} (or remove that work tree)"
            raise ConflictError(f"a purge needs main checked out in {tree.location}", hint)


def _clear_up(context: Context) -> tuple[list[str], list[str]]:
    """The paths that still hold the text, and what the user must do."""
    has_rewritten = purge_traces.is_unfinished(context.repository)
    left = purge_traces.remove(context)
    old_backups, steps = backup.replace_all(context) if has_rewritten else ([], [])
    left += old_backups
    purge_traces.conclude(context.repository, left)
    if left:
        places = ", ".join(left[:10]) + (f" and {len(left) - 10} more" if left[10:] else "")
        finish = context.repository.gitmem_command("purge", "--finish")
        steps.insert(0, f"the text is still in {places}; {_OBSTACLES}, then run: {finish}")
    return left, steps
