"""Runs the git program, shielded from whatever repository the caller's environment points at."""

import os
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from gitmem.errors import StorageError
from gitmem.store.repository import Repository

_REDIRECTING_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_FIXED_VARIABLES = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",  # the object reader does not follow replacements either
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_FIXED_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.deltaBaseCacheLimit=32m",
    "core.packedGitLimit=64m",
    "core.packedGitWindowSize=16m",
)


def attempt(
    repository: Repository | None, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git and leave its exit status to the caller."""
    with _started(repository, arguments, variables) as process:
        output, errors = process.communicate(stdin)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


@contextmanager
def streaming(repository: Repository, *arguments: str, stdin: bytes) -> Iterator[IO[bytes]]:
    """Git's output, while it is still being made."""
    with _started(repository, arguments, None, errors=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        feeder = threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True)
        feeder.start()
        try:
            yield process.stdout
        finally:
            process.kill()
            feeder.join()


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(content)


def _started(
    repository: Repository | None,
    arguments: Sequence[str],
    variables: Mapping[str, str] | None,
    errors: int = subprocess.PIPE,
) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING_VARIABLES}
    environment |= {**_FIXED_VARIABLES, **(variables or {})}
    command = ["git", *(part for setting in _FIXED_SETTINGS for part in ("-c", setting))]
    if repository:
        command += ["-C", repository.location, f"--git-dir={repository.git_dir}"]
        command += [f"--work-tree={repository.root}"] if repository.root else []
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen([*command, *arguments], stdin=pipe, stdout=pipe, stderr=errors, env=environment)
    except FileNotFoundError:
        raise StorageError("gitmem needs the git program, and it is not on PATH", "install git") from None


def run(
    repository: Repository | None, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    """Git's output. Failure is a `StorageError` with git's own reason."""
    result = attempt(repository, *arguments, stdin=stdin, variables=variables)
    if result.returncode:
        reason = " ".join(result.stderr.decode(errors="replace").split()) or f"status {result.returncode}"
        is_full = any(sign in reason for sign in ("No space left", "Out of diskspace", "quota exceeded"))
        hint = "free some disk space, then run the command again" if is_full else "gitmem doctor"
        raise StorageError(f"git {arguments[0]} failed: {reason}", hint)
    return result.stdout


def records(output: bytes) -> list[str]:
    """The entries of output made with -z."""
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def resolve(repository: Repository, revision: str) -> str | None:
    """The commit that a revision names, or None."""
    if "\0" in revision:
        return None
    result = attempt(repository, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    commit = result.stdout.decode().strip()
    return commit if result.returncode == 0 and len(commit) == 40 else None


def merge_bases(repository: Repository, one: str, other: str) -> list[str]:
    """The best common ancestors. Unlike walks that stop by date, this is right whatever the clocks said."""
    return sorted(attempt(repository, "merge-base", "--all", one, other).stdout.decode().split())


def is_ancestor(repository: Repository, ancestor: str, commit: str) -> bool:
    return ancestor == commit or attempt(repository, "merge-base", "--is-ancestor", ancestor, commit).returncode == 0


def identities(repository: Repository, host: str) -> tuple[str, str]:
    """Author and committer lines from the user's git set-up; gitmem's own name if there is none."""
    lines = attempt(repository, "var", "-l").stdout.decode(errors="replace").split("\n")
    values = dict(line.partition("=")[::2] for line in lines)
    roles = [values.get(f"GIT_{role}_IDENT", "") for role in ("AUTHOR", "COMMITTER")]
    is_configured = values.get("user.email") or os.environ.get("GIT_AUTHOR_EMAIL") or os.environ.get("EMAIL")
    if is_configured and all(role[:1] not in ("", " ", "<") for role in roles):
        return roles[0], roles[1]
    address = "".join(character for character in host if character.isalnum() or character in ".-")
    author, committer = (
        f"gitmem <gitmem@{address or 'localhost'}> {role.rpartition('> ')[2] or f'{int(time.time())} +0000'}"
        for role in roles
    )
    return author, committer
