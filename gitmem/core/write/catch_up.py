"""Replays a draft on the present main and finds its conflicts and problems, for `merge`, `diff` and every write."""

from dataclasses import dataclass, field
from itertools import pairwise

from gitmem.core.context import Context
from gitmem.core.drafts import Draft
from gitmem.core.rename_map import Renames, names_in
from gitmem.core.snapshot import Snapshot
from gitmem.core.workspace import Workspace
from gitmem.core.write import three_way
from gitmem.core.write.three_way import Conflict
from gitmem.core.write.validation import Validation
from gitmem.index import history
from gitmem.model import commit_message, paths
from gitmem.model.field_merge import FieldMerge
from gitmem.problem import Problem
from gitmem.store.checkout import Known
from gitmem.store.objects import Changes, Difference

# A commit with one of these brings back or renames what existed; it is not checked for lookalike names.
_UNDO_TRAILERS = {commit_message.RENAMED, commit_message.REVERTS, commit_message.RESTORES}


@dataclass
class Outcome:
    """What merging a draft into one state of main would do."""

    changes: Changes
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Verdict(Outcome):
    """The same, with the commits that would land."""

    replayed: Draft


def replay(context: Context, main: Snapshot, draft: Draft, prefer: str | None = None) -> Verdict:
    """Each commit becomes the merge of main with the draft as it stood after that commit."""
    objects, head = context.objects, main.index.commit
    if draft.base == head:
        return Verdict(objects.changes(head, draft.tip), replayed=draft)
    steps, outcome = _merged(context, main, draft, prefer)
    replayed = Draft(draft.name, head, stored=draft.stored)
    for commit, changes in zip(draft.commits, steps, strict=True):
        if changes:
            tree = objects.add_tree(objects.commit(replayed.tip).tree, changes)
            added = objects.add_commit(tree, [replayed.tip], commit.author, context.identities[1], commit.message)
            replayed.commits.append(objects.commit(added))
    return Verdict(objects.changes(head, replayed.tip), outcome.conflicts, notes=outcome.notes, replayed=replayed)


def judge(context: Context, main: Snapshot, draft: Draft, prefer: str | None = None) -> Verdict:
    verdict = replay(context, main, draft, prefer)
    verdict.problems = _problems(main, draft, verdict.changes)
    return verdict


def foresee(context: Context, main: Snapshot, draft: Draft) -> Outcome:
    """Like `judge`, without making trees and commits, which is most of the work."""
    is_current = draft.base == main.index.commit
    outcome = replay(context, main, draft) if is_current else _merged(context, main, draft, None)[1]
    outcome.problems = _problems(main, draft, outcome.changes)
    return outcome


def _merged(context: Context, main: Snapshot, draft: Draft, prefer: str | None) -> tuple[list[Changes], Outcome]:
    """Also what each commit changes on top of main.

    Only the last state of each entity counts for conflicts, so a further commit can settle one.
    """
    objects = context.objects
    trees = [objects.commit(draft.base).tree, *(commit.tree for commit in draft.commits)]
    differences = [list(objects.diff(old, new)) for old, new in pairwise(trees)]
    base = theirs = _base_of(main, trees[0], differences)
    renames = _renames_since(main, draft.base, differences)
    result, steps, merges = main, list[Changes](), dict[str, FieldMerge]()
    for step in ({path: new for path, _, new in each} for each in differences):
        theirs = theirs.changed(step)
        result = workspace = Workspace(context, result, main.index.commit)
        for path in three_way.in_merge_order(list(step)):
            old, new = (three_way.files_for(side, path) for side in (base, theirs))
            if paths.entity_id_at(path):
                old, new = renames.applied(workspace, old), renames.applied(workspace, new)
            present = next(iter(new or old), path)
            merge = merges[paths.id_or_path(present)] = FieldMerge(lambda clash: prefer != "draft")
            three_way.merge_into(workspace, present, (old, three_way.files_for(main, present), new), merge)
        steps.append(workspace.changes)
    outcome = Outcome({path: entry for path, entry in sorted(result.overlay.items()) if entry != main.entry(path)})
    for id_or_path, merge in merges.items():
        outcome.conflicts += [] if prefer else three_way.conflicts_from(id_or_path, merge.clashes)
        outcome.notes += (f"{id_or_path}: main has a rival {key}, and the greater value wins" for key in merge.settled)
    return steps, outcome


def _base_of(main: Snapshot, tree: str, differences: list[list[Difference]]) -> Snapshot:
    """Main, with what the draft touches as it was in `tree`. So an old draft costs no more than a new one."""
    touched = {path: old for each in reversed(differences) for path, old, _ in each}
    of_same_entities = {other for path in touched for other in three_way.files_for(main, path)} - touched.keys()
    return main.changed(touched | {path: main.objects.entry(tree, path) for path in of_same_entities})


def _renames_since(main: Snapshot, base: str, differences: list[list[Difference]]) -> Renames:
    """Asking git is slow, so first rule out that there are any which matter."""
    if history.is_kept(main.index):
        former = history.former_names(main.index)
        versions = ((path, entry) for each in differences for path, *sides in each for entry in sides if entry)
        files = (main.parsed(path, entry) for path, entry in versions if paths.entity_id_at(path))
        may_matter = bool(former) and any(not former.isdisjoint(names_in(file, main.schema)) for file in files)
    else:  # only a rename or a migration removes a file from main, or changes a schema
        may_matter = any(paths.schema_name_at(path) or not main.entry(path) for path in main.at(base).overlay)
    return Renames.between(main.objects, [base], main.index.commit) if may_matter else Renames()


def _problems(main: Snapshot, draft: Draft, changes: Changes) -> list[Problem]:
    validation = Validation(main, main.changed(changes), changes, is_committed=True)
    is_any_undo = any(is_undo(draft.trailers(position)) for position in range(len(draft.commits)))
    return [*validation.problems(), *(() if is_any_undo else validation.lookalikes())]


def is_undo(trailers: dict[str, str]) -> bool:
    return not _UNDO_TRAILERS.isdisjoint(trailers)


def adopted_contents(context: Context, draft: Draft) -> Known:
    """What `propose --worktree` took into this draft from the work tree, and is thus safe to replace there."""
    known: Known = {}
    for position, commit in enumerate(draft.commits):
        if commit_message.ADOPTED in draft.trailers(position):
            for path, entry in context.objects.changes(commit.parents[0], commit.id).items():
                known[path] = (*known.get(path, ()), entry.id if entry else None)
    return known
