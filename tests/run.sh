#!/bin/sh
# Runs the tests, first making a virtual environment for them if there is none.
# Arguments go to pytest, as in: tests/run.sh -k merge
set -eu
cd "$(dirname "$0")/.."

. .ci/venv.sh

if ! cmp -s pyproject.toml "$venv/installed-for.toml"; then
    "$bin/python" -m pip install --quiet --editable '.[dev]'
    cp pyproject.toml "$venv/installed-for.toml"
fi
exec "$bin/python" -m pytest --numprocesses auto "$@"
