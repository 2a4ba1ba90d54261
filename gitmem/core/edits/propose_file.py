"""`propose --file` and `edit`: stores whole entities that are given as YAML documents."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gitmem import secret_scan
from gitmem.core import drafts
from gitmem.core.context import Context
from gitmem.core.edits import propose
from gitmem.core.snapshot import Snapshot
from gitmem.core.workspace import Edit, Source, Workspace
from gitmem.core.write import refusals, staging
from gitmem.errors import ConflictError, InvalidError
from gitmem.hints import Hint
from gitmem.model import guide_comments, limits, names, template, yaml_edit, yaml_write
from gitmem.model.document import Document, read_document
from gitmem.model.entity import EntityFile, as_new_file, entity_from, entity_text, typed_entity
from gitmem.model.file_merge import with_their_comments
from gitmem.model.flaw_lines import problems_in
from gitmem.model.kinds import Schema
from gitmem.model.typecheck import guessed
from gitmem.model.values import Fields, Flaw
from gitmem.model.yaml_read import parse, split_documents
from gitmem.problem import Problem
from gitmem.store import git
from gitmem.text import UnreadableError, counted, decode, normalized, unfenced

_BATCH = 500


@dataclass(slots=True)
class Given:
    """One document of the input. `base` is the commit that its first comment says it was read from."""

    document: Document
    lines_before: int
    base: str | None

    def problems(self, flaws: list[Flaw]) -> list[Problem]:
        text = None if self.document.data is None else self.document.text
        return problems_in(self.document.path, text, self.document.flaws + flaws, self.lines_before)

    @property
    def source(self) -> Source:
        return Source(self.document.path, self.document.text, self.lines_before)

    def as_entity(self, schema: Schema) -> EntityFile:
        given, path = self.document, f"entities/{_stated_id(self)}.yaml"
        return entity_from(Document(path, given.text, given.data, list(given.flaws)), schema)

    def text_to_store(self, previous: Document | None) -> str:
        """As it was typed, without what only belongs to the stream or to gitmem's template."""
        text = yaml_edit.without_comments(self.document.text, guide_comments.OWN_COMMENTS)
        marker = re.compile(r"^---(?:[ \t]*\n|[ \t]+)", re.MULTILINE)
        return (text if previous and marker.search(previous.text) else marker.sub("", text, 1)).lstrip("\n")


def read_input(context: Context, content: bytes | str, name: str) -> list[Given]:
    try:
        if len(content) > limits.MAX_INPUT_BYTES:
            raise UnreadableError("is larger than the limit of 128 MiB; split it")
        text = normalized(content) if isinstance(content, str) else decode(content)
        pieces = list(split_documents(unfenced(text)))
        if not pieces:
            raise UnreadableError("is empty")
    except UnreadableError as error:
        problem = Problem(name, error.line, None, str(error))
        raise InvalidError("nothing was written: 1 problem", Hint("help", command="propose"), [problem]) from None
    given = [
        g
        for lines_before, piece in context.tracked("reading", pieces)
        for g in _documents_in(name, piece, lines_before)
    ]
    # A commit that this repository does not have (the copy is from another memory) is no base.
    commits = {base: git.resolve(context.repository, base) for base in {g.base for g in given} if base}
    return [Given(each.document, each.lines_before, commits.get(each.base or "")) for each in given]


def as_stream(entities: Sequence[Mapping[str, Any]]) -> str:
    return "---\n".join(yaml_write.dump(guessed(dict(entity))) or "{}\n" for entity in entities)


def topic_of(given: list[Given]) -> str:
    return (_stated_id(given[0]) if len(given) == 1 else None) or "entities"


def common_base(given: list[Given]) -> str | None:
    bases = {each.base for each in given} - {None}
    return bases.pop() if len(bases) == 1 else None


