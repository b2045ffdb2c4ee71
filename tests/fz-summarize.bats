# shellcheck disable=SC2154 # bats sets $stderr
load common
load triage

@test "it follows the conventions, and streams" {
	follows_conventions fz-summarize summary
	streams fz-summarize
}

@test "builtin gives the signature, the title and the start of the text" {
	run -0 fz-summarize <<EOF
{"title":"Sort drops items","text":"It  loses\nthe last one."}
$(finding a crash 'SIGSEGV in gen_op < unary' 'int x;')
$(finding b hang hang 'for (;;);')
EOF
	same "$(jq -r '"\(.summary_model): \(.summary)"' <<<"$output")" "builtin: Sort drops items. It loses the last one.
builtin: SIGSEGV in gen_op < unary.
builtin: hang. for (;;);"
}

@test "no summary has more than 55 words" {
	jq -nc --arg text "$(seq 80)" '{$text}' >long
	same "$(fz-summarize long | jq -r .summary)" "$(seq -s ' ' 55)"
	same "$(fz-summarize -m 'cmd:seq 101 200' long | jq -r .summary)" "$(seq -s ' ' 101 155)"
}

@test "a model is paid once per signature, and order is kept" {
	model '{"when":"in f0","text":"zero","delay":0.2}' '{"when":"in f1","text":"one"}' \
		'{"when":"in f2","text":"two"}'
	crashes 3000 3 | fz-summarize >out
	same "$(wc -l <requests)" 3
	jq -se 'map(.id) == [range(3000)] and
		all(.summary == ["zero", "one", "two"][.id % 3] and .summary_model == "local:m")' out
}

@test "findings that share only a symptom are summarized apart" {
	model 'summary {n}'
	{
		finding a mismatch 'mismatch with command 1' 'print(1 << 70)'
		finding b mismatch 'mismatch with command 1' 'print("é".upper())'
		finding c mismatch 'mismatch with command 1' 'print(1 << 70)'
	} >in
	same "$(fz-summarize -j 1 in | jq -r .summary | xargs)" "summary 1 summary 2 summary 1"
}

@test "the prompt holds both ends of a long output, and fits the context" {
	jq -nc '{code: "boom()", verdict: "crash", group: "secret",
		run: {stderr: ("FIRST " + "é noise " * 20000 + "LAST")}}' >in
	run -0 fz-summarize -m local:m --context 1024 --about 'the frob compiler' --dry-run in
	prompt=$(jq -r '.messages[0].content' <<<"$output")
	for part in 'the frob compiler' 'boom()' FIRST LAST; do contains "$prompt" "$part"; done
	lacks "$prompt" secret
	lacks "$prompt" '\x'
	[ "${#prompt}" -lt 2400 ]
}

@test "a failed or empty reply marks every finding that waited, and a later success clears that" {
	model '{"when":"in f0","status":400,"error":"no thanks"}' '{"when":"in f1","text":" "}' fine
	crashes 6 3 >in
	run -1 --separate-stderr fz-summarize --retries 0 in
	same "$(wc -l <requests)" 3
	same "$(jq -r '.summary // .error.tool' <<<"$output" | xargs)" \
		"fz-summarize fz-summarize fine fz-summarize fz-summarize fine"
	contains "$stderr" "no thanks"
	same "$(fz-summarize -m builtin <<<"$output" | jq -s 'any(has("error"))')" false
}

@test "a finding that says nothing is passed on with an error" {
	run -1 --separate-stderr fz-summarize <<<'{"id":1,"text":" "}'
	contains "$(jq -r .error.message <<<"$output")" "nothing to summarize"
}

@test "the manual's examples run" {
	model 'a summary'
	crashes 4 2 >findings.ndjson
	run -0 run_examples fz-summarize.1
	same "${lines[-1]}" "a summary"
}
