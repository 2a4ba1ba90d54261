from typing import Any

import click

from gitmem.cli import options
from gitmem.cli.rendering import report_write
from gitmem.cli.terminal import Terminal


@options.command("forget")
@click.argument("name", metavar="ID", shell_complete=options.completing("ids"))
@options.write_options()
def command(terminal: Terminal, name: str, **write_options: Any) -> None:
    """Retract a memory that is wrong.

    It stays in git and in --all, and leaves every other read. To drop one detail of any entity,
    use propose --remove.

    \b
    Example:
      gitmem forget old-fact
    """
    report_write(terminal, terminal.memory.forget(name, **write_options))
