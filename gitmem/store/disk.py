"""Writes files atomically and durably: after a crash, each is either whole or absent."""

import errno
import io
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from gitmem.store import busy_files
from gitmem.store.repository import Repository

_RETRIES = 20


def scratch_path(repository: Repository) -> str:
    """A fresh name for a file in the making. Only the holder of the write lock may use one."""
    if not os.path.isdir(folder := repository.local("tmp")):
        os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, os.urandom(8).hex())


def write_new(path: str, content: bytes | Iterable[bytes], mode: int = 0o666, durable: bool = True) -> str:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    # Given a size for the buffer, Python does not ask whether each file is a terminal.
    with open(os.open(path, flags, mode), "wb", io.DEFAULT_BUFFER_SIZE) as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    return path


def move(source: str, target: str) -> bool:
    """Rename over `target`. True if its folder had to be made, and so needs syncing as well."""
    made_folder = False
    for attempt in range(_RETRIES, 0, -1):
        try:
            os.replace(source, target)
            break
        except FileNotFoundError:  # also when `git gc` has just swept the empty folder away
            if attempt == 1 or not os.path.lexists(source):
                raise
            with suppress(FileNotFoundError, FileExistsError):
                os.makedirs(os.path.dirname(target))
            made_folder = True
        except PermissionError:  # Windows refuses while a reader has the target open
            if attempt == 1 or os.name != "nt":
                raise
            time.sleep(0.02)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            import shutil

            source = shutil.move(source, f"{target}.{os.path.basename(source)}")
    return made_folder


def publish(source: str, target: str, drained: bool = False) -> None:
    """Move a flushed file into place, durably. `drained` says that the drive has been, since the file was flushed."""
    folder = os.path.dirname(target)
    if not drained:
        drain(source)
    if move(source, target):
        sync(os.path.dirname(folder))
    sync(folder)
    drain(folder)


def replace(path: str, content: bytes, mode: int = 0o666) -> None:
    """Write a file outside any repository atomically, through a symbolic link and keeping its mode."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(FileNotFoundError):
        mode = os.stat(path).st_mode & 0o777
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        publish(write_new(temporary, content, mode), path)
    finally:
        remove(temporary)


def sync(path: str) -> None:
    """Flush a file or folder. Where folders cannot be flushed, the file system orders their changes."""
    _flush(path, os.fsync)


def drain(path: str) -> None:
    """Have the drive of `path` store all that was flushed so far. Only on macOS does a flush stop at the drive's cache.

    It is slow, so callers flush many files and drain once.
    """
    if sys.platform == "darwin":
        import fcntl

        _flush(path, lambda descriptor: fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC))


def _flush(path: str, flush: Callable[[int], object]) -> None:
    with suppress(FileNotFoundError, PermissionError):
        descriptor = os.open(path, os.O_RDONLY if os.name != "nt" else os.O_RDWR)
        try:
            flush(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):  # some network drives cannot
                raise
        finally:
            os.close(descriptor)


def remove(path: str) -> None:
    busy_files.remove(path)
