# shellcheck shell=bash
# What the tests of the model client share.

# model STEP...: starts the test's server, or gives it a new script.
model() {
	: >requests
	[ -e .servers ] || serve "$ROOT/tests/servers/model.py" --next-script .script
	printf '%s\0' --log requests "$@" >.script
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

# hosted PROVIDER:NAME STEP...
hosted() {
	local provider=${1%%:*}
	model --provider "$provider" --key sk-secret-123 "${@:2}"
	export FZ_MODEL=$1 FZ_BUDGET=1 FZ_LEDGER=ledger "${provider^^}_API_KEY=sk-secret-123"
}

records() {
	seq -f '{"code":"f(%g)"}' "$@"
}

# label COUNT [OPTION...]
label() {
	records "$1" | fz-label "${@:2}"
}

count() {
	same "$(wc -l <requests)" "$1"
}

requested() {
	[ "$(wc -l <requests)" -ge "$1" ]
}

# cost MICRODOLLARS
cost() {
	same "$(jq -s 'map(.usd) | add * 1e6 | round' ledger)" "$1"
}

export SOON='"headers":{"retry-after-ms":"1"}'
