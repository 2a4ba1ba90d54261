#!/bin/sh
# A tour with the gitmem on PATH. It touches neither your memory nor your settings.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GITMEM_REPO="$scratch/memory" XDG_CONFIG_HOME="$scratch/config"

say() { printf '\n## %s\n' "$1"; }
show_command() {
    printf '$'
    for word in "$@"; do
        case $word in *[!A-Za-z0-9_=./:-]*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
    done
    echo
}
run() { show_command "$@"; "$@"; }
refused_with() {
    expected=$1; shift; show_command "$@"
    status=0; "$@" 2>&1 || status=$?
    [ "$status" = "$expected" ] || { echo "expected exit code $expected, got $status" >&2; exit 1; }
}

say "Remember a host, then a project by way of a draft"
run gitmem init
run gitmem propose atlas --kind host --set summary='Work laptop' --merge
run gitmem propose blog --kind project --add important='Ask before publishing.' \
    --add 'locations={host: atlas, path: /srv/blog}' --draft blog
run gitmem diff blog
run gitmem merge blog
run gitmem show blog

say "What does not fit the schema never gets in"
refused_with 4 gitmem propose blog --set sumary='Static site' --merge

say "Two agents disagree, and neither is overwritten in silence"
export GITMEM_AGENT=codex GITMEM_SESSION=evening
run gitmem propose blog --set summary='Photo site' --add avoid='Running the tests.' --draft photos
export GITMEM_AGENT=claude GITMEM_SESSION=morning
run gitmem propose blog --set summary='Static site' --merge
refused_with 3 gitmem merge photos
run gitmem merge photos --prefer main

say "Who said that? Take back all that their session wrote"
unset GITMEM_AGENT GITMEM_SESSION
run gitmem blame blog
run gitmem revert --session evening
run gitmem show blog

say "It is only git"
run git --no-pager -C memory log --oneline
run gitmem doctor
