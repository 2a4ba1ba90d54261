"""Runs gitmem with a fault at the Nth call that changes the disk: python interrupted.py kill|full N ARGUMENTS..."""

import errno
import os
import signal
import subprocess
import sys

from gitmem.cli.main import run

fault, remaining = sys.argv[1], int(sys.argv[2])


def counted(function):
    def wrapper(*arguments, **options):
        global remaining  # noqa: PLW0603
        remaining -= 1
        if remaining == -1:
            print("interrupted", file=sys.stderr, flush=True)
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return function(*arguments, **options)

    return wrapper


for name in ("replace", "link", "fsync", *(["unlink"] if fault == "kill" else [])):
    setattr(os, name, counted(getattr(os, name)))
subprocess.Popen.communicate = counted(subprocess.Popen.communicate)
sys.exit(run(sys.argv[3:]))
