"""Brings back writes that `git rebase --abort` took off main.

Agents go on writing while a person rebases main. Aborting resets main to where the rebase began,
so those writes are also recorded under a guard ref, and rejoined when the rebase is over.
"""

from gitmem.core import catch_up, drafts
from gitmem.core.context import REBASE_GUARD, Context
from gitmem.core.snapshot import Snapshot
from gitmem.core.write_path import advance_main
from gitmem.model import provenance
from gitmem.store import git, landing, refs


def after_rebase(context: Context) -> None:
    repository = context.repository
    if repository.is_rebasing_main():
        return
    with context.write_lock("restoring writes after a rebase", patience=1):
        if guarded := repository.ref(REBASE_GUARD):
            context.on_main(lambda main: _rejoin(context, main, guarded), writing=True)
            refs.delete(repository, REBASE_GUARD, guarded, context.patience)


def _rejoin(context: Context, main: Snapshot, guarded: str) -> None:
    repository, objects, head = context.repository, context.objects, main.index.commit
    if git.is_ancestor(repository, guarded, head):
        return
    draft = drafts.load(context, drafts.fresh_name("rescued"), guarded, head)
    verdict = catch_up.judge(context, main, draft)
    tip = guarded
    if draft.base != head:  # a merge commit, because the ids that were reported must stay reachable
        message = provenance.compose("Rejoin what was written during a rebase", [], context.author, {})
        tree = objects.commit(verdict.replayed.tip).tree
        tip = objects.add_commit(tree, [head, guarded], *context.identities, message)
    try:
        if not verdict.conflicts and not verdict.problems:
            advance_main(context, landing.Landing(head, tip, context.identities[1], "rejoin after a rebase"))
            return
    except landing.HandEditsError:
        pass
    refs.update(repository, draft.ref, None, guarded, context.patience)
