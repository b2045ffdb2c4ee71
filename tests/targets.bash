# shellcheck shell=bash
# For the tests that need a target which misbehaves on request. Load it after common.

# moody NAME COMPILER [FLAG...]: build tests/targets/moody.c once for the whole suite.
moody() {
	local program=$BATS_SUITE_TMPDIR/$1
	shift
	[ -x "$program" ] || AFL_QUIET=1 AFL_DONT_OPTIMIZE=1 "$@" -w -O0 -pthread \
		"$ROOT/tests/targets/moody.c" -o "$program" >&2
	echo "$program"
}

# plant_crash_in_tcc: from now on tcc crashes on a valid program with int3 in it, which no
# later tcc can fix.
plant_crash_in_tcc() {
	mkdir planted
	# shellcheck disable=SC2016 # the script's own dollars
	printf '#!/bin/sh\n%s "$@" || exit\n! grep -q int3 "$2" || kill -SEGV $$\n' "$(command -v tcc)" >planted/tcc
	chmod +x planted/tcc
	PATH=$PWD/planted:$PATH
}

# fields FILTER: the filter's value for each record on stdin, joined by |.
fields() {
	jq -r "$1" | paste -s -d '|'
}

# running TEXT: whether any process has this in its command line.
running() {
	local file
	for file in /proc/[0-9]*/cmdline; do
		local words=()
		{ mapfile -d '' words <"$file"; } 2>/dev/null || continue
		if [[ ${words[*]} == *"$1"* ]]; then return 0; fi
	done
	return 1
}

gone() {
	! running "$1"
}
