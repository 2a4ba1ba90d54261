"""Reads an entity's file into typed, checked fields, and writes changed fields back into its text."""

import copy
import dataclasses
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitmem.model import limits, names, paths, yaml_write
from gitmem.model.document import Content, Document, read_document
from gitmem.model.kinds import Field, Schema
from gitmem.model.typecheck import typed
from gitmem.model.values import Fields, Flaw, Place
from gitmem.model.yaml_edit import rewrite


class Ref(NamedTuple):
    place: Place
    target: str
    field: Field

    @property
    def field_name(self) -> str:
        """Such as `locations.host`, whichever item it is in."""
        return ".".join(step for step in self.place if isinstance(step, str))


@dataclasses.dataclass(slots=True)
class EntityFile(Document):
    """The file's name decides the `id`, so a copied file never poses as its original."""

    id: str = ""
    kind: str = ""
    is_misplaced: bool = False
    read_by: Schema | None = dataclasses.field(default=None, repr=False, compare=False)

    @property
    def fields(self) -> Fields:
        return self.data or {}

    @property
    def name(self) -> str:
        name = self.fields.get("name")
        return name if isinstance(name, str) and name.strip() else self.id

    @property
    def aliases(self) -> list[str]:
        aliases = self.fields.get("aliases")
        return [alias for alias in aliases if isinstance(alias, str)] if isinstance(aliases, list) else []

    @property
    def rank(self) -> int:
        """Of several files with one id, the lowest rank (then path) is the entity."""
        return 2 if self.data is None else int(self.is_misplaced)

    def refs(self, schema: Schema) -> Iterator[Ref]:
        return _refs(schema.record_of(self.kind), self.fields, ())


def read_entity(path: str, content: Content | str, schema: Schema) -> EntityFile:
    return entity_from(read_document(path, content), schema)


def entity_from(document: Document, schema: Schema) -> EntityFile:
    path, data, flaws = document.path, document.data, document.flaws
    entity_id = paths.entity_id_at(path) or ""
    stated = data and data.get("kind")
    folder = path.split("/")[1] if path.count("/") > 1 else ""
    kind = sys.intern(stated.lower()) if isinstance(stated, str) else folder
    if data is not None:
        data = typed_entity(data | {"kind": kind} if isinstance(stated, str) else data, kind, schema, flaws)
        if fault := names.id_fault(entity_id):
            flaws.append(Flaw(("id",), fault))
        elif data.get("id", entity_id) != entity_id:
            flaws.append(Flaw(("id",), f"must be {entity_id!r}, like the file's name"))
    is_misplaced = kind in schema.kinds and schema.kinds[kind].path_of(entity_id) != path
    return EntityFile(path, document.text, data, flaws, entity_id, kind, is_misplaced, schema)


def typed_entity(data: Fields, kind: str, schema: Schema, flaws: list[Flaw]) -> Fields:
    if kind in schema.kinds:
        return typed(schema.kinds[kind].record, data, flaws)  # type: ignore[no-any-return]
    if kind not in schema.broken:  # a broken kind is reported once, at its schema file
        near = names.did_you_mean(names.nearest(kind, schema.kinds))
        flaws.append(Flaw(("kind",), f"must be one of: {', '.join(sorted(schema.kinds))}{near}"))
    return typed(schema.base, data, [])  # type: ignore[no-any-return]


def entity_text(fields: Fields, schema: Schema, previous: EntityFile | None = None) -> str:
    """The file for `fields`: `previous` with only the changed lines replaced, or a fresh one."""
    record = schema.record_of(str(fields.get("kind")))
    fields = _in_schema_order(record, fields)
    if previous is None or previous.data is None:
        return yaml_write.dump(fields)

    def reread(data: Any) -> Any:
        return typed(record, data, [])

    # Read through the new kind, so that a change of kind does not count as a change of every value.
    before = reread(read_document(previous.path, previous.text).data)
    return rewrite(previous.text, before, reread(fields), reread)


def as_new_file(entity: EntityFile, schema: Schema) -> EntityFile | None:
    """What `entity_text` would write for it and `read_entity` read back, without the reading.

    None unless that is certain: it has no flaw, is far from the size limit, and holds only scalars and lists of texts.
    """
    values = entity.fields.values()
    items = [item for value in values if type(value) is list for item in value]
    if entity.flaws or entity.kind not in schema.kinds or dict in map(type, values) or set(map(type, items)) - {str}:
        return None
    kind = schema.kinds[entity.kind]
    fields = _in_schema_order(kind.record, entity.fields)
    text = yaml_write.dump(fields)
    if len(text) > limits.MAX_FILE_BYTES // 4:
        return None
    return EntityFile(kind.path_of(entity.id), text, fields, [], entity.id, entity.kind, False, schema)


def with_refs_mapped(entity: EntityFile, schema: Schema, new_ids: dict[str, str]) -> Fields:
    fields = copy.deepcopy(entity.fields)
    for place, target, _ in entity.refs(schema):
        if target in new_ids:
            # A ref that was only a default gets written out.
            name = str(place[0])
            fields.setdefault(name, copy.deepcopy(schema.record_of(entity.kind).child(name).default))
            holder: Any = fields
            for step in place[:-1]:
                holder = holder[step]
            holder[place[-1]] = new_ids[target]
    return fields


def _in_schema_order(field: Field, value: Any) -> Any:
    if isinstance(value, list) and field.item:
        return [_in_schema_order(field.item, item) for item in value]
    if isinstance(value, dict) and field.fields:
        ordered = {name: value[name] for name in field.fields if name in value} | value
        nested = (name for name, item in value.items() if isinstance(item, (list, dict)))
        return ordered | {name: _in_schema_order(field.child(name), value[name]) for name in nested}
    return value


def _refs(field: Field, value: Any, place: Place) -> Iterator[Ref]:
    if field.type == "ref" and isinstance(value, str):
        yield Ref(place, value, field)
    elif field.item and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _refs(field.item, item, (*place, index))
    elif field.fields and isinstance(value, dict):
        for name, child in field.with_refs.items():
            if (item := value.get(name, child.default)) is not None:
                yield from _refs(child, item, (*place, name))
