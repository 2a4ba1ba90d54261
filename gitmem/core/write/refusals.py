"""Builds the errors for a write that is refused, each with a hint on what to do next."""

from dataclasses import replace

from gitmem.core.context import Context
from gitmem.core.workspace import Workspace
from gitmem.core.write.three_way import Conflict
from gitmem.errors import ConflictError, InvalidError
from gitmem.hints import Hint
from gitmem.index.view import HISTORY
from gitmem.model import paths
from gitmem.problem import Problem
from gitmem.store.landing import HandEditsError
from gitmem.store.repository import Repository
from gitmem.text import counted

_AUTHORS_LOOKED_UP = 20


def invalid_input(workspace: Workspace, problems: list[Problem], hint: Hint | None) -> InvalidError:
    """Without a `hint`, it points to the schema."""
    problems = list(dict.fromkeys(problems))
    flawed_first = sorted(workspace.entity_files(workspace.changes), key=lambda file: not file.flaws)
    kind = next((file.kind for file in flawed_first if file.kind in workspace.schema.kinds), "")
    if hint is None and any(map(paths.schema_name_at, workspace.changes)):
        hint = Hint("kind_template")
    hint = hint or (Hint("fit_schema", kind=kind) if kind else Hint("list_kinds"))
    return InvalidError(f"nothing was written: {counted(len(problems), 'problem')}", hint, problems)


def invalid_draft(name: str | None, problems: list[Problem]) -> InvalidError:
    if name is None:
        message = f"nothing was written: {counted(len(problems), 'problem')}"
        return InvalidError(message, "put that right first, then try again", problems)
    message = f"not merged: {counted(len(problems), 'problem')}; the draft {name!r} is kept"
    return InvalidError(message, Hint("fix_draft", draft=name), problems, draft=name)


def conflict_error(
    context: Context,
    conflicts: list[Conflict],
    name: str | None,
    hint: Hint | None = None,
    against: str = "with later changes",
    sides: tuple[str, str] = ("main", "draft"),
) -> ConflictError:
    """`sides` is what to call a conflict's `main` and `draft` values."""
    conflicts = with_authors(context, conflicts)
    if name:
        message = f"not merged: {counted(len(conflicts), 'conflict')} with main; the draft {name!r} is kept"
        hint = Hint("prefer_in_merge", draft=name)
    else:
        message = f"nothing was written: {counted(len(conflicts), 'conflict')} {against}"
        hint = hint or Hint("read_again", id=conflicts[0].entity)
    return ConflictError(message, hint, draft=name, conflicts=[vars(c) for c in conflicts], sides=list(sides))


def with_authors(context: Context, conflicts: list[Conflict]) -> list[Conflict]:
    from gitmem.core.read.blame import last_change  # a write without conflicts does not need it

    if not conflicts:
        return []
    first, rest = conflicts[:_AUTHORS_LOOKED_UP], conflicts[_AUTHORS_LOOKED_UP:]
    return context.on_main(
        lambda main: [replace(c, main_author=last_change(main, c.entity, c.field, c.main)) for c in first] + rest,
        depth=HISTORY,
    )


def main_has_moved(name: str) -> ConflictError:
    message = f"not merged: main has moved since the draft {name!r} began, and only a fast-forward was wanted"
    return ConflictError(message, Hint("merge", draft=name), draft=name, conflicts=[])


def finish_git_command(tree: Repository) -> str:
    command = tree.unfinished_command() or ""
    return f"finish the git {command} that is in progress, or drop it with `{tree.git_command(command, '--abort')}`"


def hand_edits_in_the_way(name: str | None, error: HandEditsError, again: Hint | str = "") -> ConflictError:
    """`again` is the command to repeat, where no draft was kept."""
    files = sorted({*error.edited, *error.staged})
    set_aside = error.tree.git_command("stash", "--include-untracked")
    if error.tree.unfinished_command():
        hint: Hint | str = finish_git_command(error.tree)
    elif error.edited and all(map(paths.is_memory_file, files)):
        hint = Hint("adopt_or_stash", stash=set_aside)
    else:
        hint = f"commit them with git, or set them aside with `{set_aside}`"
    kept = f"; the draft {name!r} is kept" if name else ""
    message = f"not merged: it would overwrite uncommitted edits to {first_ten(files)}{kept}"
    steps = Hint("then", first=hint, second=again or Hint("merge", draft=name))
    return ConflictError(message, steps, draft=name, conflicts=[], hand_edits=files)


def first_ten(names: list[str]) -> str:
    return ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
