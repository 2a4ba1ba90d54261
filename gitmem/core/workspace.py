"""`Workspace`: a snapshot that an edit changes in memory. The write path turns its changes into one commit."""

from collections.abc import Callable
from typing import NamedTuple

from gitmem.core.context import Context
from gitmem.core.snapshot import Snapshot
from gitmem.model.entity import EntityFile, entity_text
from gitmem.model.values import Fields
from gitmem.problem import Problem
from gitmem.store.objects import Changes, Entry


class Source(NamedTuple):
    """The input that a file came from, so that its problems point at the user's own lines."""

    name: str | None
    text: str | None = None
    lines_before: int = 0


class Workspace(Snapshot):
    def __init__(self, context: Context, parent: Snapshot, commit: str) -> None:
        super().__init__(parent.objects, parent.index)
        self.start_from(parent)
        self.context, self.parent, self.commit = context, parent, commit
        self.changes: Changes = {}
        self.sources: dict[str, Source] = {}
        # Faults that the edit found itself; any of them refuses the write.
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.subject: str | None = None
        self.trailers: dict[str, str] = {}

    def put_entry(self, path: str, entry: Entry | None) -> None:
        self.apply({path: entry})
        self.changes[path] = entry
        if entry == self.parent.entry(path):
            del self.changes[path]

    def put_file(self, path: str, text: str) -> None:
        self.put_entry(path, self.objects.add_blob(text))

    def put_entity(self, fields: Fields, previous: EntityFile | None) -> str:
        """Store `fields`, changing only the necessary lines of `previous`. Returns the file's path."""
        if previous and previous.data == fields and not previous.flaws:
            return previous.path
        text = entity_text(fields, self.schema, previous)
        return self.put_text(str(fields["id"]), str(fields.get("kind")), text, previous)

    def put_text(self, entity_id: str, kind: str, text: str, previous: EntityFile | None) -> str:
        """Store an entity's file where it belongs, in place of `previous`. Returns its path."""
        known_kind = self.schema.kinds.get(kind)
        path = known_kind.path_of(entity_id) if known_kind else f"entities/unknown/{entity_id}.yaml"
        if previous and previous.path != path:
            # Stay put rather than overwrite another file with this id, or guess a place for a kind that is broken.
            if previous.id == entity_id and (self.entry(path) or not known_kind):
                path = previous.path
            else:
                self.put_entry(previous.path, None)
        self.put_file(path, text)
        return path

    def put_read(self, file: EntityFile) -> None:
        """Store a file that has been read already, so that no check reads it again."""
        self.put_file(file.path, file.text)
        entry = self.overlay[file.path]
        assert entry
        self.read_files[file.path, entry] = file

    def delete_entity(self, entity_id: str) -> None:
        for path in self.entries_of(entity_id):
            self.put_entry(path, None)


# One step of a write. It may be run again, on a newer state, if main moves meanwhile.
Edit = Callable[[Workspace], None]
