"""`revert`: takes back commits field by field, keeping what was written since."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core import lookup, revisions
from gitmem.core.context import Context
from gitmem.core.edits import rename, revert_rivals
from gitmem.core.rename_map import Renames
from gitmem.core.snapshot import Files
from gitmem.core.workspace import Edit, Workspace
from gitmem.core.write import three_way
from gitmem.core.write.refusals import conflict_error
from gitmem.core.write.three_way import Conflict
from gitmem.errors import NotFoundError, UsageError
from gitmem.hints import Hint
from gitmem.index import history
from gitmem.model import commit_message, conflict_records, names, paths
from gitmem.model.entity import entity_text
from gitmem.model.field_diff import field_changes, overlap
from gitmem.model.field_merge import FieldMerge
from gitmem.store.objects import Commit
from gitmem.text import counted, one_line


def revert_edit(context: Context, wanted: Sequence[str], session: str | None, prefer: str | None) -> Edit:
    if bool(wanted) == (session is not None) or prefer not in (None, "draft", "main"):
        raise UsageError("name either commits or a session to revert", Hint("log"))
    named = {revisions.resolve(context, revision) for revision in wanted}

    def edit(workspace: Workspace) -> None:
        commits = _chosen(workspace, named, session)
        _Revert(workspace, commits, prefer).run()
        subject = one_line(commits[0].message.partition("\n")[0], 120)
        what = f'"{subject}"' if len(commits) == 1 else counted(len(commits), "commit")
        workspace.subject = f"Revert session {session}" if session else f"Revert {what}"
        workspace.trailers[commit_message.REVERTS] = " ".join(commit.id[:12] for commit in commits)

    return edit


def _chosen(workspace: Workspace, named: set[str], session: str | None) -> list[Commit]:
    """Newest first."""
    index = workspace.index
    if session is not None:
        ids = [row.commit for row in history.commits(index, session=lookup.storable(session) or "")]
        if not ids:
            near = names.nearest(session, history.sessions(index))
            message = f"no commit on main is from the session {session!r}{names.did_you_mean(near)}"
            raise NotFoundError(message, Hint("log"), candidates=near)
        # Taking back `init`, or a sync's joining of two histories, is never what is meant.
        if commits := [commit for commit in map(workspace.objects.commit, ids) if len(commit.parents) == 1]:
            return commits
        message = f"the session {session!r} wrote nothing that can be reverted"
        raise NotFoundError(message, Hint("log_of_session", session=session))
    generations = {commit: history.generation(index, commit) or 0 for commit in named}
    commits = [workspace.objects.commit(c) for c in sorted(named, key=lambda c: (generations[c], c), reverse=True)]
    for commit in commits:
        if not generations[commit.id]:
            raise NotFoundError(f"{commit.id[:10]} is not on main, so there is nothing to revert", Hint("list_drafts"))
        if len(commit.parents) != 1:
            why = "joins two histories; revert the commits that it brought" if commit.parents else "created this memory"
            raise UsageError(f"{commit.id[:10]} cannot be reverted: it {why}", Hint("log"))
    return commits


class _Step(NamedTuple):
    """What one commit did to an entity or another file."""

    path: str
    before: Files
    after: Files


class _Revert:
    def __init__(self, workspace: Workspace, commits: list[Commit], prefer: str | None) -> None:
        self._workspace, self._commits, self._prefer = workspace, commits, prefer
        self._conflicts: list[Conflict] = []
        self._deleted: dict[str, Files] = {}
        self._goals: dict[str, Files] = {}  # each entity as it was before the oldest of the commits
        self._renamed_back: list[str] = []
        # By entity, the fields in which another host's value has taken the place of a reverted one.
        self._left_to_rivals: dict[str, list[str]] = {}

    def run(self) -> None:
        workspace = self._workspace
        for commit in workspace.context.tracked("reverting", self._commits):
            self._revert(commit)
        self._conflicts = [conflict for conflict in self._conflicts if not self._is_back_already(conflict)]
        if self._conflicts and not self._prefer:
            raise conflict_error(workspace.context, self._conflicts, None, Hint("prefer_in_revert"))
        self._keep_what_is_referred_to()
        if self._renamed_back:
            workspace.trailers[commit_message.RENAMED] = " ".join(self._renamed_back)
        if not workspace.changes:
            workspace.notes.append("nothing of it is left to take back")

    def _revert(self, commit: Commit) -> None:
        workspace, objects = self._workspace, self._workspace.objects
        steps: dict[str, _Step] = {}
        for path, old, new in objects.diff(objects.commit(commit.parents[0]).tree, commit.tree):
            _, before, after = steps.setdefault(paths.id_or_path(path), _Step(path, {}, {}))
            before |= {path: old} if old else {}
            after |= {path: new} if new else {}
        since = Renames.since(workspace.index, commit.id, undone=[each.id for each in self._commits])
        since_commit = self._rename_back(commit, steps, since)
        for path in three_way.in_merge_order([step.path for step in steps.values()]):
            _, before, after = steps[paths.id_or_path(path)]
            if paths.entity_id_at(path):
                before, after = since.applied(workspace, before), since_commit.applied(workspace, after)
            self._revert_file(next(iter(after or before)), before, after)

    def _rename_back(self, commit: Commit, steps: dict[str, _Step], since: Renames) -> Renames:
        """Undo the commit's renames first, so that edits and refs made under the new names follow.

        Returns the renames that give the commit's own result today's names.
        """
        workspace, spelling = self._workspace, Renames(dict(since.names))
        for old, new in reversed(commit_message.renamed(commit_message.split(commit.message)[1])):
            kind, is_field, old_field = old.partition("/")
            current = since.now(new)
            if is_field:
                rename.rename_field(workspace, kind, current.partition("/")[2], old_field)
            else:
                entity, was_joined = workspace.entity(current), new not in steps or steps[new].before
                if was_joined or not entity or entity.data is None or old not in steps or workspace.entity(old):
                    continue
                rename.move_entity(workspace, entity, old, aliases=[])
                steps[old] = steps[old]._replace(after=steps.pop(new).after)
            spelling.names[new] = old
            self._renamed_back += [current, old]
        return spelling

    def _revert_file(self, path: str, before: Files, after: Files) -> None:
        workspace, entity_id = self._workspace, paths.entity_id_at(path)
        current = three_way.files_for(workspace, path)
        if entity_id:
            self._goals[entity_id] = before
        if entity_id and current and not before:
            before = self._without_created_values(current, after)
        rivals = self._withdraw_from_conflicts(entity_id, before, after) if entity_id else []
        current = three_way.files_for(workspace, path)
        superseded = workspace.entity(entity_id) if entity_id and "superseded_by" in rivals else None

        def is_rivals(field: str | None) -> bool:
            return any(overlap(field or "", each) for each in rivals)

        # Conflicting values must show as conflicts here: "the greater wins" could overwrite a later edit.
        merge = FieldMerge(lambda clash: self._prefer != "draft" or is_rivals(clash.field), settles=False)
        conflicts = three_way.merge_into(workspace, path, (after, current, before), merge)
        self._conflicts += (conflict for conflict in conflicts if not is_rivals(conflict.field))
        if superseded and "status" in superseded.fields and (entity := workspace.entity(superseded.id)):
            # The other host closed it too, so it stays closed.
            workspace.put_entity(entity.fields | {"status": superseded.fields["status"]}, entity)
        if entity_id and current and not workspace.entries_of(entity_id):
            self._deleted[entity_id] = current

    def _withdraw_from_conflicts(self, entity_id: str, before: Files, after: Files) -> list[str]:
        workspace, rivals = self._workspace, self._left_to_rivals.setdefault(entity_id, [])
        entity = workspace.entity(entity_id)
        if entity and conflict_records.records_in(entity.fields) and (new := workspace.best_of(after)):
            old = workspace.best_of(before)
            rivals += revert_rivals.withdraw(workspace, entity, old.fields if old else {}, new.fields)
        return rivals

    def _is_back_already(self, conflict: Conflict) -> bool:
        """A value that has its original state again needs none of the steps in between."""
        workspace = self._workspace
        if conflict.entity not in self._goals:
            return False
        goal, entity = workspace.best_of(self._goals[conflict.entity]), workspace.entity(conflict.entity)
        if goal is None or entity is None or conflict.field is None:
            return goal is entity
        differences = field_changes(workspace.schema.record_of(entity.kind), goal.data, entity.data)
        return not any(overlap(conflict.field, change.field) for change in differences)

    def _without_created_values(self, current: Files, created: Files) -> Files:
        """What undoing an entity's creation goes back to: nothing, or if others have added to it, a bare one."""
        workspace = self._workspace
        entity, original = workspace.best_of(current), workspace.best_of(created)
        assert entity and original
        if entity.data == original.data:
            created.clear()
            created.update(current)  # only its layout has changed
            return {}
        record = workspace.schema.record_of(entity.kind)
        if set(record.required_names) - {"id", "kind"}:
            return {}
        workspace.notes.append(f"kept {entity.id}, with only what was written to it later")
        bare = entity_text({"id": original.id, "kind": original.kind}, workspace.schema, original)
        return {original.path: workspace.objects.add_blob(bare)}

    def _keep_what_is_referred_to(self) -> None:
        workspace = self._workspace
        gone = {entity_id for entity_id in self._deleted if not workspace.entries_of(entity_id)}
        # One that is kept may itself refer to another that was to go.
        while needed := {target: found for target, found in workspace.referring_paths(gone).items() if found}:
            for entity_id, referrers in needed.items():
                for path, entry in self._deleted[entity_id].items():
                    workspace.put_entry(path, entry)
                others = f" and {len(referrers) - 1:,} more" if len(referrers) > 1 else ""
                referrer = paths.id_or_path(referrers[0])
                workspace.notes.append(f"kept {entity_id}: it is referred to by {referrer}{others}")
            gone -= needed.keys()
