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

# A cached environment with the peer, whose pip and PyYAML serve these tests too.
install_peer() {
	[ ! -x "$PEER/llm-fuzz-ci" ] || return 0
	python3 -m venv "$PEER/.." && "$PEER/pip" install -q llm-fuzz-ci==1.0.0 PyYAML
}

# A clean environment for this run, at $VENV. Building writes beside the source, hence the copy.
install_pytest_fz() {
	export VENV=$BATS_RUN_TMPDIR/venv
	[ ! -x "$VENV/bin/pytest-fz" ] || return 0
	install_peer
	cp -R "$ROOT/tools/pytest-fz" "$BATS_RUN_TMPDIR"
	python3 -m venv --without-pip "$VENV"
	"$PEER/pip" --python "$VENV/bin/python" install -q "$BATS_RUN_TMPDIR/pytest-fz"
}

# Likewise at $MODULES. The second name is for tests that were written for the peer.
install_vitest_fz() {
	export MODULES=$BATS_RUN_TMPDIR/node_modules
	[ ! -d "$MODULES" ] || return 0
	cp "$ROOT/examples/vitest/package.json" "$BATS_RUN_TMPDIR"
	(cd "$BATS_RUN_TMPDIR" && npm install --silent --no-audit --save-dev --install-links \
		"$ROOT/tools/vitest-fz" "llm-fuzz-ci@file:$ROOT/tools/vitest-fz")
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

# What became of each case, in order.
outcomes() {
	jq -r 'if .verdict == "rejected" then ["not-run", "invalid", "skipped"][.run.exit - 2]
		else {ok: "passed", violation: "failed"}[.verdict] // .verdict end' "$REPORTS/results.ndjson" | xargs
}
