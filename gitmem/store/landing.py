"""The last step of every write, the "landing": moves main, its index and its work tree together, even after a crash.

The order of the steps is what makes this safe; docs/reliability.md gives the reasons.
"""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.hints import Hint
from gitmem.store import disk, refs, work_files
from gitmem.store.checkout import Checkout, Known
from gitmem.store.git_lock import git_lock
from gitmem.store.objects import Changes, Difference, Objects
from gitmem.store.repository import MAIN, Repository, read_text

INTENT = "landing.json"
REFLOG_PREFIX = "gitmem: "
# The reason of the one landing that is no fast-forward: a purge, or following a rewritten remote.
REWRITE = "rewrite"


class HandEditsError(Exception):
    """The landing would overwrite what a person has not committed. Nothing has changed."""

    def __init__(self, tree: Repository, edited: list[str], staged: list[str]) -> None:
        self.tree, self.edited, self.staged = tree, edited, staged


@dataclass
class Landing:
    """A fast-forward of main from `old` to `new`, whose objects are already stored."""

    old: str | None
    new: str
    identity: str
    reason: str
    # More contents that may be overwritten, because the draft's commits hold them.
    adopted: Known = field(default_factory=dict)
    # Refs that have served their purpose once main has moved, and their values.
    retired: dict[str, str] = field(default_factory=dict)


class Change(NamedTuple):
    """What a landing does to main's files. `adopted_entries` are the new ones at the `adopted` paths."""

    differences: Iterable[Difference]
    adopted: Known
    adopted_entries: Changes


def land(objects: Objects, landing: Landing, timeout: float) -> None:
    """Raises only if main has not moved, or says so. The caller holds the write lock."""
    repository = objects.repository
    tree = repository.checkout_of(MAIN)
    with ExitStack() as locks:
        checkout, known = None, {}
        if tree:
            checkout = Checkout(tree, objects)
            locks.enter_context(git_lock(repository, checkout.index_path, timeout))
            if tree.head() != MAIN or repository.ref(MAIN) != landing.old:
                raise refs.RefMovedError(MAIN)
            known = _prepare(tree, checkout, objects, landing)
        new_ref = refs.prepared(repository, landing.new)
        intent = {"old": landing.old, "new": landing.new, "retired": landing.retired, "known": known}
        new_intent = disk.write_new(disk.scratch_path(repository), json.dumps(intent).encode())
        with refs.locked(repository, MAIN, landing.old, timeout):
            # A note that a power cut has torn does no harm, since nothing has changed yet.
            disk.publish(new_intent, repository.local(INTENT), drained=True)
            if checkout:
                checkout.publish_index()
            _publish_main(repository, new_ref, landing.new)
            logs = [repository.path("logs", MAIN), *([os.path.join(tree.git_dir, "logs", "HEAD")] if tree else [])]
            for log in logs:
                refs.append_log(log, landing.old, landing.new, landing.identity, REFLOG_PREFIX + landing.reason)
        # The write has landed. Should the rest fail, the intent stays for the next command.
        with suppress(OSError, GitmemError):
            if checkout:
                checkout.publish_files()
                checkout.refresh_index()
            _delete_retired_refs(repository, landing.retired, timeout)
            disk.remove(repository.local(INTENT))


def finish_interrupted(objects: Objects, timeout: float) -> None:
    """If a landing was interrupted, before or after it moved the ref, make the checkout match main again."""
    repository = objects.repository
    if (recorded := read_text(repository.local(INTENT))) is None:
        return
    main = repository.ref(MAIN)
    try:
        intent = json.loads(recorded)
    except ValueError:
        intent = {"new": None, "known": {}}
    tree = repository.checkout_of(MAIN)
    if tree and main and intent["known"]:
        checkout = Checkout(tree, objects)
        with git_lock(repository, checkout.index_path, timeout):
            known = {path: tuple(blobs) for path, blobs in intent["known"].items()}
            staged = checkout.staged_files(known)
            main_tree = objects.commit(main).tree
            entries = {path: objects.entry(main_tree, path) for path in known if path not in staged}
            changes = {path: None if entry and entry.is_tree else entry for path, entry in entries.items()}
            # Files change only after the ref. If that has not moved, what differs is the person's own.
            spared = set(known if main == intent["old"] else checkout.edited_files(known))
            checkout.prepare(main, changes, spared)
            checkout.publish_index()
            checkout.publish_files()
    if main and main == intent["new"]:
        _delete_retired_refs(repository, intent["retired"], timeout)
    disk.remove(repository.local(INTENT))


def obstacles_to(objects: Objects, landing: Landing) -> list[str]:
    """The uncommitted files for which `land` would refuse. This only reads."""
    return obstacles(objects, _change_of(objects, landing))


def obstacles(objects: Objects, change: Change) -> list[str]:
    """The same for a change that has no commit yet."""
    tree = objects.repository.checkout_of(MAIN)
    if tree is None:
        return []
    _, known, taken = _planned(tree, change)
    checkout = Checkout(tree, objects)
    staged = set(checkout.staged_files(known)) - taken
    return sorted(staged.union(checkout.edited_files(known)))


def _publish_main(repository: Repository, new_ref: str, commit: str) -> None:
    try:
        disk.publish(new_ref, repository.path(MAIN), drained=True)  # along with the note of intent
    except OSError as error:
        if os.path.exists(new_ref):
            raise
        message = f"main is at {commit[:10]} now, but the disk could not confirm that: {error.strerror}"
        raise GitmemError(message, Hint("check_disk")) from error


def _prepare(tree: Repository, checkout: Checkout, objects: Objects, landing: Landing) -> Known:
    changes, known, adopted = _planned(tree, _change_of(objects, landing))
    checkout.prepare(landing.old, changes)
    # Checked last, to leave an editor the least time to save in between.
    staged = [path for path in checkout.staged_files(known) if path not in adopted]
    edited = checkout.edited_files(known)
    if edited or staged:
        raise HandEditsError(tree, edited, staged)
    return known


def _change_of(objects: Objects, landing: Landing) -> Change:
    old_tree = objects.commit(landing.old).tree if landing.old else None
    new_tree = objects.commit(landing.new).tree
    entries = {path: objects.entry(new_tree, path) for path in landing.adopted}
    return Change(objects.diff(old_tree, new_tree), landing.adopted, entries)


def _planned(tree: Repository, change: Change) -> tuple[Changes, Known, set[str]]:
    """The files to write, what each may hold now, and those that hold what the draft adopted."""
    changes: Changes = {}
    known: Known = {}
    for path, old, new in change.differences:
        changes[path] = new
        known[path] = (old.id if old else None, new.id if new else None)
    if unsafe := [path for path in (*changes, *change.adopted) if not work_files.is_safe_path(path)]:
        raise GitmemError(f"the path {unsafe[0]!r} would lead outside the work tree", "remove it with plain git")
    adopted = set()
    for path, blobs in change.adopted.items():
        if not work_files.blob_ids(tree.location, path).isdisjoint(blobs):
            entry = changes.setdefault(path, change.adopted_entries[path])
            known[path] = known.get(path, (entry.id if entry else None,)) + blobs
            adopted.add(path)
    return changes, known, adopted


def _delete_retired_refs(repository: Repository, retired: dict[str, str], timeout: float) -> None:
    for name, value in retired.items():
        if repository.ref(name) == value:
            refs.delete(repository, name, value, timeout)
