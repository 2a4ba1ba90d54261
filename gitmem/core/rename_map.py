"""Maps old ids and field names to their current ones, so that history survives `rename`."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from gitmem.core.snapshot import Files, Snapshot
from gitmem.index import history
from gitmem.index.view import Index
from gitmem.model import commit_message
from gitmem.model.entity import EntityFile, entity_text, with_refs_mapped
from gitmem.model.kinds import Schema
from gitmem.store import git
from gitmem.store.objects import Objects


@dataclass
class Renames:
    """Old names to present ones: entity ids, and fields as `kind/field`."""

    names: dict[str, str] = field(default_factory=dict)

    @classmethod
    def since(cls, index: Index, commit: str, undone: Container[str] = (), unjoined: str | None = None) -> Renames:
        """From the history tables. The entity `unjoined` stays itself where it was joined into another."""
        renames, start = cls(), history.generation(index, commit) or 0
        for old, new, generation, renaming_commit, is_join in history.renames(index):
            stays = is_join and unjoined is not None and old == renames.now(unjoined)
            if generation > start and renaming_commit not in undone and not stays:
                renames.add(old, new)
        return renames

    @classmethod
    def between(cls, objects: Objects, bases: Sequence[str], tip: str) -> Renames:
        """From git, for the write path, which must not wait for the history tables to be built."""
        options = ("--topo-order", "--reverse", "--fixed-strings", f"--grep={commit_message.RENAMED}: ")
        renames = cls()
        for commit in git.run(objects.repository, "rev-list", *options, tip, "--not", *bases, "--").decode().split():
            for old, new in commit_message.renamed(commit_message.split(objects.commit(commit).message)[1]):
                renames.add(old, new)
        return renames

    def add(self, old: str, new: str) -> None:
        self.names = {old: new} | {first: new if last == old else last for first, last in self.names.items()}

    def now(self, name: str) -> str:
        return self.names.get(name, name)

    def applied(self, snapshot: Snapshot, files: Files) -> Files:
        """An old version of an entity, with today's ids and field names."""
        entity = snapshot.best_of(files) if self.names else None
        if entity is None or entity.data is None:
            return files
        mapped = with_refs_mapped(entity, snapshot.schema, self.names)
        fields = {self.now(f"{entity.kind}/{name}").partition("/")[2]: value for name, value in mapped.items()}
        fields["id"] = self.now(entity.id)
        kind = snapshot.schema.kinds.get(entity.kind)
        if fields == entity.data or kind is None:
            return files
        text = entity_text(fields, snapshot.schema, entity)
        return {kind.path_of(fields["id"]): snapshot.objects.add_blob(text)}


def names_in(entity: EntityFile, schema: Schema) -> set[str]:
    """The names in an entity that a rename could change."""
    return {entity.id, *(ref.target for ref in entity.refs(schema)), *(f"{entity.kind}/{n}" for n in entity.fields)}
