# Sourced from the project's top. Makes a virtual environment if there is none, and sets $venv and $bin.
venv=${GITMEM_VENV:-.venv}
[ -d "$venv" ] || "${PYTHON:-$(command -v python3 || echo python)}" -m venv "$venv"
bin=$venv/bin
[ -d "$bin" ] || bin=$venv/Scripts