def documents_edit(given: list[Given], base: str | None, may_replace: bool, only_id: str | None = None) -> Edit:
    """`base` is where the draft starts; documents read from another commit are merged in from there."""

    def storing(group: list[Given]) -> Edit:
        def edit(workspace: Workspace) -> None:
            tracked, stale = workspace.context.tracked("checking", group), []
            while batch := list(islice(tracked, _BATCH)):
                for each, file in zip(batch, _as_new_files(workspace, batch), strict=True):
                    if file and only_id in (None, file.id) and not workspace.entries_of(file.id):
                        workspace.put_read(file)
                        workspace.sources[file.path] = each.source
                    elif entity_id := _store(workspace, each, may_replace, only_id):
                        stale.append(entity_id)
            if may_replace and not workspace.changes and any(each.base for each in group):
                workspace.notes.append("only edits since the commit in the first line count; remove it to overwrite")
            if stale and not workspace.problems:
                raise _needs_replace(stale)

        return edit

    def edit(workspace: Workspace) -> None:
        workspace.problems += _repeated_ids(given)
        groups: dict[str | None, list[Given]] = {}
        for each in given:
            groups.setdefault(None if each.base == base else each.base, []).append(each)
        for commit, group in groups.items():
            (staging.from_base(storing(group), commit) if commit else storing(group))(workspace)

    return edit


def editable_text(
    context: Context, main: Snapshot, name: str, kind_name: str | None, draft: str | None
) -> tuple[str, str]:
    """An entity's id, and its text with guides for an editor."""
    draft_tip = context.repository.ref(drafts.DRAFTS + drafts.checked_name(draft)) if draft else None
    commit = draft_tip or main.index.commit
    snapshot = main.at(commit)
    entity = propose.existing_or_new(snapshot, name, kind_name)
    if entity is None:
        if flaws := propose.new_id_flaws(name):
            problems = problems_in(name, None, flaws)
            raise InvalidError(f"{name!r} cannot be an id", Hint("help", command="edit"), problems)
        return name, guide_comments.with_base(template.blank(snapshot.schema.require(kind_name or ""), name), commit)
    kind, text = snapshot.schema.kinds.get(entity.kind), entity.text
    if kind and entity.data is not None:
        text = template.annotated(kind, text)
    return entity.id, guide_comments.with_base(text or (template.blank(kind, entity.id) if kind else ""), commit)


def _documents_in(name: str, text: str, lines_before: int) -> Iterator[Given]:
    """A document may be a list of entities, such as a JSON array. The limits of one entity hold for each of those."""
    base, opening = guide_comments.base_in(text), re.match(r"(?:\s|#.*|---)*+(.?)", text)
    assert opening
    if opening[1] in ("[", "{"):
        text = _with_whole_characters(text)
    if opening[1] in ("[", "-"):
        flaws: list[Flaw] = []
        try:
            data = parse(text, flaws, is_export=True)
        except UnreadableError as error:
            data, flaws = None, [Flaw((), str(error), error.line)]
        if flaws:
            yield Given(Document(name, text, None, flaws), lines_before, base)
            return
        if data and isinstance(data, list) and all(isinstance(item, dict) for item in data):
            yield from (Given(read_document(name, yaml_write.dump(item)), lines_before, base) for item in data)
            return
    yield Given(read_document(name, text), lines_before, base)


def _with_whole_characters(text: str) -> str:
    """JSON spells an emoji as two escapes, which YAML refuses."""
    escape = r"\\\\|(?i:(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}))"
    return re.sub(escape, lambda found: json.loads(f'"{found[1]}"') if found[1] else found[0], text)


def _stated_id(each: Given) -> str | None:
    stated = each.document.data and each.document.data.get("id")
    return str(stated) if isinstance(stated, str) else None


def _repeated_ids(given: list[Given]) -> Iterator[Problem]:
    seen = set()
    for each in given:
        if (entity_id := _stated_id(each)) in seen:
            yield from each.problems([Flaw(("id",), "is also the id of an earlier document")])
        elif entity_id:
            seen.add(entity_id)


