"""Finds the problems that a write would add. It reads only what changed, and ignores what was wrong before."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property

from gitmem.core import lookup
from gitmem.core.snapshot import Snapshot
from gitmem.core.workspace import Source
from gitmem.index import entities
from gitmem.model import names, paths
from gitmem.model.document import Document
from gitmem.model.entity import EntityFile
from gitmem.model.flaw_lines import problems_in
from gitmem.model.secret_check import secrets_in, was_acceptable
from gitmem.model.values import Flaw
from gitmem.problem import Problem

_REFERRERS_LISTED = 100


class Validation:
    """Compares `after` with `before`, which differ at the `changed` paths.

    `is_committed` says that the changes come from commits, which an earlier release may have made.
    """

    def __init__(
        self,
        before: Snapshot,
        after: Snapshot,
        changed: Iterable[str],
        sources: Mapping[str, Source] | None = None,
        *,
        is_committed: bool = False,
    ) -> None:
        self._is_committed = is_committed
        self._before, self._after, self._sources = before, after, sources or {}
        self._paths = list(changed)
        self._ids: set[str] = set()
        self._files: list[EntityFile] = []
        self._other_paths: list[str] = []
        for path in self._paths:
            if entity_id := paths.entity_id_at(path):
                self._ids.add(entity_id)
                if file := after.file(path):
                    self._files.append(file)
            else:
                self._other_paths.append(path)
        self._kind_before, self._kind_after = cache(before.kind_of), cache(after.kind_of)

    def problems(self, secrets: bool = True) -> list[Problem]:
        """All but the lookalikes, which only some writes refuse."""
        return (self.secret_problems() if secrets else []) + self.malformed() + self.broken_links()

    def secret_problems(self) -> list[Problem]:
        return [problem for found in self.secrets().values() for problem in found]

    def secrets(self) -> dict[str, list[Problem]]:
        """By fingerprint. Even old ones count, since the write would copy them, unless 0.1.0 accepted them."""
        allowed = self._after.settings.allowed_secrets
        others = map(self._after.document, self._other_paths)
        found: dict[str, list[Problem]] = {}
        for document in (*self._files, *filter(None, others)):
            secrets = secrets_in(document, allowed)
            if not secrets or (self._is_committed and was_acceptable(document, allowed)):
                continue
            inherited = self._accepted_in(document.path) | self._accepted_in_removed_files
            for fingerprint, flaw in secrets.items():
                if fingerprint not in inherited:
                    found.setdefault(fingerprint, []).extend(self._located(document, [flaw]))
        return found

    def _accepted_in(self, path: str) -> set[str]:
        """The secrets that the file held before, if release 0.1.0 let them in."""
        earlier, allowed = self._before.document(path), self._after.settings.allowed_secrets
        return set(secrets_in(earlier, allowed)) if earlier and was_acceptable(earlier, allowed) else set()

    @cached_property
    def _accepted_in_removed_files(self) -> set[str]:
        """A rename or a join carries them to another path."""
        removed = (path for path in self._paths if self._after.entry(path) is None)
        return {fingerprint for path in removed for fingerprint in self._accepted_in(path)}

    def malformed(self) -> list[Problem]:
        """Faults inside the changed files, which no later commit to other files could fix."""
        before, after = self._before, self._after
        problems = []
        if paths.SETTINGS in self._paths:
            problems += _new_problems(before.settings.problems, after.settings.problems)
        problems += map(self._in_source, _new_problems(before.schema.problems, after.schema.problems))
        for file in self._files:
            earlier = self._earlier_file(file) if file.flaws else None
            flaws = _new_flaws(earlier.flaws, file.flaws) if earlier else file.flaws
            if file.kind in after.schema.broken and file.kind in before.schema.broken:
                flaws = [Flaw(("kind",), f"has a faulty schema; repair {after.schema_path(file.kind)} first")]
            twins = after.entries_of(file.id)
            if len(twins) > 1 and len(twins) > len(before.entries_of(file.id)):
                flaws = [*flaws, duplicate_flaw(file.id, min(set(twins) - {file.path}))]
            problems += self._located(file, flaws)
        return problems

    def lookalikes(self) -> dict[Problem, str]:
        """New entities of registry kinds that are only another spelling of an existing one, each with that one's id."""
        after = self._after
        registry_kinds = {name for name, kind in after.schema.kinds.items() if kind.is_registry}
        new = [file for file in self._files if file.kind in registry_kinds and not self._before.entries_of(file.id)]
        new_ids = {file.id for file in new}
        spellings: dict[str, str] = {}
        for file in after.overlaid_files() if new else ():
            if file.kind in registry_kinds and file.id not in new_ids:
                spellings |= {names.spelling(name): file.id for name in (file.id, file.name)}
        problems: dict[Problem, str] = {}
        for file in new:
            for field, name in {"name": file.name, "id": file.id}.items():
                if field == "name" and name == file.id:
                    continue
                spelling = names.spelling(name)
                rows = entities.spelled(after.index, spelling)
                twin = min((other for path, other in rows if path not in after.overlay), default=None)
                twin = twin or spellings.setdefault(spelling, file.id)
                if spelling and twin != file.id:
                    message = f"is another spelling of the {self._kind_after(twin)} {twin!r}; edit that one instead"
                    problems |= dict.fromkeys(self._located(file, [Flaw((field,), message)]), twin)
        return problems

    def shadowed_names(self) -> list[str]:
        """Warnings for each new id that was another entity's name or alias, and now wins the look-up."""
        return [
            f"{file.id!r} was a name of {other}, and now finds this entity instead"
            for file in self._files
            for path, other in entities.named(self._after.index, file.id)
            if path not in self._after.overlay and not self._before.entries_of(file.id)
        ]

    def broken_links(self) -> list[Problem]:
        """Faults between files, which a later commit of the same draft may still fix."""
        problems = []
        for file in self._files:
            if flaws := ref_flaws(self._after, file, self._kind_after):
                earlier = self._earlier_file(file)
                known = ref_flaws(self._before, earlier, self._kind_before) if earlier else []
                problems += self._located(file, _new_flaws(known, flaws))
        return problems + self._orphaned_referrers() + self._broken_by_schema()

    def _orphaned_referrers(self) -> list[Problem]:
        kinds = ((entity_id, self._before.kind_of(entity_id)) for entity_id in self._ids)
        gone = {entity_id for entity_id, kind in kinds if kind is not None and kind != self._after.kind_of(entity_id)}
        problems, changed = [], set(self._paths)
        for target, referrers in self._after.referring_paths(gone).items():
            untouched = [path for path in referrers if path not in changed]
            found = []
            for path in untouched:
                file = self._after.file(path)
                assert file
                found += self._located(file, ref_flaws(self._after, file, self._kind_after, only=target))
                if len(found) >= _REFERRERS_LISTED:
                    message = f"is one of {len(untouched):,} files that refer to {target!r}; not all are listed"
                    found.append(Problem(path, None, None, message))
                    break
            problems += found
        return problems

    def _broken_by_schema(self) -> list[Problem]:
        before, after = self._before, self._after
        if before.schema is after.schema:
            return []
        problems = []
        kinds = before.schema.kinds.keys() | after.schema.kinds.keys() | before.schema.broken
        for kind in sorted(k for k in kinds if before.schema.kinds.get(k) != after.schema.kinds.get(k)):
            # Repairing a broken kind only brings to light what was wrong already.
            is_repair = kind in before.schema.broken and kind in after.schema.kinds
            for file in () if is_repair else after.files_of_kind(kind):
                flaws = [] if file.id in self._ids else file.flaws + ref_flaws(after, file, self._kind_after)
                if flaws and kind not in after.schema.kinds and kind not in after.schema.broken:
                    problems += self._located(file, [Flaw(("kind",), f"still uses the kind {kind!r}")])
                elif flaws and (earlier := before.file(file.path)):
                    known = earlier.flaws + ref_flaws(before, earlier, self._kind_before)
                    problems += self._located(file, _new_flaws(known, flaws, by_place_alone=True))
        return problems

    def _earlier_file(self, file: EntityFile) -> EntityFile | None:
        return self._before.file(file.path) or self._before.entity(file.id)

    def _in_source(self, problem: Problem) -> Problem:
        source, document = self._sources.get(problem.path), self._after.document(problem.path)
        if not (source and source.name and source.text and document):
            return problem
        line = _same_line(document.text, problem.line, source.text)
        return Problem(source.name, line and line + source.lines_before, problem.field, problem.message)

    def _located(self, document: Document, flaws: list[Flaw]) -> list[Problem]:
        if not flaws:
            return []
        own_text = None if document.data is None else document.text
        source = self._sources.get(document.path, Source(None, own_text))
        if source.text and source.text != document.text:
            flaws = [flaw._replace(line=_same_line(document.text, flaw.line, source.text)) for flaw in flaws]
        return problems_in(source.name or document.path, source.text, flaws, source.lines_before)


