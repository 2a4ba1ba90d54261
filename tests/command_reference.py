"""Rewrites the generated part of docs/commands.md from the commands' own help."""

from pathlib import Path

import click

from gitmem.cli.main import COMMANDS, gitmem

PAGE = Path(__file__).parent.parent / "docs/commands.md"
MARK = "<!-- The rest is generated from --help by tests/command_reference.py. -->\n"


def help_of(name):
    root = click.Context(gitmem, info_name="gitmem", terminal_width=110)
    command = gitmem.get_command(root, name)
    lines = command.get_help(click.Context(command, root, name)).split("\n")
    shared = ("--json ", "--repo ", "--help ", "-h, --help ")
    return "\n".join(line for line in lines if not line.strip().startswith(shared)).removesuffix("\n\nOptions:")


def current_page():
    written = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + "".join(f"\n## {name}\n\n```text\n{help_of(name)}\n```\n" for name in COMMANDS)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8", newline="\n")
