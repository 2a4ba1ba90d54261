"""`rename`: gives an entity a new id or joins it into another, and updates every ref. `migrate` renames fields here."""

import re
from typing import Any

from gitmem.core.edits import propose
from gitmem.core.snapshot import readable
from gitmem.core.workspace import Edit, Workspace
from gitmem.core.write.refusals import conflict_error
from gitmem.core.write.three_way import conflicts_from
from gitmem.errors import InvalidError, UsageError
from gitmem.hints import Hint
from gitmem.index import git_files
from gitmem.model import commit_message, names, projects, yaml_edit, yaml_write
from gitmem.model.entity import EntityFile, entity_text, with_refs_mapped
from gitmem.model.field_merge import FieldMerge
from gitmem.model.file_merge import with_their_comments
from gitmem.model.flaw_lines import problems_in
from gitmem.model.kinds import Field
from gitmem.model.values import Flaw, hashable
from gitmem.store.objects import Entry
from gitmem.text import decode


def rename_edit(old_name: str, new_name: str, join: bool, prefer: str | None) -> Edit:
    if prefer not in (None, "old", "new") or (prefer and not join):
        raise UsageError("prefer goes with join, and is 'old' or 'new'", Hint("help", command="rename"))

    def edit(workspace: Workspace) -> None:
        old = readable(workspace.find(old_name))
        new_id = readable(workspace.find(new_name)).id if join else new_name
        if new_id == old.id:
            return
        if join:
            _join(workspace, old, new_id, prefer)
        else:
            _require_free(workspace, old.id, new_id)
            move_entity(workspace, old, new_id, aliases=[old.id])
        workspace.subject = f"{old.kind}/{old.id}: {'join into' if join else 'rename to'} {new_id}"
        workspace.trailers[commit_message.RENAMED] = f"{old.id} {new_id}"

    return edit


def move_entity(workspace: Workspace, entity: EntityFile, new_id: str, aliases: list[str]) -> None:
    kept = [alias for alias in entity.aliases if alias != new_id]
    fields = entity.fields | {"id": new_id, "aliases": list(dict.fromkeys([*kept, *aliases]))}
    workspace.put_entity({name: value for name, value in fields.items() if value != []}, entity)
    _redirect_refs(workspace, entity.id, new_id)


def rename_field(workspace: Workspace, kind: str, old: str, new: str) -> None:
    """In the entities of a kind. One that already has the new field is left for validation to report."""
    for file in workspace.context.tracked("migrating", workspace.files_of_kind(kind)):
        if old in file.fields and new not in file.fields:
            workspace.put_file(file.path, yaml_edit.with_key_renamed(file.text, (old,), new))


def _redirect_refs(workspace: Workspace, old_id: str, new_id: str) -> None:
    referrers = workspace.referring_paths({old_id}, include_weak=True)[old_id]
    entries = list(filter(None, map(workspace.entry, referrers)))
    contents = git_files.contents_of(workspace.objects, entries)
    lines = (f": {yaml_write.inline(old_id)}\n", f": {yaml_write.inline(new_id)}\n")
    redirected: dict[str, Entry] = {}
    for path, entry, content in zip(
        workspace.context.tracked("rewriting refs", referrers), entries, contents, strict=True
    ):
        text = _with_line_replaced(decode(content), *lines) if isinstance(content, bytes) else None
        if text and (new_entry := _if_redirected(workspace, path, text, old_id)):
            redirected[path] = new_entry
            continue
        file = workspace.parsed(path, entry, content)
        fields = with_refs_mapped(file, workspace.schema, {old_id: new_id})
        record = workspace.schema.record_of(file.kind)
        for name, value in fields.items():
            if isinstance(value, list) and value != file.fields.get(name):
                fields[name] = _without_duplicates(record.child(name), value)
        workspace.put_entity(fields, file)
    for path, entry in redirected.items():
        workspace.put_entry(path, entry)


def _with_line_replaced(text: str, old: str, new: str) -> str | None:
    """The quick way, for a ref that is a line such as `about: ID`. `old` and `new` are what follows the name."""
    head, found, tail = text.partition(old)
    is_a_field = found and text.endswith("\n") and re.fullmatch(r"\w+", head.rpartition("\n")[2])
    return head + new + tail if is_a_field else None


def _if_redirected(workspace: Workspace, path: str, text: str, old_id: str) -> Entry | None:
    """The old text is never parsed. If the new one has no ref to `old_id`, the changed line must have held it."""
    entry = workspace.objects.add_blob(text)
    file = workspace.parsed(path, entry, text)
    is_done = not (file.flaws or file.is_misplaced or any(ref.target == old_id for ref in file.refs(workspace.schema)))
    return entry if is_done else None


def _without_duplicates(field: Field, items: list[Any]) -> list[Any]:
    """After a join, two items can name the same thing. Those that disagree both stay, to be reported."""
    merged: dict[Any, Any] = {}
    for item in items:
        key = field.identity(item) or hashable(item)
        twin = merged.setdefault(key, item)
        if isinstance(item, dict):
            merged[key if twin | item == item | twin else hashable(item)] = twin | item
    return list(merged.values())


def _join(workspace: Workspace, old: EntityFile, new_id: str, prefer: str | None) -> None:
    target = workspace.entity(new_id)
    assert target
    record, own = workspace.schema.record_of(target.kind), target.fields
    incoming = {name: value for name, value in old.fields.items() if name not in ("id", "kind", "name")}
    taken = {names.folded(name) for name in (target.id, target.name)}
    aliases = {names.folded(a): a for a in (*old.aliases, old.name, old.id) if names.folded(a) not in taken}
    incoming["aliases"] = list(dict.fromkeys([*aliases.values(), old.id]))
    for name, value in list(incoming.items()):
        if record.child(name).type == "text" and isinstance(own.get(name), str) and str(value) not in own[name]:
            own = own | {name: f"{own[name].rstrip()}\n\n{incoming.pop(name)}"}
        elif record.child(name).type == "text" and name in own:
            del incoming[name]
    merge = FieldMerge(lambda clash: prefer != "old")
    fields = merge.value(record, None, own, incoming)
    if merge.clashes and not prefer:
        hint = Hint("prefer_in_join", old=old.id, new=new_id)
        conflicts = conflicts_from(new_id, merge.clashes)
        raise conflict_error(workspace.context, conflicts, None, hint, f"with {new_id}", ("new", "old"))
    # Clones that still have the remote that lost find the project by it.
    remotes = {projects.remote_key(each["repo"]) for each in (own, incoming) if isinstance(each.get("repo"), str)}
    if lost := remotes - {projects.remote_key(str(fields.get("repo"))), *fields["aliases"]}:
        fields["aliases"] = [*fields["aliases"], *lost]
    if old.kind != target.kind:
        workspace.notes.append(f"{old.id} was a {old.kind}; {new_id} stays a {target.kind}")
    workspace.delete_entity(old.id)
    text = with_their_comments(entity_text(fields, workspace.schema, target), None, old)
    workspace.put_text(new_id, target.kind, text, target)
    _redirect_refs(workspace, old.id, new_id)


def _require_free(workspace: Workspace, old_id: str, new_id: str) -> None:
    flaws, hint = propose.new_id_flaws(new_id), Hint("help", command="rename")
    if not flaws and (taken := workspace.entity(new_id)):
        flaws = [Flaw(("id",), f"is taken by a {taken.kind}")]
        hint = Hint("join_instead", old=old_id, new=new_id)
    if flaws:
        raise InvalidError(f"cannot rename {old_id!r} to {new_id!r}", hint, problems_in(new_id, None, flaws))
