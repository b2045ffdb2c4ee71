#!/bin/sh
# find-adapter.sh [PROGRAM]: print the whole path of this adapter, or else of the project's own.
adapter=$1 folder=$PWD
until [ -n "$adapter" ] || [ -z "$folder" ]; do
	for name in node_modules/.bin/vitest-fz .venv/bin/pytest-fz venv/bin/pytest-fz; do
		[ -n "$adapter" ] || [ ! -x "$folder/$name" ] || adapter=$folder/$name
	done
	[ ! -e "$folder/.git" ] || break
	folder=${folder%/*}
done
adapter=$(command -v -- "${adapter:-pytest-fz}") || exit 0
# A shim would choose its Python by the sandbox's folder, and hide the fork server.
case $adapter in */shims/pytest-fz) adapter=$(pyenv which pytest-fz 2>/dev/null || echo "$adapter") ;; esac
realpath -s -- "$adapter"
