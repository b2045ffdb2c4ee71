# shellcheck shell=bash disable=SC2016
# What the tests of fz-campaign share.

# total FILE FIELD
total() {
	jq -s "map($2) | add" "$1"
}

# A model whose programs on the topic "fragile" each say boom in a new way. Steps given come first.
scripted_model() {
	serve "$ROOT/tests/servers/model.py" --log requests "$@" \
		'{"when": "You summarize", "text": "Summary {n}."}' \
		'{"when": "You decide", "text": "{\"duplicate\": \"no\", \"of\": 0}"}' \
		'{"when": "must use: fragile", "text": "```c\nint pad;\nint boom{n};\n```"}' \
		'{"when": "", "text": "```c\nint fine{n};\n```"}'
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

# process_tree PID: the process and all below it.
process_tree() {
	local child
	echo "$1"
	for child in $(pgrep -P "$1"); do process_tree "$child"; done
}

# No process has this folder in its TMPDIR.
none_use() {
	! TMPDIR=/ grep -qsaF "TMPDIR=$1" /proc/[0-9]*/environ
}
