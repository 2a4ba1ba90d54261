"""`Snapshot`: the memory at any commit, or after some changes. It is the cache of main plus the files that differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter

from gitmem.core import lookup
from gitmem.index import entities, git_files
from gitmem.index.git_files import Parsed
from gitmem.index.view import Index
from gitmem.model import names, paths, projects
from gitmem.model.document import Content, Document, read_document
from gitmem.model.entity import EntityFile, read_entity
from gitmem.model.kinds import Schema, unknown_kind
from gitmem.model.settings import Settings
from gitmem.store.objects import Changes, Entry, Objects

# The files of one entity, by path. More than one is a fault that only plain git can cause.
Files = dict[str, Entry]


class Snapshot:
    def __init__(self, objects: Objects, index: Index, parsed: Parsed | None = None) -> None:
        self.objects, self.index = objects, index
        self.main_tree = objects.commit(index.commit).tree
        self.overlay: Changes = {}
        self._overlay_paths: dict[str, tuple[str, ...]] = {}
        self._schema: Schema | None = None
        self._settings: Settings | None = None
        self.read_files = {} if parsed is None else parsed
        # Near matches that were worked out for a dangling ref's id and wanted kind.
        self.suggested: dict[tuple[str, str | None], list[str]] = {}

    def at(self, commit: str) -> Snapshot:
        snapshot = Snapshot(self.objects, self.index, self.read_files)
        snapshot.apply(self.objects.changes(self.index.commit, commit))
        return snapshot

    def changed(self, changes: Mapping[str, Entry | None]) -> Snapshot:
        snapshot = Snapshot(self.objects, self.index)
        snapshot.start_from(self)
        snapshot.apply(changes)
        return snapshot

    def start_from(self, other: Snapshot) -> None:
        self.overlay, self._overlay_paths = dict(other.overlay), dict(other._overlay_paths)
        self._schema, self._settings, self.read_files = other._schema, other._settings, other.read_files

    def apply(self, changes: Mapping[str, Entry | None]) -> None:
        for path, entry in changes.items():
            if entity_id := paths.entity_id_at(path):
                if path not in self.overlay:
                    self._overlay_paths[entity_id] = (*self._overlay_paths.get(entity_id, ()), path)
            elif paths.schema_name_at(path):
                self._schema = None
            elif path == paths.SETTINGS:
                self._settings = None
            self.overlay[path] = entry

    @property
    def schema(self) -> Schema:
        if self._schema is None:
            self._schema = git_files.load_schema(self.objects, self.schema_entries())
        return self._schema

    def schema_entries(self) -> dict[str, Entry]:
        changed = {path: entry for path, entry in self.overlay.items() if paths.schema_name_at(path)}
        entries = {**git_files.schema_entries(self.objects, self.main_tree), **changed}
        return {path: entry for path, entry in entries.items() if entry}

    def schema_path(self, name: str) -> str | None:
        """Where a kind or field set is defined."""
        return min((path for path in self.schema_entries() if paths.schema_name_at(path) == name), default=None)

    def schema_file(self, name: str) -> Document:
        key = names.folded(name)
        path = self.schema_path(key) or self.schema_path(f"_{key}")
        document = self.document(path) if path else None
        if document is None:
            raise unknown_kind(name, [paths.schema_name_at(path) or "" for path in self.schema_entries()])
        return document

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            self._settings = git_files.load_settings(self.objects, self.entry(paths.SETTINGS))
        return self._settings

    def entry(self, path: str) -> Entry | None:
        if path in self.overlay:
            return self.overlay[path]
        if entity_id := paths.entity_id_at(path):
            return self.entries_of(entity_id).get(path)
        entry = self.objects.entry(self.main_tree, path)
        return None if entry and entry.is_tree else entry

    def content(self, entry: Entry) -> Content:
        return git_files.content_of(self.objects, entry)

    def document(self, path: str) -> Document | None:
        entry = self.entry(path)
        return read_document(path, self.content(entry)) if entry else None

    def parsed(self, path: str, entry: Entry, content: Content | str | None = None) -> EntityFile:
        """Any version of an entity file, read by this snapshot's schema."""
        file = self.read_files.get((path, entry))
        if file is None or file.read_by is not self.schema:
            file = read_entity(path, self.content(entry) if content is None else content, self.schema)
            self.read_files[path, entry] = file
        return file

    def file(self, path: str) -> EntityFile | None:
        entry = self.entry(path)
        return self.parsed(path, entry) if entry else None

    def entity_files(self, any_paths: Iterable[str]) -> list[EntityFile]:
        """Those of the paths that hold an entity."""
        return [file for path in any_paths if paths.entity_id_at(path) and (file := self.file(path))]

    def entries_of(self, entity_id: str) -> Files:
        found: Files = {}
        for row in entities.files_of(self.index, entity_id):
            if row.path not in self.overlay:
                found[row.path] = Entry(row.mode, row.blob)
        for path in self._overlay_paths.get(entity_id, ()):
            if entry := self.overlay[path]:
                found[path] = entry
        return found

    def best_of(self, entries: Mapping[str, Entry]) -> EntityFile | None:
        files = [self.parsed(path, entry) for path, entry in entries.items()]
        return min(files, key=attrgetter("rank", "path"), default=None)

    def entity(self, entity_id: str) -> EntityFile | None:
        return self.best_of(self.entries_of(entity_id))

    def kind_of(self, entity_id: str) -> str | None:
        if entity_id in self._overlay_paths:
            entity = self.entity(entity_id)
            return entity.kind if entity else None
        files = entities.files_of(self.index, entity_id)
        return files[0].kind if files else None

    def overlaid_files(self) -> Iterator[EntityFile]:
        for path, entry in self.overlay.copy().items():
            if entry and paths.entity_id_at(path):
                yield self.parsed(path, entry)

    def files_of_kind(self, kind: str) -> list[EntityFile]:
        rows = entities.paths_of_kind(self.index, kind)
        entries = {path: Entry(mode, blob) for path, mode, blob in rows if path not in self.overlay}
        contents = git_files.contents_of(self.objects, list(entries.values()))
        files = [self.parsed(*item, content) for item, content in zip(entries.items(), contents, strict=True)]
        return files + [file for file in self.overlaid_files() if file.kind == kind]

    def referring_paths(self, targets: set[str], include_weak: bool = False) -> dict[str, list[str]]:
        """For each of `targets`, the files that refer to it."""
        found = {
            target: [p for p in entities.referring_paths(self.index, target, include_weak) if p not in self.overlay]
            for target in sorted(targets)
        }
        for file in self.overlaid_files() if targets else ():
            refs = {ref.target for ref in file.refs(self.schema) if include_weak or not ref.field.weak}
            for target in refs & targets:
                found[target].append(file.path)
        return found

    def ids_named(self, folded_name: str) -> list[str]:
        """The entity with this id, or else those with this name or alias, or else with this short name."""
        if self.entries_of(folded_name):
            return [folded_name]
        ids = {entity_id for path, entity_id in entities.named(self.index, folded_name) if path not in self.overlay}
        for file in self.overlaid_files():
            if folded_name in map(names.folded, (file.name, *file.aliases)):
                ids.add(file.id)
        return sorted(ids or self._ids_named_for_short(folded_name))

    def _ids_named_for_short(self, name: str) -> set[str]:
        on_main = {entity_id for path, entity_id in entities.named_for_short(self.index, name) if self.entry(path)}
        overlaid = self.overlaid_files()
        return on_main | {f.id for f in overlaid if name in projects.short_names(f.id, f.kind, f.fields.get("repo"))}

    def find(self, name: str) -> EntityFile:
        """The entity with this id, name or alias; or, by its path, one particular file."""
        if paths.entity_id_at(name) and (file := self.file(name)):
            return file
        entity_id = lookup.single(name, self.ids_named(lookup.key_of(name)))
        entity = self.entity(entity_id) if entity_id else None
        if entity is None:
            raise lookup.miss(self.index, name, self._overlay_paths, lambda near: bool(self.entries_of(near)))
        return entity


def readable(entity: EntityFile) -> EntityFile:
    """`entity`, or an error if its file cannot be parsed."""
    if entity.data is None:
        raise lookup.unreadable(entity.id, entity.path, entity.problems())
    return entity