def ref_flaws(
    snapshot: Snapshot, file: EntityFile, kind_of: Callable[[str], str | None], only: str | None = None
) -> list[Flaw]:
    flaws = []
    for place, target, field in file.refs(snapshot.schema):
        if field.weak or only not in (None, target):
            continue
        kind = kind_of(target)
        if kind is None and entities.files_of(snapshot.index, target):
            flaws.append(Flaw(place, f"refers to {target!r}, which would no longer exist"))
        elif kind is None:  # the code stays the same while the suggestions change
            near = names.did_you_mean(_suggestions(snapshot, target, field.target))
            flaws.append(Flaw(place, f"refers to {target!r}, which does not exist{near}", code=f"missing {target}"))
        elif field.target not in (None, kind):
            flaws.append(Flaw(place, f"must refer to a {field.target}, but {target!r} is a {kind}"))
    return flaws


def duplicate_flaw(entity_id: str, other_path: str) -> Flaw:
    return Flaw(("id",), f"{entity_id!r} is also the id of {other_path}; ids are unique across kinds")


def _suggestions(snapshot: Snapshot, target: str, kind: str | None) -> list[str]:
    # Each search takes milliseconds, which a file with thousands of dangling refs must not multiply.
    searched = snapshot.suggested
    if (target, kind) not in searched and len(searched) < 20:
        near = lookup.suggestions(snapshot.index, target)
        searched[target, kind] = [i for i in near if (found := snapshot.kind_of(i)) and kind in (None, found)]
    return searched.get((target, kind), [])


