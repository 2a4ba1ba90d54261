#!/bin/sh
# Builds a small homelab memory, with a kind of its own, in a new folder: build.sh FOLDER
set -eu
here=$(dirname "$0")
export GITMEM_REPO="${1:?name a folder for the memory}"

gitmem init
# The kind and the entities that use it land together, or not at all.
gitmem propose --schema "$here/backup.yaml" --draft homelab
gitmem propose --file "$here/entities.yaml" --draft homelab
gitmem merge homelab

gitmem propose photos-nightly --add 'restore_tests={day: 2026-06-01, worked: false}' --merge
gitmem show photos-nightly nas
