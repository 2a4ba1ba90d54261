#!/bin/sh
# Runs the tests, first making a virtual environment for them if there is none.
# Arguments go to pytest, as in: tests/run.sh -k merge
set -eu
cd "$(dirname "$0")/.."

venv=${GITMEM_VENV:-.venv}
[ -d "$venv" ] || "${PYTHON:-$(command -v python3 || echo python)}" -m venv "$venv"
bin=$venv/bin
[ -d "$bin" ] || bin=$venv/Scripts

if ! cmp -s pyproject.toml "$venv/installed-for.toml"; then
    "$bin/python" -m pip install --quiet --editable '.[dev]'
    cp pyproject.toml "$venv/installed-for.toml"
fi
exec "$bin/python" -m pytest --numprocesses auto "$@"
