"""Merges the installed version's kinds into a memory's own: for `upgrade`, and for a write that needs a new field."""

import re
from collections.abc import Collection
from typing import Any

from gitmem import resources
from gitmem.core.snapshot import Snapshot
from gitmem.core.workspace import Workspace
from gitmem.core.write import three_way
from gitmem.errors import InvalidError
from gitmem.model import commit_message, paths
from gitmem.model.field_merge import FieldMerge
from gitmem.model.kinds import Field
from gitmem.model.triggers import LESSON_FIELDS
from gitmem.model.values import Fields, as_list
from gitmem.model.yaml_read import parse
from gitmem.store import git
from gitmem.store.objects import Commit
from gitmem.version import __version__

# The built-in files as the last upgrade brought them: the base for the next one's merge.
# Until there is one, the repository's first commit has them.
_PRISTINE = f"{paths.SCHEMAS}.built-in/"
_PRISTINE_VERSION = f"{_PRISTINE}VERSION"
# The fields of `memory` that release 0.1.0 lacks.
ADDED = (*LESSON_FIELDS, "anchors.lines", "replaces")


class OutdatedKindError(InvalidError):
    """The write uses a field that an upgrade would bring."""


def upgrade(workspace: Workspace) -> None:
    objects, first = workspace.objects, _first_commit(workspace)
    recorded = workspace.document(_PRISTINE_VERSION)
    _, trailers = commit_message.split(first.message)
    version = recorded.text.strip() if recorded else trailers.get(commit_message.VERSION, "0")
    if _numbers(version) > _numbers(__version__):
        workspace.notes.append(f"the kinds are from gitmem {version}, which is newer than this one; left as they are")
        return
    for path, text in resources.built_in_schemas().items():
        pristine_path = _PRISTINE + path.removeprefix(paths.SCHEMAS)
        base = workspace.entry(pristine_path) or objects.entry(first.tree, path)
        new = objects.add_blob(text)
        if base == new:
            continue
        sides = ({path: base} if base else {}, three_way.files_for(workspace, path), {path: new})
        for conflict in three_way.merge_into(workspace, path, sides, FieldMerge(lambda clash: True)):
            workspace.notes.append(f"kept your own {conflict.field or 'version'} of {path}")
        workspace.put_entry(pristine_path, new)
        workspace.put_file(_PRISTINE_VERSION, f"{__version__}\n")
    workspace.subject = f"Upgrade the built-in kinds to gitmem {__version__}"


def lacking(snapshot: Snapshot, kind_name: str, names: Collection[str]) -> bool:
    """Whether the installed version gives that kind any of these fields, and the memory's copy does not.

    A field inside another is named as `anchors.lines`, or as a problem has it: `anchors[0].lines`.
    """
    kind = snapshot.schema.kinds.get(kind_name)
    missing = [name for name in names if kind and not has_field(kind.record, name)]
    text = resources.built_in_schemas().get(paths.schema_path(kind_name)) if missing else None
    return text is not None and any(defines(parse(text, [])["fields"], name) for name in missing)


def added_in(fields: Fields) -> set[str]:
    """Those of `ADDED` that a memory uses."""
    records = ((name, item) for name, value in fields.items() for item in as_list(value) if isinstance(item, dict))
    return {*fields, *(f"{name}.{inner}" for name, record in records for inner in record)}.intersection(ADDED)


def has_field(record: Field, name: str) -> bool:
    for step in _steps(name):
        if step not in (record := record.item or record).fields:
            return False
        record = record.fields[step]
    return True


def defines(fields: Any, name: str) -> bool:
    """The same for the `fields` of a kind's file."""
    for step in _steps(name):
        if not (isinstance(fields, dict) and isinstance(rules := fields.get(step), dict)):
            return False
        fields = rules.get("schema")
        if rules.get("type") == "list" and isinstance(fields, dict):
            fields = fields.get("schema")
    return True


def _steps(name: str) -> list[str]:
    return re.sub(r"\[\d+\]", "", name).split(".")


def _first_commit(workspace: Workspace) -> Commit:
    arguments = ("rev-list", "--first-parent", "--max-parents=0", workspace.index.commit, "--")
    return workspace.objects.commit(git.run(workspace.context.repository, *arguments).decode().split()[0])


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:3]]
