#!/usr/bin/env bats
# The source keeps to the table in fz-hacking(7).

load common

# usable FOLDER: that folder of lib/ and all that it may use, one a line.
usable() {
	local uses other
	uses=$(sed -n "s/^\.It Pa $1 Ta .* Ta //p" "$ROOT/man/fz-hacking.7")
	[ -n "$uses" ] || return 0
	echo "$1"
	for other in $uses; do usable "$other"; done
}

# forbidden_includes TREE
forbidden_includes() {
	local file header own path
	cd "$1" || return
	grep -rE --include='*.[ch]' '^\s*#\s*include\s*"' lib tools | while IFS='"' read -r file header _; do
		file=${file%%:*}
		path=${file%/*}/$header
		[ -f "$path" ] || path=lib/$header
		own=$(cut -d / -f 1,2 <<<"$file")
		path=$(realpath -m --relative-to=. "$path" | cut -d / -f 1,2)
		case $own,$path in
		"$path,$path" | tools/*,lib/*) ;;
		*) grep -qx "${path#lib/}" <<<"$(usable "${own#lib/}")" || echo "$own uses $path" ;;
		esac
	done
}

@test "every folder of lib/ is in the table, and includes only what it may" {
	for folder in "$ROOT"/lib/*/; do
		contains "$(usable "$(basename "$folder")")" core
	done
	same "$(forbidden_includes "$ROOT")" ''
}

@test "an include against the table, or of another tool, is found" {
	mkdir -p lib/{crash,run} tools/fz-{a,b}
	touch tools/fz-b/b.h
	echo '#include "process/process.h"' | tee lib/{crash,run}/x.c
	echo '#include "../fz-b/b.h"' >tools/fz-a/x.c
	same "$(forbidden_includes .)" $'lib/crash uses lib/process\ntools/fz-a uses tools/fz-b'
}

@test "only lib/process starts a program, though fz-gen may become fz-inputs" {
	cd "$ROOT"
	same "$(grep -rlE --include='*.c' '\b(exec[lv]p?e?|posix_spawnp?|popen|system|vfork)\(' lib tools | xargs)" \
		'lib/process/launch.c tools/fz-gen/main.c'
}
