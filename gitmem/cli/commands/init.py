import shlex
from collections.abc import Iterator

import click

from gitmem.cli import options
from gitmem.cli.terminal import Line, Terminal


@options.command("init")
@click.argument("path", type=options.PATH, required=False)
def command(terminal: Terminal, path: str | None) -> None:
    """Create a memory repository. Repeating it is harmless.

    Without PATH it goes to ~/.local/share/gitmem/memory. If PATH is your first memory, it becomes
    the one that commands use.

    \b
    Example:
      gitmem init
    """
    result = Terminal(path or terminal.repo, False).memory.init(adopt_as_default=bool(path))

    def lines() -> Iterator[Line]:
        yield f"{'created a memory in' if result.created else 'there is a memory already in'} {result.repo}"
        if not result.is_default:
            yield f"to use it, pass --repo, or run: gitmem config set repo {shlex.quote(result.repo)}"
        elif result.created:
            yield "next: gitmem propose my-project --kind project --set summary='What it is' --merge"

    terminal.report(result, lines)
