import sys
from typing import Any

from gitmem.cli import options
from gitmem.cli.rendering import report_write
from gitmem.cli.terminal import Terminal, write
from gitmem.core.installation import update_command


@options.command("upgrade")
@options.write_options()
def command(terminal: Terminal, **write_options: Any) -> None:
    """Bring the built-in kinds up to the installed version.

    Your own kinds, and your changes to the built-in ones, are kept. It also prints the command
    that updates gitmem itself.

    \b
    Example:
      gitmem upgrade
    """
    update = update_command()
    report_write(terminal, terminal.memory.upgrade(**write_options), update_command=update)
    if not terminal.as_json:
        write(sys.stdout, [f"to update gitmem itself, run this and then upgrade again: {update}"])
