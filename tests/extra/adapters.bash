# shellcheck shell=bash
# Loaded in place of common.bash by the tests of fz-ci's adapters, which need PyPI and npm.

# shellcheck source=tests/common.bash
. "$(dirname "${BASH_SOURCE[0]}")/../common.bash"
CACHE=${FZ_EXAMPLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fz}
export REPORTS=.llm-fuzz/reports/fz PEER=$CACHE/llm-fuzz-ci/bin

# With time to spare on a busy machine.
fz-ci() {
	command fz-ci --timeout 120 "$@"
}

# once MARK COMMAND...: unless the file MARK says that it is done. Test files may run side by side.
once() {
	mkdir -p "$CACHE" "${1%/*}"
	(
		flock 8
		[ ! -e "$1" ] || exit 0
		"${@:2}"
		touch "$1"
	) 8>>"$CACHE/adapters.lock"
}

# A cached environment with the peer, whose pip and PyYAML serve these tests too.
install_peer() {
	/usr/bin/python3 -m venv --clear "${PEER%/*}"
	"$PEER/pip" install -q llm-fuzz-ci==1.0.0 PyYAML
}

# At a fixed version of Hypothesis, so that a seed gives the same inputs in every run.
install_pytest_fz() {
	/usr/bin/python3 -m venv --without-pip "$VENV"
	"$PEER/pip" --python "$VENV/bin/python" install -q "$ROOT/tools/pytest-fz" hypothesis==6.179.0 pydantic
}

# A clean environment for this run, at $VENV.
use_pytest() {
	export VENV=$BATS_RUN_TMPDIR/venv
	"$ROOT/examples/common/install-packages" jq patch git python3-venv
	once "${PEER%/*}/.complete" install_peer
	once "$VENV/.complete" install_pytest_fz
}

# Likewise at $MODULES: under its own name and the peer's, and as a link, as 0.1.0 had it.
use_vitest() {
	export MODULES=$BATS_FILE_TMPDIR/node_modules
	"$ROOT/examples/common/install-packages" jq patch
	PATH=$("$ROOT/examples/vitest/find-node"):$PATH
	cd "$BATS_FILE_TMPDIR" || return
	cp "$ROOT/examples/vitest/package.json" .
	local copy
	copy=$(npm pack --silent "$ROOT/tools/vitest-fz")
	npm install --silent --no-audit --prefer-offline --save-dev fast-check@4.11.1 "./$copy" \
		"llm-fuzz-ci@file:$copy" "linked@file:$ROOT/tools/vitest-fz"
	ln -sf ../vitest-fz/harness.js "$MODULES/.bin/vitest-fz" # all three have that command
}

# project [EXAMPLE]: go to a new project that has the installed adapter.
project() {
	mkdir 'my shop' && cd 'my shop' || return
	[ $# -eq 0 ] || cp -R "$ROOT/examples/$1/." .
	[ -z "${VENV-}" ] || ln -s "$VENV" .venv
	[ -z "${MODULES-}" ] || ln -s "$MODULES" node_modules
}

# cases TEST_ID INPUT...: save these, each given as JSON text.
cases() {
	local input
	mkdir -p .llm-fuzz/cases
	for input in "${@:2}"; do
		printf '{"target_id": "%s", "input": %s, "rationale": "why"}\n' "$1" "$input"
	done >>".llm-fuzz/cases/$(LC_ALL=C sed -E 's/[^A-Za-z0-9_.-]+/-/g; s/^-|-$//g' <<<"$1").jsonl"
}

signatures() {
	jq -r '.run.signature // empty' "$REPORTS/findings.ndjson" | LC_ALL=C sort -u
}

# The input of each bug, or with "doubts" of each doubt, as its line spells it.
inputs() {
	jq -r 'select(.run.signature or .doubt and .signature) | select(.verdict != "rejected")
		| "\(.topic | split("::") | last) \(.code | capture("\"input\":(?<it>.*),\"rationale").it)"' \
		"$REPORTS/${1-findings}.ndjson" | LC_ALL=C sort -u
}

# What became of each case, in order.
outcomes() {
	jq -r 'if .verdict == "rejected" then ["doubtful", "not-run", "invalid", "skipped"][.run.exit - 1]
		else {ok: "passed", violation: "failed"}[.verdict] // .verdict end' "$REPORTS/results.ndjson" | xargs
}
