"""Carries out every write: edit, scan for secrets, commit on a draft, catch up with main, validate, fast-forward.

It is planned without the lock. Under the lock the plan is carried out, or made again if main or the draft has moved.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gitmem.core import drafts
from gitmem.core.changes import changed_ids
from gitmem.core.context import REBASE_GUARD, Context
from gitmem.core.snapshot import Snapshot
from gitmem.core.workspace import Edit
from gitmem.core.write import built_in_kinds, catch_up, refusals, staging, team_writes
from gitmem.core.write.catch_up import Verdict
from gitmem.core.write.staging import Request, Staged
from gitmem.errors import BusyError, GitmemError, StorageError, UsageError
from gitmem.hints import Hint
from gitmem.index import cache
from gitmem.index.git_files import Parsed
from gitmem.store import git_lock, landing, refs
from gitmem.store.repository import MAIN
from gitmem.store.teams import FOR_REVIEW

# Past this many files, running the edits again would hold the lock too long; the commits are replayed.
_RESTAGE_LIMIT = 200
RACES_WITH_GIT = 50


@dataclass(frozen=True)
class WriteResult:
    """`commit` is main's new commit if `merged`, else the draft's. `changed` is empty when nothing was to do.

    `store` is personal or team.
    """

    draft: str | None
    commit: str
    merged: bool
    changed: list[str]
    warnings: list[str] = field(default_factory=list)
    store: str = field(default="personal", kw_only=True)

    @property
    def is_under_review(self) -> bool:
        """Whether it waits for a team's pull request."""
        return self.store == "team" and not self.merged and (self.draft or "").startswith(FOR_REVIEW)


@dataclass
class _Plan:
    main: str
    staged: Staged
    verdict: Verdict
    parsed: Parsed
    landed: str | None = None


def write(context: Context, edits: Sequence[Edit], request: Request) -> WriteResult:
    """Commit `edits` to a draft, and merge it if the request says so."""

    if context.team:
        context.require_leave_to_write()
        edits = list(map(team_writes.within_scope, edits))
    is_for_review = request.merge and team_writes.is_under_review(context)
    if is_for_review:
        request = team_writes.for_review(context, edits, request)

    def carried_out(*edits: Edit) -> WriteResult:
        return _carry_out(context, request, lambda main: staging.stage(context, main, edits, request))

    try:
        return carried_out(*edits)
    except built_in_kinds.OutdatedKindError:
        if not is_for_review:
            upgrade_kinds(context)
    # An edit of an older commit needs the new fields there too.
    return carried_out(built_in_kinds.upgrade, *edits) if request.base or is_for_review else carried_out(*edits)


def upgrade_kinds(context: Context) -> None:
    """In a commit of no session: undoing a session must not take away fields that others have used since."""
    author, witness = context.author, context.witness
    context.author, context.witness = replace(author, session=None), None
    try:
        write(context, [built_in_kinds.upgrade], Request("upgrade", merge=True))
    finally:
        context.author, context.witness = author, witness


def merge_draft(
    context: Context, name: str | None, prefer: str | None, ff_only: bool, message: str | None
) -> WriteResult:
    if prefer not in (None, "draft", "main"):
        raise UsageError(f"prefer must be 'draft' or 'main', not {prefer!r}", Hint("help", command="merge"))
    request = Request(name or "a draft", merge=True, prefer=prefer, ff_only=ff_only)

    def stage(main: Snapshot) -> Staged:
        draft = drafts.choose(context, name, main.index.commit)
        if draft.name.startswith(FOR_REVIEW) and team_writes.is_under_review(context):
            raise UsageError(
                f"{draft.name} waits for its pull request", "merge that on the remote; a sync then brings it in"
            )
        return Staged(staging.reworded(context, main, draft, message) if message else draft, [], [])

    return _carry_out(context, request, stage)


def _carry_out(context: Context, request: Request, stage: Callable[[Snapshot], Staged]) -> WriteResult:
    def planned(earlier: Staged | None = None) -> _Plan:
        def on(main: Snapshot) -> _Plan:
            staged = earlier or stage(main)
            verdict = catch_up.judge(context, main, staged.draft, request.prefer)
            if context.witness:
                context.witness.require_draft_seen(staged.draft.name, staged.draft.stored)
                context.witness.before_write(main, verdict.changes, staged.notes + verdict.notes)
            return _Plan(main.index.commit, staged, verdict, main.read_files)

        return context.on_main(on, request.depth, writing=True)

    context.require_leave_to_write()
    plan = planned()
    if not _has_work(plan, request):
        return _result(plan, request)

    def attempt(is_last: bool) -> Callable[[], GitmemError] | None:
        nonlocal plan
        with context.write_lock(f"writing {request.topic}"):
            for races_left in range(RACES_WITH_GIT, -1, -1):
                draft = plan.staged.draft
                if context.repository.ref(draft.ref) != draft.stored:
                    plan = planned()
                elif context.repository.ref(MAIN) != plan.main:  # for a draft too: a purge may have removed its base
                    plan = planned(plan.staged if len(plan.staged.changed_paths) > _RESTAGE_LIMIT else None)
                try:
                    return _execute(context, plan, request, is_last) if _has_work(plan, request) else None
                except refs.RefMovedError:
                    if not races_left:
                        _keep_draft(context, plan, request)
                        raise
        return None

    refusal = git_lock.waiting_between(context.timeout, attempt)
    if refusal:
        raise refusal()
    if request.merge:
        update_cache(context, plan.parsed)
    return _result(plan, request)


