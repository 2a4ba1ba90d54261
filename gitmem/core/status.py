"""`status`: the state of a memory at a glance."""

from dataclasses import dataclass

from gitmem.core import audit, drafts, hand_edits
from gitmem.core.context import Context
from gitmem.core.snapshot import Snapshot
from gitmem.index import entities
from gitmem.problem import Problem
from gitmem.store.repository import MAIN


@dataclass(frozen=True)
class Status:
    """`checkout` is the branch (or commit) that the work tree shows; None for a bare repository."""

    repo: str
    commit: str
    checkout: str | None
    entities: dict[str, int]
    drafts: list[str]
    hand_edits: list[str]
    problems: list[Problem]


def status(context: Context) -> Status:
    repository = context.repository

    def of(main: Snapshot) -> Status:
        head = MAIN if repository.checkout_of(MAIN) else repository.head()
        return Status(
            repo=repository.location,
            commit=main.index.commit,
            checkout=head.removeprefix("refs/heads/") if repository.root else None,
            entities=entities.counts_by_kind(main.index),
            drafts=sorted(repository.refs(drafts.DRAFTS)),
            hand_edits=hand_edits.uncommitted(repository),
            problems=audit.problems_on_main(main),
        )

    return context.on_main(of)
