"""Maps entities, schemas and settings to their paths in the memory repository, and back."""

import sys

SETTINGS = "gitmem.yaml"
ENTITIES = "entities/"
SCHEMAS = "schema/"


def entity_path(kind: str, entity_id: str, sharded: bool) -> str:
    if not sharded:
        return f"{ENTITIES}{kind}/{entity_id}.yaml"
    import hashlib

    shard = hashlib.sha1(entity_id.encode(errors="replace"), usedforsecurity=False).hexdigest()[:2]
    return f"{ENTITIES}{kind}/{shard}/{entity_id}.yaml"


def schema_path(name: str) -> str:
    """`name` is a kind, or a field set with its leading underscore."""
    return f"{SCHEMAS}{name}.yaml"


def entity_id_at(path: str) -> str | None:
    """The id of the entity that a file holds, or None for any other file."""
    return _stem(path) if path.startswith(ENTITIES) else None


def schema_name_at(path: str) -> str | None:
    """The kind or field set that a file defines, or None for any other file."""
    return _stem(path) if path.startswith(SCHEMAS) and path.count("/") == 1 else None


def is_memory_file(path: str) -> bool:
    return path == SETTINGS or bool(entity_id_at(path) or schema_name_at(path))


def id_or_path(path: str) -> str:
    """What a change to this file is reported as: the entity's id, or else the path."""
    return entity_id_at(path) or path


def _stem(path: str) -> str | None:
    stem, _, suffix = path.rpartition("/")[2].lower().rpartition(".")
    # Hidden files are editors' locks and macOS's resource forks.
    is_yaml = suffix in ("yaml", "yml") and stem and stem[0] != "."
    is_text = path.isascii() or path == path.encode(errors="replace").decode()
    return sys.intern(stem) if is_yaml and is_text else None  # a write keeps each id in several places