def update_cache(context: Context, parsed: Parsed | None = None) -> None:
    """Spare the next reader the work. The write has landed, so nothing here may fail it."""
    context.objects.forget_comparisons()
    with suppress(GitmemError, OSError):
        cache.consult(context.repository, lambda index: None, pool=context.pool, parsed=parsed)


def _has_work(plan: _Plan, request: Request) -> bool:
    return bool(plan.staged.changed_paths or (request.merge and plan.staged.draft.stored))


def _execute(context: Context, plan: _Plan, request: Request, is_last: bool) -> Callable[[], GitmemError] | None:
    """Returns a refusal, to be put into words once the lock is free again."""
    refusal = _refusal(context, plan, request) if request.merge else None
    name = _kept_as(plan, request)
    if request.merge and not refusal:
        try:
            _fast_forward(context, plan)
            return None
        except refs.RefMovedError:
            raise
        except landing.HandEditsError as error:
            in_the_way: GitmemError = refusals.hand_edits_in_the_way(name, error, "" if name else "try again")
        except (BusyError, StorageError) as error:
            if name is None or (isinstance(error, git_lock.LockedError) and not is_last):
                raise
            message = f"not merged: {error.message}; the draft {name!r} is kept"
            hint = Hint("then", first=error.way_out, second=Hint("merge", draft=name))
            in_the_way = (BusyError if isinstance(error, BusyError) else StorageError)(message, hint, draft=name)
        _keep_draft(context, plan, request)
        return lambda: in_the_way
    _keep_draft(context, plan, request)
    return refusal


def _refusal(context: Context, plan: _Plan, request: Request) -> Callable[[], GitmemError] | None:
    draft, verdict, name = plan.staged.draft, plan.verdict, _kept_as(plan, request)
    if request.ff_only and draft.base != plan.main:
        return lambda: refusals.main_has_moved(draft.name)
    if verdict.conflicts:
        return lambda: refusals.conflict_error(context, verdict.conflicts, name)
    if verdict.problems:
        return lambda: refusals.invalid_draft(name, verdict.problems)
    return None


def _kept_as(plan: _Plan, request: Request) -> str | None:
    """The name under which the draft stays if it is not merged."""
    return plan.staged.draft.name if request.keeps_refused or request.draft or not request.merge else None


def _keep_draft(context: Context, plan: _Plan, request: Request) -> None:
    draft = plan.staged.draft
    if draft.tip != draft.stored and _kept_as(plan, request):
        context.objects.store(draft.tip)
        refs.update(context.repository, draft.ref, draft.stored, draft.tip, context.timeout)


def _fast_forward(context: Context, plan: _Plan) -> None:
    """A draft that merges at once never needs its branch on disk."""
    draft = plan.staged.draft
    tip = plan.verdict.replayed.tip if plan.verdict.changes else plan.main
    retired = {draft.ref: draft.stored} if draft.stored else {}
    adopted = catch_up.adopted_contents(context, draft)
    step = landing.Landing(plan.main, tip, context.identities[1], f"merge {draft.name}", adopted, retired)
    plan.landed = advance_main(context, step)
    if context.witness:
        context.witness.after_landing(context.objects, plan.main, plan.landed)


def advance_main(context: Context, step: landing.Landing, is_own: bool = True) -> str:
    """Returns main's new commit. The caller holds the write lock, and has validated what it lands.

    Commits that are not `is_own` came from elsewhere, and must keep their ids.
    """
    repository = context.repository
    if is_own:
        step = replace(step, new=signed_if_wanted(context, step.old, step.new))
    context.objects.store(step.new)
    landing.land(context.objects, step, context.timeout)
    if repository.is_rebasing_main():
        refs.update(repository, REBASE_GUARD, repository.ref(REBASE_GUARD), step.new, context.timeout)
    return step.new


def signed_if_wanted(context: Context, base: str | None, tip: str) -> str:
    if not context.config.get("commit.sign"):
        return tip
    from gitmem.store import signing  # most writes are not signed

    return signing.signed(context.objects, base, tip, context.identities[1])


def _result(plan: _Plan, request: Request) -> WriteResult:
    draft, verdict, notes = plan.staged.draft, plan.verdict, plan.staged.notes + plan.verdict.notes
    name = draft.name if draft.commits or draft.stored else None
    if request.merge:
        return WriteResult(name, plan.landed or plan.main, True, changed_ids(verdict.changes), notes)
    warnings = [*notes, *(f"merge would refuse: {problem}" for problem in verdict.problems)]
    warnings += (f"merge would conflict: {c.entity}: {c.field or 'deleted and edited'}" for c in verdict.conflicts)
    return WriteResult(name, draft.tip, False, changed_ids(plan.staged.changed_paths), warnings)
