from collections.abc import Iterator

from gitmem.cli import options, rendering
from gitmem.cli.terminal import Line, Terminal
from gitmem.model.text import counted, one_line


@options.command("status")
def command(terminal: Terminal) -> None:
    """Show what the memory holds, and what needs attention.

    \b
    Example:
      gitmem status
    """
    status = terminal.memory.status()

    def lines() -> Iterator[Line]:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in status.entities.items())
        yield f"memory:   {status.repo}"
        yield f"main:     {rendering.short(status.commit)}"
        yield f"entities: {one_line(counts) or 'none'}"
        yield f"drafts:   {rendering.some(status.drafts) or 'none'}"
        if status.checkout not in (None, "main"):
            yield [(f"the work tree shows {status.checkout}, not main; agents are not affected", "yellow")]
        if status.hand_edits:
            yield [("uncommitted hand edits; adopt them with: gitmem propose --worktree --merge", "yellow")]
            yield f"  {rendering.some(status.hand_edits, 20)}"
        if status.problems:
            yield [(f"{counted(len(status.problems), 'problem')} on main; for the fixes: gitmem doctor", "red")]
            yield from rendering.problem_lines(status.problems)

    terminal.report(status, lines)
