# shellcheck shell=bash
# What the tests of fz-agent share. The target is sh, and the model is scripted.

# model [OPTION...] STEP...
model() {
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

# quoted TEXT: as a JSON string. jq takes too long to start for so many.
quoted() {
	local text=${1//\\/\\\\}
	text=${text//\"/\\\"}
	echo "\"${text//$'\n'/\\n}\""
}

# calls NAME ARGUMENTS [NAME ARGUMENTS...]: a step that makes these tool calls. The arguments
# are a JSON object, or else any text.
calls() {
	local list='' arguments
	while [ $# -gt 0 ]; do
		if [[ $2 == \{*\} ]]; then arguments=$2; else arguments=$(quoted "$2"); fi
		list+="${list:+,}{\"name\":\"$1\",\"arguments\":$arguments}"
		shift 2
	done
	echo "{\"calls\":[$list]}"
}

# code PROGRAM: the arguments of a call of run.
code() {
	echo "{\"hypothesis\":\"a guess\",\"code\":$(quoted "$1")}"
}

# report [FILTER]: the arguments of a true report about sh, changed by the filter.
report() {
	jq -nc '{title: "wrong sum", code: "echo $((1 + 1))", explanation: "It miscounts.",
		passage: "One and one make three", expected_outcome: "accepted", expected_output: "3",
		actual_outcome: "accepted", actual_output: "2"} | '"${1:-.}"
}

# agent [OPTION...]: run fz-agent on one page of documentation.
agent() {
	fz-agent --retries 0 --context 32000 "$@" -- sh <<-'END'
		{"id":9007199254740993,"title":"Sums","url":"sums.md#L1","text":"Sums are odd. One and **one**\r\nmake `three`, always."}
	END
}

# answers N: what the Nth request says after the model's last message.
answers() {
	jq -r --argjson n "$1" 'select(.n == $n).body.messages |
		.[(map(.role) | rindex("assistant")) + 1:][].content' requests
}

# field FILTER: its values in the records of $output, on one line.
field() {
	# shellcheck disable=SC2154 # set by run
	jq -r "$1" <<<"$output" | paste -sd ' '
}
