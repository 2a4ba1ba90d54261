import click

from gitmem.cli import options
from gitmem.cli.commands.init import report
from gitmem.cli.terminal import Terminal


@options.command("clone")
@click.argument("url", type=options.PATH, metavar="URL")
@click.argument("path", type=options.PATH, required=False)
def command(terminal: Terminal, url: str, path: str | None) -> None:
    """Get a memory from a remote, or restore a backup bundle.

    Without PATH it goes to the usual place, as with init. From an empty remote you get a new
    memory, which the first sync sends there.

    \b
    Example:
      gitmem clone ~/hub.git ~/second-memory
    """
    report(terminal, Terminal(path or terminal.repo, False).memory.clone(url, adopt_as_default=bool(path)))
