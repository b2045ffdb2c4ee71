# shellcheck shell=bash disable=SC2034 # the tests read these variables
# What the tests need from bats 1.5, for the 1.2 of Ubuntu 22.04. tests/run gives each file a run of
# its own there.

export BATS_SUITE_TMPDIR=$BATS_RUN_TMPDIR/suite BATS_FILE_TMPDIR=$BATS_RUN_TMPDIR/file
export BATS_TEST_TMPDIR=$BATS_RUN_TMPDIR/test/$$
mkdir -p "$BATS_SUITE_TMPDIR" "$BATS_FILE_TMPDIR" "$BATS_TEST_TMPDIR"

# run [-STATUS] [--separate-stderr] COMMAND...
run() {
	local expected='' errors='' options=$-
	if [[ $1 == -[0-9]* ]]; then expected=${1#-} && shift; fi
	if [[ $1 == --separate-stderr ]]; then errors=$BATS_TEST_TMPDIR.stderr && shift; fi
	set +eET
	if [ -n "$errors" ]; then
		output=$("$@" 2>"$errors") && status=0 || status=$?
		read -r -d '' stderr <"$errors" || true
		mapfile -t stderr_lines < <(grep . <<<"$stderr")
	else
		output=$("$@" 2>&1) && status=0 || status=$?
	fi
	IFS=$'\n' read -r -d '' -a lines <<<"$output" || true
	set "-$options"
	[ "${expected:-$status}" = "$status" ] && return
	printf 'expected status %s, got %s:\n%s\n%s\n' "$expected" "$status" "$output" "${stderr-}" >&2
	return 1
}