def _as_new_files(workspace: Workspace, batch: list[Given]) -> list[EntityFile | None]:
    """The quick way, for a write of thousands: the file that each document makes, if it is new and plain.

    One step at a time for the whole batch takes a third less than all steps for one document at a time.
    """
    schema = workspace.schema
    typed = [each.as_entity(schema) if _stated_id(each) and "#" not in each.document.text else None for each in batch]
    new = [each if each and not (each.flaws or workspace.entries_of(each.id)) else None for each in typed]
    return [as_new_file(each, schema) if each else None for each in new]


def _store(workspace: Workspace, each: Given, may_replace: bool, only_id: str | None) -> str | None:
    """Returns the entity's id if the document would overwrite it without having been read from it."""
    data, entity_id = each.document.data, _stated_id(each)
    if data is None or entity_id is None or names.id_fault(entity_id) or only_id not in (None, entity_id):
        flaws = propose.new_id_flaws(entity_id) if entity_id is not None else []
        if entity_id and only_id not in (None, entity_id):
            flaws.append(Flaw(("id",), f"must stay {only_id!r}; to change it, rename the entity"))
        if data is not None:
            typed_entity(data, str(data.get("kind")), workspace.schema, flaws)
        workspace.problems += each.problems(flaws)
        return None
    previous = workspace.entity(entity_id)
    entity = each.as_entity(workspace.schema)
    if entity.kind in workspace.schema.broken:
        workspace.schema.require(entity.kind)
    if previous and not (each.base or may_replace):
        if previous.kind != entity.kind and not entity.flaws:
            taken = f"is taken by a {previous.kind}; ids are unique across kinds (replacing it changes its kind)"
            workspace.problems += each.problems([Flaw(("id",), taken)])
            return None
        if not entity.flaws:
            return None if _new_fields(workspace, entity, previous) == previous.data else entity_id
    text = _text_to_write(workspace, each, entity, previous)
    if previous and text.count(secret_scan.MASK) > previous.text.count(secret_scan.MASK):
        workspace.notes.append(f"{entity_id} now holds the words {secret_scan.MASK} in place of the secret")
    if not previous or text.strip() != previous.text.strip():
        workspace.sources[workspace.put_text(entity_id, entity.kind, text, previous)] = each.source
    return None


def _text_to_write(workspace: Workspace, each: Given, entity: EntityFile, previous: EntityFile | None) -> str:
    typed_text = each.text_to_store(previous)
    is_readable = previous is not None and previous.data is not None
    if entity.flaws or (each.base and is_readable) or (not is_readable and yaml_edit.has_comments(typed_text)):
        settled = set(previous.text.split("\n")) if previous else set()
        return yaml_edit.tidied(typed_text, entity.fields, settled)
    fields = _new_fields(workspace, entity, previous)
    if previous and is_readable and previous.flaws:  # a repair: only the comments are worth keeping
        text = with_their_comments(entity_text(fields, workspace.schema), None, previous)
    else:
        text = entity_text(fields, workspace.schema, previous)
    return with_their_comments(text, None, read_document("", typed_text)) if "#" in typed_text else text


def _new_fields(workspace: Workspace, entity: EntityFile, previous: EntityFile | None) -> Fields:
    """Without the defaults that `show` filled in, so that writing back what was read changes nothing."""
    if previous is None:
        return entity.fields
    defaults = {name: field.default for name, field in workspace.schema.record_of(entity.kind).fields.items()}
    defaults["name"] = entity.id
    return {k: v for k, v in entity.fields.items() if k in previous.fields or v != defaults.get(k)}


def _needs_replace(ids: list[str]) -> ConflictError:
    overwriting = f"{counted(len(ids), 'document')} would overwrite an existing entity"
    message = f"nothing was written: {overwriting} ({refusals.first_ten(ids)})"
    return ConflictError(message, Hint("start_from_stored", id=ids[0]), draft=None, conflicts=[], existing=ids)
