"""`Memory`, the Python API. The command line is a thin door onto it.

Each method imports what it needs, so that a read never pays for the write path's libraries.
"""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from gitmem.core.config import Config, absolute, current_folder
from gitmem.core.context import Context, Progress, find_repository, storage_errors
from gitmem.errors import UsageError

if TYPE_CHECKING:
    from gitmem.core.blame import BlameLine
    from gitmem.core.doctor import Finding
    from gitmem.core.draft_diff import Diff
    from gitmem.core.drafts import DraftSummary
    from gitmem.core.log import LogEntry
    from gitmem.core.reading import Listed, Shown
    from gitmem.core.setup import Initialized
    from gitmem.core.status import Status
    from gitmem.core.workspace import Edit
    from gitmem.core.write_path import WriteResult
    from gitmem.model.field_edits import Assignments
    from gitmem.problem import Problem


class WriteOptions(TypedDict, total=False):
    """Keyword arguments that every writing method takes.

    draft: create this draft, or add a commit to it.
    merge: merge now. The `propose` methods default to False; the others to True, unless `draft` is given.
    message: the commit's subject, instead of a generated one.
    force: add to a draft that another session started.
    allow_secret: accept what the secret scan found, and record its hash in gitmem.yaml.
    """

    draft: str | None
    merge: bool | None
    message: str | None
    force: bool
    allow_secret: bool


