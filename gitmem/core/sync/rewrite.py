"""Follows a remote that was force-pushed for another reason than a purge."""

import time

from gitmem.core import drafts, join, refusals, write_path
from gitmem.core.changes import subjects_of
from gitmem.core.context import Context
from gitmem.core.snapshot import Snapshot
from gitmem.core.sync import remotes
from gitmem.model import provenance
from gitmem.store import git, landing


def follow(context: Context, old_tip: str, new_tip: str) -> join.Joined:
    """Put main on the remote's new history, with what this host never pushed as one commit on top."""
    objects = context.objects

    def planned(main: Snapshot) -> join.Joined:
        head = main.index.commit
        join.require_known_format(main.at(new_tip))
        base = join.common_base(context, main, git.merge_bases(context.repository, head, old_tip))
        merge = join.TreeMerge(context, main, join.RECORD)
        tree, tip = merge.tree(base, head, new_tip), new_tip
        if tree != objects.commit(new_tip).tree:
            message = provenance.compose("Keep unpushed work after a rewrite", merge.notes[:50], context.author, {})
            tip = objects.add_commit(tree, [new_tip], *context.identities, message)
        return join.Joined(head, tip, subjects_of(objects.changes(head, tip)), merge.notes)

    with context.write_lock("following a rewritten remote"):
        plan = context.on_main(planned, writing=True)
        name = drafts.fresh_name("before-rewrite")
        remotes.set_ref(context, f"{drafts.DISCARDED}{time.time_ns()}-{name}", plan.main)
        try:
            step = landing.Landing(plan.main, plan.tip, context.identities[1], landing.REWRITE)
            write_path.advance_main(context, step, is_own=False)
        except landing.HandEditsError as error:
            raise refusals.hand_edits_in_the_way(None, error, "gitmem sync --accept-rewrite") from None
    plan.notes.append(f"the old main stays recoverable for {drafts.KEPT_DAYS} days: gitmem discard {name} --undo")
    return plan
