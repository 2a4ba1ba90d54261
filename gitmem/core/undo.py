"""`revert` and `restore`: inverse edits by field, which leave alone what came since."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gitmem.core import lookup, past, renaming, revisions, three_way
from gitmem.core.context import Context
from gitmem.core.refusals import conflict_error
from gitmem.core.three_way import Conflict, Files
from gitmem.core.workspace import Edit, Workspace
from gitmem.errors import NotFoundError, UsageError
from gitmem.index import history
from gitmem.index.cache import Index
from gitmem.model import names, paths, provenance
from gitmem.model.entity import EntityFile, entity_text
from gitmem.model.field_merge import FieldMerge
from gitmem.model.text import counted, one_line
from gitmem.store.objects import Commit


@dataclass
class _Renames:
    """Old names to present ones: entity ids, and fields as `kind/field`."""

    names: dict[str, str] = field(default_factory=dict)

    @classmethod
    def since(cls, index: Index, commit: str, undone: Sequence[str] = ()) -> "_Renames":
        renames, start = cls(), history.generation(index, commit) or 0
        for old, new, generation, renaming_commit in history.renames(index):
            if generation > start and renaming_commit not in undone:
                renames.add(old, new)
        return renames

    def add(self, old: str, new: str) -> None:
        self.names = {old: new} | {first: new if last == old else last for first, last in self.names.items()}

    def now(self, name: str) -> str:
        return self.names.get(name, name)

    def applied(self, workspace: Workspace, files: Files) -> Files:
        """An old version of an entity, as it would be spelled today."""
        entity = workspace.best_of(files) if self.names else None
        if entity is None or entity.data is None:
            return files
        mapped = renaming.with_refs_mapped(entity, workspace.schema, self.names)
        fields = {self.now(f"{entity.kind}/{name}").partition("/")[2]: value for name, value in mapped.items()}
        fields["id"] = self.now(entity.id)
        kind = workspace.schema.kinds.get(entity.kind)
        if fields == entity.data or kind is None:
            return files
        text = entity_text(fields, workspace.schema, entity)
        return {kind.path_of(fields["id"]): workspace.objects.add_blob(text.encode())}


def revert_edit(context: Context, wanted: Sequence[str], session: str | None, prefer: str | None) -> Edit:
    if bool(wanted) == (session is not None) or prefer not in (None, "draft", "main"):
        raise UsageError("name either commits or a session to revert", "gitmem log")
    named = {revisions.resolve(context, revision) for revision in wanted}

    def edit(workspace: Workspace) -> None:
        commits = _chosen(workspace, named, session)
        _Revert(workspace, commits, prefer).run()
        subject = one_line(commits[0].message.partition("\n")[0], 120)
        what = (
            f"session {session}"
            if session
            else f'"{subject}"'
            if len(commits) == 1
            else counted(len(commits), "commit")
        )
        workspace.subject = f"Revert {what}"
        workspace.trailers[provenance.REVERTS] = " ".join(commit.id[:12] for commit in commits)

    return edit


def restore_edit(context: Context, name: str, point: str, only_fields: Sequence[str]) -> Edit:
    commit = revisions.resolve_point(context, point)

    def edit(workspace: Workspace) -> None:
        then = workspace.at(commit)
        entity_id = past.find_then(then, name, point).id
        renames = _Renames.since(workspace.index, commit)
        old = workspace.best_of(renames.applied(workspace, then.entries_of(entity_id)))
        assert old
        current = workspace.entity(old.id)
        if only_fields or (current and old.id != entity_id):
            # A renamed entity goes on answering to its old ids.
            names_taken = only_fields or [
                name for name in {**old.fields, **(current or old).fields} if name != "aliases"
            ]
            _restore_fields(workspace, old, current, names_taken)
        else:
            workspace.put_text(old.id, old.kind, old.text, current)
        workspace.subject = f"{old.kind}/{old.id}: restore from {commit[:10]}"
        workspace.trailers[provenance.RESTORES] = commit

    return edit


def _restore_fields(workspace: Workspace, old: EntityFile, current: EntityFile | None, wanted: Sequence[str]) -> None:
    if current is None:
        raise NotFoundError(f"{old.id!r} is deleted, so it can only be restored whole", "leave out --field")
    known = {**workspace.schema.record_of(current.kind).fields, **old.fields, **current.fields}
    for name in wanted:
        if name not in known:
            near = names.nearest(name, known)
            message = f"{old.id!r} has no field {name!r}{names.did_you_mean(near)}"
            raise NotFoundError(message, f"gitmem schema {current.kind}", candidates=near)
    fields = current.fields | {name: old.fields.get(name) for name in wanted}
    workspace.put_entity({name: value for name, value in fields.items() if value is not None}, current)


def _chosen(workspace: Workspace, named: set[str], session: str | None) -> list[Commit]:
    """Newest first."""
    index = workspace.index
    if session is not None:
        ids = [row[0] for row in history.commits(index, session=lookup.storable(session) or "")]
        if not ids:
            near = names.nearest(session, history.sessions(index))
            message = f"no commit on main is from the session {session!r}{names.did_you_mean(near)}"
            raise NotFoundError(message, "gitmem log", candidates=near)
        # Taking back `init`, or a sync's joining of two histories, is never what is meant.
        return [c for c in map(workspace.objects.commit, ids) if len(c.parents) == 1] or _nothing_to_revert(session)
    generations = {commit: history.generation(index, commit) or 0 for commit in named}
    commits = [workspace.objects.commit(c) for c in sorted(named, key=lambda c: (generations[c], c), reverse=True)]
    for commit in commits:
        if not generations[commit.id]:
            raise NotFoundError(f"{commit.id[:10]} is not on main, so there is nothing to revert", "gitmem drafts")
        if len(commit.parents) != 1:
            why = "joins two histories; revert the commits that it brought" if commit.parents else "created this memory"
            raise UsageError(f"{commit.id[:10]} cannot be reverted: it {why}", "gitmem log")
    return commits


def _nothing_to_revert(session: str) -> list[Commit]:
    raise NotFoundError(
        f"the session {session!r} wrote nothing that can be reverted", f"gitmem log --session {session}"
    )


class _Revert:
    def __init__(self, workspace: Workspace, commits: list[Commit], prefer: str | None) -> None:
        self._workspace, self._commits, self._prefer = workspace, commits, prefer
        self._conflicts: list[Conflict] = []
        self._deleted: dict[str, Files] = {}
        self._renamed_back: list[str] = []

    def run(self) -> None:
        workspace = self._workspace
        for commit in workspace.context.tracked("reverting", self._commits):
            self._revert(commit)
        if self._conflicts and not self._prefer:
            hint = "to keep the later values and revert the rest, add --prefer main; to overwrite them, --prefer draft"
            raise conflict_error(workspace.context, self._conflicts, None, hint)
        self._keep_what_is_referred_to()
        if self._renamed_back:
            workspace.trailers[provenance.RENAMED] = " ".join(self._renamed_back)
        if not workspace.changes:
            workspace.notes.append("nothing of it is left to take back")

    def _revert(self, commit: Commit) -> None:
        workspace, objects = self._workspace, self._workspace.objects
        versions: dict[str, tuple[str, Files, Files]] = {}
        for path, old, new in objects.diff(objects.commit(commit.parents[0]).tree, commit.tree):
            _, before, after = versions.setdefault(paths.subject_of(path), (path, {}, {}))
            before |= {path: old} if old else {}
            after |= {path: new} if new else {}
        since = _Renames.since(workspace.index, commit.id, undone=[each.id for each in self._commits])
        since_commit = self._rename_back(commit, versions, since)
        for path in three_way.in_merge_order([path for path, _, _ in versions.values()]):
            _, before, after = versions[paths.subject_of(path)]
            if paths.entity_id_at(path):
                before, after = since.applied(workspace, before), since_commit.applied(workspace, after)
            self._revert_file(next(iter(after or before)), before, after)

    def _rename_back(self, commit: Commit, versions: dict[str, tuple[str, Files, Files]], since: _Renames) -> _Renames:
        """Undo the commit's renames first, so that edits and refs made under the new names follow.

        Returns how to spell the commit's own result now.
        """
        workspace, spelling = self._workspace, _Renames(dict(since.names))
        pairs = provenance.split(commit.message)[1].get(provenance.RENAMED, "").split()
        for old, new in reversed(list(zip(pairs[::2], pairs[1::2], strict=False))):
            kind, is_field, old_field = old.partition("/")
            current = since.now(new)
            if is_field:
                renaming.rename_field(workspace, kind, current.partition("/")[2], old_field)
            else:
                entity, was_joined = workspace.entity(current), new not in versions or versions[new][1]
                if was_joined or not entity or entity.data is None or old not in versions or workspace.entity(old):
                    continue
                renaming.move_entity(workspace, entity, old, aliases=[])
                versions[old] = (*versions[old][:2], versions.pop(new)[2])
            spelling.names[new] = old
            self._renamed_back += [current, old]
        return spelling

    def _revert_file(self, path: str, before: Files, after: Files) -> None:
        workspace, entity_id = self._workspace, paths.entity_id_at(path)
        current = three_way.files_for(workspace, path)
        if entity_id and current and not before:
            before = self._without_created_values(current, after)
        # Rival values must show as conflicts here: "the greater wins" could overwrite a later edit.
        merge = FieldMerge(lambda clash: self._prefer != "draft", settles=False)
        self._conflicts += three_way.merge_into(workspace, path, (after, current, before), merge)
        if entity_id and current and not workspace.entries_of(entity_id):
            self._deleted[entity_id] = current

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
        return {original.path: workspace.objects.add_blob(bare.encode())}

    def _keep_what_is_referred_to(self) -> None:
        workspace = self._workspace
        gone = {entity_id for entity_id in self._deleted if not workspace.entries_of(entity_id)}
        # One that is kept may itself refer to another that was to go.
        while needed := {target: found for target, found in workspace.referring_paths(gone).items() if found}:
            for entity_id, referrers in needed.items():
                for path, entry in self._deleted[entity_id].items():
                    workspace.put_entry(path, entry)
                others = f" and {len(referrers) - 1:,} more" if len(referrers) > 1 else ""
                workspace.notes.append(
                    f"kept {entity_id}: it is referred to by {paths.subject_of(referrers[0])}{others}"
                )
            gone -= needed.keys()
