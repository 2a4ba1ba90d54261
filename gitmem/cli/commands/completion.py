import click
from click.shell_completion import get_completion_class

from gitmem.cli import options
from gitmem.cli.terminal import Terminal


@options.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(terminal: Terminal, shell: str) -> None:
    """Print the script that completes commands, ids and drafts.

    \b
    Example:
      eval "$(gitmem completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(click.get_current_context().find_root().command, {}, "gitmem", "_GITMEM_COMPLETE").source()
    terminal.verbatim(script + "\n", {"shell": shell, "script": script})
