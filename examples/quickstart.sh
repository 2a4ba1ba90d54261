#!/bin/sh
# Installs gitmem into a virtual environment, then runs the tour in a scratch memory.
set -eu
cd "$(dirname "$0")/.."

. .ci/venv.sh
"$bin/python" -m pip install --quiet --editable .

bin=$(cd "$bin" && pwd)
PATH=$bin:$PATH examples/tour.sh
printf '\nThat memory is gone again. To start your own: %s init\n' "$bin/gitmem"