class Memory:
    """A memory repository. It holds nothing open, and threads and processes may share it.

    Without `path` it is GITMEM_REPO, else the configured one, else the default. `agent`, `session` and
    `host` go into commits, and default to what the environment says. `progress` is told a step's name,
    the count done and the total during large writes. Every refusal is a `GitmemError`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        session: str | None = None,
        host: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        with storage_errors():
            self._config = Config()
        self.path = self._config.repo(path)
        self._is_chosen = bool(path or os.environ.get("GITMEM_REPO"))
        self._caller, self._progress = (agent, session, host), progress

    def __repr__(self) -> str:
        return f"Memory({self.path!r})"

    def init(self, *, adopt_as_default: bool = False) -> Initialized:
        """Create the repository, unless it exists. `adopt_as_default` saves its path if it is the user's first."""
        from gitmem.core import setup

        with storage_errors():
            return setup.initialize(absolute(self.path), self._caller, adopt_as_default)

    # Reading

    def show(self, name: str, *, at: str | None = None) -> Shown:
        """An entity by id, name or alias, in any letter case; with `at`, as of a commit or date."""
        return self.show_many([name], at=at)[0]

    def show_many(self, names: Sequence[str], *, at: str | None = None) -> builtins.list[Shown]:
        """Several entities, all from the same commit."""
        from gitmem.core import reading

        with self._open() as context:
            if at is None:
                return reading.show(context, names)
            from gitmem.core import past

            return past.show_at(context, names, at)

    def show_yaml(self, *names: str, at: str | None = None) -> str:
        """Entities as stored, each under a comment that `propose_yaml` takes as the base of an edit."""
        from gitmem.core import reading

        with self._open() as context:
            if at is None:
                return "---\n".join(reading.yaml_texts(context, names))
            from gitmem.core import past

            return "---\n".join(past.yaml_texts_at(context, names, at))

    def list(
        self, kind: str | None = None, *, all: bool = False, limit: int = 100, offset: int = 0
    ) -> builtins.list[Listed]:
        """Entities by kind and id, memories last. `all` includes closed memories; `limit=0` is no limit."""
        from gitmem.core import reading

        with self._open() as context:
            return reading.listing(context, kind, all, limit, offset)

    def status(self) -> Status:
        """Counts, open drafts, uncommitted hand edits, and the problems on main."""
        from gitmem.core import status

        with self._open() as context:
            return status.status(context)

    # Proposing

    def propose(
        self,
        name: str,
        *,
        kind: str | None = None,
        set: Assignments | None = None,
        add: Assignments | None = None,
        remove: Assignments | None = None,
        unset: Sequence[str] = (),
        delete: bool = False,
        base: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Change, create (this needs `kind`) or delete one entity.

        `set`, `add` and `remove` map fields to values, or are lists of such pairs; `add` and `remove`
        take one item or a list. With `base`, the commit that was read, later edits by others
        conflict instead of being overwritten.
        """
        from gitmem.core import proposals
        from gitmem.model.field_edits import FieldEdits, pairs

        edits = FieldEdits(pairs(set), pairs(add, True), pairs(remove, True), _several(unset))
        if bool(edits or (kind and not delete)) == delete:
            raise UsageError("either change fields, or delete the entity", "gitmem propose --help")
        edit = proposals.deletion(name, kind) if delete else proposals.field_edit(name, kind, edits)
        return self._write(name, lambda context: [edit], options, proposing=True, base=base)

    def propose_yaml(
        self,
        text: str | bytes,
        *,
        replace: bool = False,
        base: str | None = None,
        source: str = "input",
        only: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Store whole entities from YAML documents. Problems are reported under the name `source`.

        An existing entity needs `base`, the comment from `show_yaml`, or `replace`. With `only`, a
        document with any other id is refused.
        """
        from gitmem.core import documents

        with self._open() as context:
            given = documents.read_input(context, text, source)
        start = base or documents.common_base(given)
        edit = documents.documents_edit(given, start, replace or bool(base), only)
        return self._write(documents.topic_of(given), lambda context: [edit], options, proposing=True, base=start)

    def propose_entities(
        self,
        entities: Sequence[Mapping[str, Any]],
        *,
        replace: bool = False,
        base: str | None = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Like `propose_yaml`, for entities given as mappings."""
        from gitmem.core import documents

        return self.propose_yaml(documents.as_stream(entities), replace=replace, base=base, **options)

    def propose_worktree(self, name: str | None = None, **options: Unpack[WriteOptions]) -> WriteResult:
        """Adopt uncommitted hand edits: all of them, or those to one entity or path."""
        from gitmem.core import hand_edits

        return self._write("hand-edits", lambda context: hand_edits.adoption(context, name), options, proposing=True)

    def editable(self, name: str, *, kind: str | None = None, draft: str | None = None) -> tuple[str, str]:
        """An entity's id, and its text with guides, to be edited and given to `propose_yaml`."""
        from gitmem.core import documents

        with self._open() as context:
            return context.on_main(lambda main: documents.editable_text(context, main, name, kind, draft))

    # Drafts

    def drafts(self, *, discarded: bool = False) -> builtins.list[DraftSummary]:
        """The open drafts, or those discarded in the last 30 days."""
        from gitmem.core import drafts

        with self._open() as context:
            return drafts.summaries(context, _main(context), discarded)

    def diff(self, draft: str | None = None) -> Diff:
        """What `merge` would change, and whatever it would refuse. Without a name: this session's only draft."""
        from gitmem.core import draft_diff

        with self._open() as context:
            return draft_diff.diff(context, draft)

    def merge(
        self, draft: str | None = None, *, prefer: str | None = None, ff_only: bool = False, message: str | None = None
    ) -> WriteResult:
        """Bring a draft onto main. `prefer` ("draft" or "main") settles conflicts; `ff_only` refuses if main moved.

        `message` replaces the subject of the draft's last commit.
        """
        from gitmem.core import write_path

        with self._open() as context:
            return write_path.merge_draft(context, draft, prefer, ff_only, message)

    def discard(self, draft: str, *, undo: bool = False) -> DraftSummary:
        """Drop a draft. For 30 days, `undo` brings it back."""
        from gitmem.core import drafts

        with self._open() as context:
            return (drafts.undiscard if undo else drafts.discard)(context, draft, _main(context))

    # History

    def log(
        self,
        name: str | None = None,
        *,
        session: str | None = None,
        agent: str | None = None,
        since: str | None = None,
        limit: int = 0,
        patch: bool = False,
    ) -> builtins.list[LogEntry]:
        """Commits, newest first. `patch` adds their changes by field; `limit=0` is no limit."""
        from gitmem.core import log

        with self._open() as context:
            entries = log.entries(context, name, session, agent, since, limit)
            if patch:
                from gitmem.core import blame

                return blame.with_changes(context, entries, name)
            return entries

    def blame(self, name: str) -> builtins.list[BlameLine]:
        """For each scalar and list item of an entity, the commit that introduced it."""
        from gitmem.core import blame

        with self._open() as context:
            return blame.blame(context, name)

    def revert(
        self, *commits: str, session: str | None = None, prefer: str | None = None, **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Take back commits, or all of a session's, by field. Where a value was edited later, `prefer`
        "main" keeps it and "draft" overwrites it; otherwise that is a conflict.
        """
        from gitmem.core import undo

        return self._write("revert", lambda c: [undo.revert_edit(c, commits, session, prefer)], options, history=True)

    def restore(
        self, name: str, source: str, *, fields: Sequence[str] = (), **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Bring an entity, or only some `fields`, back to how it was at a commit or date."""
        from gitmem.core import undo

        return self._write(
            name, lambda c: [undo.restore_edit(c, name, source, _several(fields))], options, history=True
        )

    def rename(
        self, old: str, new: str, *, join: bool = False, prefer: str | None = None, **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Change an id and every ref to it. `join` folds `old` into the existing `new`; `prefer` is "old" or "new"."""
        from gitmem.core import renaming

        return self._write(old, lambda context: [renaming.rename_edit(old, new, join, prefer)], options)

    # Kinds

    def schema(self, kind: str | None = None) -> builtins.list[dict[str, Any]]:
        """All usable kinds, or the one named, with their fields, rules and guides."""
        from gitmem.core import kind_views

        with self._open() as context:
            return context.on_main(lambda main: kind_views.described(main, kind))

    def schema_yaml(self, kind: str) -> str:
        """The file of a kind or field set, to be edited and given to `propose_schema`."""
        from gitmem.core import kind_views

        with self._open() as context:
            return context.on_main(lambda main: kind_views.stored_text(main, kind))

    def template(self, kind: str) -> str:
        """A blank entity with guides; for a name that is no kind yet, a schema file to start from."""
        from gitmem.core import kind_views

        with self._open() as context:
            return context.on_main(lambda main: kind_views.template_for(main, kind))

    def json_schema(self, kind: str | None = None) -> dict[str, Any]:
        """JSON Schema for the files of all kinds, or of one."""
        from gitmem.core import kind_views

        with self._open() as context:
            return context.on_main(lambda main: kind_views.as_json_schema(main, kind))

    def propose_schema(
        self, text: str | bytes, *, base: str | None = None, source: str = "input", **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Add or change kinds and field sets, one for each YAML document."""
        from gitmem.core import documents, schema_edits

        with self._open() as context:
            given = documents.read_input(context, text, source)
        edits, start = [schema_edits.schema_edit(given)], base or documents.common_base(given)
        return self._write("schema", lambda context: edits, options, proposing=True, base=start)

    def propose_kind_removal(self, kind: str, **options: Unpack[WriteOptions]) -> WriteResult:
        """Remove a kind or field set that nothing uses."""
        from gitmem.core import schema_edits

        return self._write(kind, lambda context: [schema_edits.removal(kind)], options, proposing=True)

    def migrate(
        self,
        kind: str,
        *,
        rename: Mapping[str, str] | None = None,
        drop: Sequence[str] = (),
        default: Mapping[str, Any] | None = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Rename or drop fields, or fill in defaults, in a kind (or field set) and its entities at once."""
        from gitmem.core import schema_edits

        edit = schema_edits.migration(kind, rename or {}, _several(drop), default or {})
        return self._write(kind, lambda context: [edit], options)

    def upgrade(self, **options: Unpack[WriteOptions]) -> WriteResult:
        """Bring the built-in kinds and the git hook up to the installed version, keeping the user's changes."""
        from gitmem.core import upgrade

        with self._open() as context:
            upgrade.refresh_hook(context)
        return self._write("upgrade", lambda context: [upgrade.upgrade_edit], options)

    # Checking

    def validate(self, *, rev: str | None = None, staged: bool = False, here: bool = False) -> builtins.list[Problem]:
        """Every problem in the checked-out files, or in the commit `rev`; or those that `staged` changes add.

        With `here`, and no repository chosen by path or GITMEM_REPO, a memory around the current folder is taken.
        """
        from gitmem.core import audit

        around = audit.memory_around(current_folder()) if here and (staged or not self._is_chosen) else None
        with storage_errors(), closing(Context(around or find_repository(self.path), self._config)) as context:
            return audit.validate_staged(context) if staged else audit.validate(context, rev)

    def doctor(self, *, fix: bool = False) -> builtins.list[Finding]:
        """Check each invariant and the environment; with `fix`, apply the repairs that are safe."""
        from gitmem.core import doctor

        with self._open() as context:
            return doctor.examine(context, fix)

    @contextmanager
    def _open(self) -> Iterator[Context]:
        with (
            storage_errors(),
            closing(Context(find_repository(self.path), self._config, self._caller, self._progress)) as context,
        ):
            context.recover()
            yield context

    def _write(
        self,
        topic: str,
        edits: Callable[[Context], Sequence[Edit]],
        options: WriteOptions,
        proposing: bool = False,
        base: str | None = None,
        history: bool = False,
    ) -> WriteResult:
        from gitmem.core.staging import Request
        from gitmem.core.write_path import write

        given: dict[str, Any] = dict(options)
        if given.get("merge") is None:
            given["merge"] = not proposing and given.get("draft") is None
        with self._open() as context:
            return write(context, edits(context), Request(topic, base=base, needs_history=history, **given))


def _main(context: Context) -> str:
    return context.consult(lambda index: index.commit)


def _several(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
