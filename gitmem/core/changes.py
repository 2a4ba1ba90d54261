"""Compares two snapshots by entity and field, for `diff`, `log -p` and generated commit messages."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from gitmem import secret_scan
from gitmem.core.snapshot import Snapshot
from gitmem.model import paths
from gitmem.model.document import Document
from gitmem.model.field_diff import FieldChange, field_changes, summary_of
from gitmem.model.kinds import UNTYPED
from gitmem.model.typecheck import guessed
from gitmem.model.values import Fields
from gitmem.text import counted, one_line

_DETAILS_LISTED = 50


@dataclass(frozen=True)
class Change:
    """What happens to one entity, or to another file (whose `id` is its path and `kind` None).

    `action` is create, update or delete. An update without `fields` touches only comments or layout.
    """

    id: str
    kind: str | None
    action: str
    fields: list[FieldChange]

    @property
    def label(self) -> str:
        return f"{self.kind}/{self.id}" if self.kind else self.id


def changed_ids(changed_paths: Iterable[str]) -> list[str]:
    return sorted({paths.id_or_path(path) for path in changed_paths})


def changes_between(before: Snapshot, after: Snapshot, changed_paths: Iterable[str]) -> list[Change]:
    changes = []
    for id_or_path, path in sorted({paths.id_or_path(path): path for path in changed_paths}.items()):
        if id_or_path == path:
            changes.append(change_of(after, id_or_path, None, before.document(path), after.document(path)))
        else:
            old, new = before.entity(id_or_path), after.entity(id_or_path)
            if entity := new or old:
                changes.append(change_of(after, id_or_path, entity.kind, old, new))
    return changes


def change_of(state: Snapshot, id_or_path: str, kind: str | None, old: Document | None, new: Document | None) -> Change:
    action = "delete" if new is None else "update"
    if old is None:
        action = "create"

    def values(document: Document | None) -> Fields:
        data = (document.data if document else None) or {}
        if kind is None:
            return guessed(data) if paths.is_memory_file(id_or_path) else {}
        return data if action == "update" else {k: v for k, v in data.items() if k not in ("id", "kind")}

    record = state.schema.record_of(kind) if kind else UNTYPED
    return Change(id_or_path, kind, action, list(field_changes(record, values(old), values(new))))


def masked(changes: list[Change], snapshot: Snapshot) -> list[Change]:
    """`changes` fit to be shown: old versions may hold a secret that plain git committed."""
    allowed = snapshot.settings.allowed_secrets

    def clean(change: FieldChange) -> FieldChange:
        return FieldChange(*secret_scan.mask_values([change.field, change.op, change.old, change.new], allowed))

    return [Change(c.id, c.kind, c.action, [clean(field) for field in c.fields]) for c in changes]


def describe(before: Snapshot, after: Snapshot, changed_paths: Iterable[str]) -> tuple[str, list[str]]:
    """A commit's subject, and a line for each change. Only the files that get a line are read."""
    named = {paths.id_or_path(path): path for path in changed_paths}
    ordered = sorted(named)
    changes = changes_between(before, after, (named[name] for name in ordered[:_DETAILS_LISTED]))
    lines = [
        f"{change.label}: {(summary_of(change.fields) or 'tidy') if change.action == 'update' else change.action}"
        for change in changes
    ]
    actions = Counter(change.action for change in changes)
    for name in ordered[_DETAILS_LISTED:]:
        old, new = (side.entry(name) if named[name] == name else side.entries_of(name) for side in (before, after))
        actions["update" if old and new else "delete" if old else "create"] += 1
    if len(named) > _DETAILS_LISTED:
        lines.append(f"and {len(named) - _DETAILS_LISTED:,} more")
    main_changes = [change for change in changes if change.id != paths.SETTINGS] or changes
    if len(main_changes) == 1:
        return one_line(lines[changes.index(main_changes[0])], 160), lines
    what = ("entity", "entities") if all(name != path for name, path in named.items()) else ("file", "files")
    return f"{counted(actions.total(), *what)}: " + ", ".join(f"{a} {n:,}" for a, n in sorted(actions.items())), lines