def _same_line(text: str, line: int | None, other_text: str) -> int | None:
    """The number that a line of `text` has in `other_text`."""
    if line is None:
        return None
    wanted = text.split("\n")[line - 1]
    earlier_twins = text.split("\n")[: line - 1].count(wanted)
    numbers = [number for number, other in enumerate(other_text.split("\n"), 1) if other == wanted]
    return numbers[earlier_twins] if earlier_twins < len(numbers) else None


def _new_flaws(known: list[Flaw], flaws: list[Flaw], by_place_alone: bool = False) -> list[Flaw]:
    """The flaws beyond the known ones. An item that merely moved in its list is not new."""

    def identity(flaw: Flaw) -> tuple[str, ...]:
        keys = [step for step in flaw.place if isinstance(step, str)]
        return (*keys, "" if by_place_alone else flaw.code or flaw.message)

    forgiven = Counter(map(identity, known))
    new = []
    for flaw in flaws:
        forgiven[identity(flaw)] -= 1
        if forgiven[identity(flaw)] < 0:
            new.append(flaw)
    return new


def _new_problems(known: list[Problem], problems: list[Problem]) -> list[Problem]:
    forgiven = {(problem.path, problem.field, problem.message) for problem in known}
    return [problem for problem in problems if (problem.path, problem.field, problem.message) not in forgiven]
