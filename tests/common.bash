# shellcheck shell=bash
# Loaded by every test file. Each test starts in an empty folder, with the built programs on its
# PATH and none of the caller's models or keys.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if declare -F bats_require_minimum_version >/dev/null; then
	bats_require_minimum_version 1.5.0
else
	# shellcheck source=tests/old-bats.bash
	source "$ROOT/tests/old-bats.bash"
fi
export ROOT PATH="${FZ_BIN:-$ROOT/bin}:$ROOT/bin:$PATH"
export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/.config
unset FZ_MODEL FZ_EMBED_MODEL FZ_BASE_URL FZ_EMBED_BASE_URL FZ_BUDGET FZ_LEDGER FZ_CACHE FZ_API_KEY \
	FZ_MAX_CALLS CODEX_API_KEY FZ_MODELS FZ_PROMPTS OPENAI_API_KEY ANTHROPIC_API_KEY OPENROUTER_API_KEY GEMINI_API_KEY \
	OLLAMA_API_KEY GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITLAB_TOKEN BUGZILLA_API_KEY

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	local pid
	[ -f "$BATS_TEST_TMPDIR/.servers" ] || return 0
	while read -r pid; do
		kill "$pid" 2>/dev/null || true
	done <"$BATS_TEST_TMPDIR/.servers"
}

# serve COMMAND...: start a server that prints its loopback port first, and set $URL to it.
# It ends with the test.
serve() {
	local port_file
	port_file=$(mktemp -p "$BATS_TEST_TMPDIR" .port.XXXXXX)
	"$@" >"$port_file" 3>&- &
	echo $! >>"$BATS_TEST_TMPDIR/.servers"
	eventually test -s "$port_file"
	URL=http://127.0.0.1:$(head -n 1 "$port_file")
	export URL
}

# eventually COMMAND...: wait up to a minute for the command to succeed.
eventually() {
	local tries
	for ((tries = 0; tries < 1200; tries++)); do
		if "$@"; then return 0; fi
		sleep 0.05
	done
	echo "never held: $*" >&2
	return 1
}

# programs CODE...: a record for each argument.
programs() {
	local code
	for code; do
		jq -nc --arg code "$code" '{$code}'
	done
}

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] || { printf 'expected: %s\n  actual: %s\n' "$2" "$1" >&2; return 1; }
}

# contains TEXT PART, and its opposite.
contains() {
	[[ $1 == *"$2"* ]] || { printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2; return 1; }
}

lacks() {
	[[ $1 != *"$2"* ]] || { printf 'expected not to find: %s\nin: %s\n' "$2" "$1" >&2; return 1; }
}

# run_examples PAGE [HEADING]: run, as written, every literal block under the page's EXAMPLES, or
# under that subheading.
run_examples() {
	local script part='/^\.Sh EXAMPLES/,/^\.Sh /p'
	[ -z "${2-}" ] || part="/^\.Ss $2/,/^\.S[hs] /p"
	script=$(sed -n "$part" "$ROOT/man/$1" |
		sed -n '/^\.Bd -literal/,/^\.Ed/{/^\.Bd\|^\.Ed/d;s/\\&//g;s/\\(aq/'\''/g;s/\\e/\\/g;p}')
	[ -n "$script" ] && bash -e -o pipefail -c "$script"
}
