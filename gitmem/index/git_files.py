"""Reads the schema, the settings and file contents out of git objects, for the cache and for snapshots."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import lru_cache

from gitmem.errors import NotFoundError
from gitmem.hints import Hint
from gitmem.model import paths
from gitmem.model.document import Content, not_a_file
from gitmem.model.entity import EntityFile
from gitmem.model.kinds import Schema
from gitmem.model.schema_reader import read_schema
from gitmem.model.settings import Settings, read_settings
from gitmem.store.objects import Entry, Objects
from gitmem.store.repository import Repository
from gitmem.text import UnreadableError

# Entity files that have been read, by their path and blob.
Parsed = dict[tuple[str, Entry], EntityFile]

_schemas: dict[frozenset[tuple[str, Entry]], Schema] = {}
_settings_in = lru_cache(maxsize=4)(read_settings)


def content_of(objects: Objects, entry: Entry) -> Content:
    return _or_lost(objects.blob(entry.id)) if entry.is_file else not_a_file()


def contents_of(objects: Objects, entries: list[Entry]) -> Iterator[Content]:
    """A lost object makes its own file unreadable, and no other."""
    blobs = objects.blobs([entry.id for entry in entries if entry.is_file])
    for entry in entries:
        yield _or_lost(next(blobs)) if entry.is_file else not_a_file()


def _or_lost(content: bytes | None) -> Content:
    return UnreadableError("has lost its git object; run: gitmem doctor --fix") if content is None else content


def schema_entries(objects: Objects, tree: str) -> dict[str, Entry]:
    folder = objects.entry(tree, paths.SCHEMAS.rstrip("/"))
    inside = objects.tree(folder.id if folder and folder.is_tree else None)
    entries = {paths.SCHEMAS + name: entry for name, entry in inside.items()}
    return {path: entry for path, entry in entries.items() if paths.schema_name_at(path) and not entry.is_tree}


def load_schema(objects: Objects, entries: Mapping[str, Entry]) -> Schema:
    key = frozenset(entries.items())
    schema = _schemas.get(key)
    if schema is None:
        if len(_schemas) > 16:
            _schemas.clear()
        schema = _schemas[key] = read_schema({path: content_of(objects, e) for path, e in entries.items()})
    return schema


def load_settings(objects: Objects, entry: Entry | None) -> Settings:
    return _settings_in(content_of(objects, entry) if entry else None)


def settings_at(objects: Objects, commit: str) -> Settings:
    return load_settings(objects, objects.entry(objects.commit(commit).tree, paths.SETTINGS))


def is_memory(objects: Objects, tree: str) -> bool:
    """Either file will do, so that losing one of them by hand blocks nothing."""
    return any(objects.entry(tree, path) for path in (paths.SETTINGS, paths.schema_path("_common")))


def is_blank(objects: Objects, tree: str) -> bool:
    """Whether it has no more than a hosting service offers to put into a new repository."""
    offered = ("readme", "license", "licence", "copying", "unlicense", ".gitignore", ".gitattributes")
    return all("/" not in path and path.lower().startswith(offered) for path, _ in objects.files(tree))


def require_memory_at(repository: Repository, commit: str) -> None:
    with closing(Objects(repository)) as objects:
        require_memory(objects, objects.commit(commit).tree)


def require_memory(objects: Objects, tree: str) -> None:
    if not is_memory(objects, tree):
        message = f"{objects.repository.location} is a git repository, but not a memory: it has no gitmem.yaml"
        raise NotFoundError(message, Hint("point_at_memory"))
