# shellcheck disable=SC2016,SC2154 # the programs are for another shell; run sets $stderr
load common
load agent

@test "every program comes out as a record, and the model sees each result" {
	model "$(calls run "$(code 'echo hi')")" "$(calls run "$(code 'echo no >&2; exit 3')")" 'Nothing.'
	run -0 --separate-stderr agent --seed 7 --lang sh --transcripts talks --ledger ledger
	same "$(field .verdict)" "ok rejected"
	contains "${lines[0]}" '"lang":"sh","topic":"Sums","title":"a guess","gen":{"strategy":"black-box","model":"local:m","seed":7,"parents":[9007199254740993],"agent":1}'
	same "$(answers 2)" $'outcome: accepted\nstdout:\nhi'
	same "$(answers 3)" $'outcome: rejected, exit status 3\nstderr:\nno'
	same "$(jq -c 'select(.n == 1) | [.body.tools[].function.name]' requests)" '["run","report"]'
	same "$(jq -r .role talks/7-1.ndjson | paste -sd ' ')" "system user assistant tool assistant tool assistant end"
	same "$(jq -r '.topic + " " + .strategy' ledger | uniq -c | xargs)" "3 Sums black-box"
	contains "$stderr" "agents: 1, programs: 2, findings: 0"
}

@test "parallel tool calls work on every provider, and keep their order" {
	for provider in openai anthropic openrouter gemini ollama; do
		rm -f requests
		model --provider "$provider" "$(calls run "$(code 'sleep 0.1; echo a')" run "$(code 'echo b')")" 'Done.'
		OPENAI_API_KEY=k ANTHROPIC_API_KEY=k OPENROUTER_API_KEY=k GEMINI_API_KEY=k \
			run -0 --separate-stderr agent -m "$provider:m" --budget none --run-jobs 2
		same "$(field '.run.stdout[:1]')" "a b"
		same "$(jq -sc 'map(.status)' requests)" "[200,200]"
		same "$(jq -sc '[.[1] | .. | (.tool_call_id // .tool_use_id)? | strings]' requests)" '["call_1_0","call_1_1"]'
	done
}

@test "broken calls get an error each, and are sent back whole" {
	model "$(calls run '{"code": "ech' run '[1]' run '{"code": 5}' read '{"path": "x"}' run "$(code $'```sh\ntrue\n```')")" \
		'{"body": {"choices": [{"message": {"tool_calls": [7, {"function": {"name": "run", "arguments": {"code": "false"}}}]}}]}}' 'Done.'
	run -0 --separate-stderr agent
	same "$(field '.code | rtrimstr("\n")')" "true false"
	same "$(answers 2)" 'Error: the arguments are not a JSON object.
Error: the arguments are not a JSON object.
Error: "code" must be a string, and not empty.
Error: no such tool. There are: run report
outcome: accepted'
	jq -se '[.[2].body.messages[].tool_calls[]? | .id and (.function.arguments | fromjson | type == "object")] | length == 7 and all' requests
}

@test "an endless loop ends, whether the model repeats itself or not" {
	model "$(calls run "$(code true)")"
	run -0 --separate-stderr agent --transcripts talks
	same "${#lines[@]} $(wc -l <requests)" "1 4"
	contains "$(answers 3)" "you did this before"
	same "$(tail -n 1 talks/* | jq -r .content)" "it did nothing new"

	rm requests
	model '{"text": "{\"call\": {\"tool\": \"run\", \"code\": \"echo {n}\"}}"}'
	run -0 --separate-stderr agent --tools json --turns 6
	same "${#lines[@]} $(wc -l <requests)" "6 6"
}

@test "a long conversation forgets its oldest turns, and floods are cut" {
	model '{"text": "{\"tool\": \"run\", \"code\": \"seq {n} 99999\"}"}'
	run -0 --separate-stderr agent --tools json --context 2048 --turns 12
	same "${#lines[@]}" 12
	jq -se 'all(.usage.prompt_tokens + .body.max_tokens <= 2048 and (.body.messages[1].content | contains("Sums are odd")))' requests
	contains "$(tail -n 1 requests)" "seq 11 99999"
	lacks "$(tail -n 1 requests)" "seq 1 99999"

	seq 3000 >primer
	run -2 agent --context 2048 --primer primer
	contains "$output" "a shorter --primer"
}

@test "a model without tool calls goes on in constrained JSON" {
	json='{"text": "Sure: {\"call\": {\"tool\": \"run\", \"code\": \"echo {n} }\"}} ok"}'
	for first in 'I would test sums.' '{"status": 400, "error": "m does not support tools"}'; do
		rm -f requests
		model "$first" "$json" '{"text": "{\"call\": {\"tool\": \"ru", "finish": "length"}' '{"text": "{\"call\": {\"tool\": \"stop\"}}"}'
		run -0 --separate-stderr agent
		same "$(field .code)" "echo 2 }"
		contains "$stderr" "agents will write JSON"
		contains "$(answers 4)" "cut off"
		same "$(jq -sc 'map(.body | [has("tools"), has("response_format")])' requests)" '[[true,false],[false,true],[false,true],[false,true]]'
	done
	run -0 --separate-stderr agent -m "cmd:echo '{\"tool\": \"run\", \"code\": \"true\"}'"
	same "$(field .verdict)" ok
}

@test "a crash or a failed check sets the verdict, and ends the agent" {
	model "$(calls run "$(code 'kill -SEGV $$')")" "$(calls report "$(report '.code = "kill -ABRT $$" | .passage = "Nobody ever wrote this."')")" "$(calls report "$(report)")"
	run -0 --separate-stderr agent -n 3 -j 1 --expect '.run.stdout != "2\n"'
	same "$(field '.verdict, .report.status')" "crash null crash confirmed violation confirmed"
	same "$(wc -l <requests)" 3
	lacks "$(jq .text <<<"$output")" "Nobody"
	lacks "$(cat requests)" SEGV
}

@test "a contradiction that reproduces is a claim, with its evidence" {
	model --cycle "$(calls report "$(report)")" \
		"$(calls report "$(report '.code = "echo -3" | .actual_output = "-3"')")" \
		"$(calls report "$(report '.code = "exit 1" | .actual_outcome = "rejected" | .actual_output = ""')")"
	run -0 --separate-stderr agent -n 3 -j 1
	same "$(field '.verdict, .report.status, .url')" "$(echo claim\ reproduced\ sums.md#L1{,,})"
	same "$(jq -r .text <<<"${lines[0]}")" 'It miscounts.

Expected: accepted, with the output: 3
Actual: accepted, with the output: 2
Documented: One and one make three'
	same "$(jq -c '[.run.stdout, .run.command]' <<<"${lines[0]}")" '["2\n",["sh"]]'
}

@test "invented bugs are no findings, and count against the model" {
	steps=()
	while IFS='#' read -r change reason; do
		steps+=("$(calls report "$(report "$change")")")
		echo "$reason" >>reasons
	done <<-'END'
		.actual_outcome = "crash"#the outcome is not actual_outcome
		.actual_output = "4"#the target does not print actual_output
		.code = "echo 22"#the target does not print actual_output
		.expected_output = "2"#the target does what the report expects
		.code = "echo 2 3"#the target does what the report expects
		.expected_output = ""#the target does what the report expects
		del(.expected_outcome)#expected_outcome is neither accepted nor rejected
		.passage = "One and one make four"#the passage is not a quotation from the documentation
		.passage = "one"#the passage is not a quotation from the documentation
	END
	model "${steps[@]}"
	run -0 --separate-stderr agent -n 3 -j 1
	same "$(jq -r .report.reason <<<"$output")" "$(cat reasons)"
	same "$(jq -c '[.verdict, .report.status, .text]' <<<"$output" | sort -u)" '["ok","refuted",null]'
	same "$(field .gen.agent)" "1 1 1 2 2 2 3 3 3"
	contains "$stderr" "findings: 0; reports confirmed: 0, reproduced: 0, refuted: 9"
	contains "$(answers 2)" "The report is refuted: the outcome is not actual_outcome."
}

@test "--guard vetoes a claim" {
	model "$(calls report "$(report)")"
	run -0 --separate-stderr agent --turns 1 --guard false
	same "$(field '.verdict, .report.reason')" "rejected the user's guard rules the program out"
}

@test "agents share the topics evenly, each with its own pages and no known bug" {
	cat >pages <<-'END'
		{"topic":"loops","text":"while repeats"}
		{"topic":"loops","code":"until true; do :; done"}
		{"title":"Pipes","text":"a pipe joins two loops"}
		{"topic":"traps"}
		{"topic":"loops","text":"KNOWN","verdict":"crash"}
		{"title":"KNOWN","text":"KNOWN","state":"open"}
	END
	model "$(calls run "$(code true)")"
	run -0 --separate-stderr fz-agent -k -n 6 --turns 1 pages -- sh
	same "$(jq -r .topic <<<"$output" | sort | xargs)" "Pipes Pipes loops loops traps traps"
	same "$(field .gen.agent)" "1 2 3 4 5 6"
	lacks "$(cat requests)" KNOWN
	task=$(grep -m 1 'topic: loops' requests)
	contains "$task" 'while repeats\n```\nuntil true'
	lacks "$task" "a pipe"

	printf '\xef\xbb\xbfjoins pipe\r\n\r\n joins pipe ' >topics
	run -0 --separate-stderr fz-agent --dry-run --topics topics pages -- sh
	same "${#lines[@]} ${lines[0]}" "2 ${lines[1]}"
	contains "$output" 'a pipe joins two loops\n\nYour topic: joins pipe"'
}

@test "a page too long for one agent is shared among several" {
	jq -nc '{title: "long", text: ([range(300) | "Sentence number \(.)."] | join("\n"))}' >page
	run -0 fz-agent -m local:m --dry-run -n 12 page -- sh
	same "$(grep -o 'number [0-9]*\.' <<<"$output" | sort -u | wc -l)" 300
	[ "$(grep -o 'number [0-9]*\.' <<<"${lines[0]}" | wc -l)" -lt 150 ]
}

@test "the budget holds, and a cache replays the run for nothing" {
	model '{"text": "{\"tool\": \"run\", \"code\": \"echo $0 {n}\"}"}'
	options=(--tools json --max-tokens 100 --price '100,100' --cache cache --ext .sh)
	run -0 --separate-stderr agent "${options[@]}" --budget 0.7 --ledger ledger
	contains "$stderr" "the budget of \$0.7 has no room"
	jq -se 'map(.usd) | add <= 0.7 and length > 1' ledger
	first=$(field .id) paid=$(wc -l <requests)
	run -0 --separate-stderr agent "${options[@]}" --budget 0
	same "$(field .id) $(wc -l <requests)" "$first $paid"
	run -1 agent --price 100,100 --budget 0
}

@test "a failing model loses no program, and cannot keep agents starting" {
	model "$(calls run "$(code true)")" '{"status": 400, "error": "bad day"}'
	run -1 --separate-stderr agent -j 1 --time 600
	same "$(field .verdict)" ok
	contains "$stderr" "bad day"
	contains "$stderr" "10 agents in a row ran no program"
}

@test "misuse, empty input and a broken line" {
	run -2 agent
	contains "$output" "agents need a model"
	run -2 agent -m local:m --tools some
	run -2 agent -m cmd:true --tools native
	run -2 agent -m local:m --source missing
	run -2 agent --agent-command true
	run -0 fz-agent -m local:m --time 5 -- sh </dev/null
	same "$output" "fz-agent: nothing to test: give documentation records, --topics or --source"
	run -1 --separate-stderr fz-agent -m local:m --dry-run -- sh <<<$'{"text":\n{"url":"x"}\n{"topic":"t"}'
	same "${#lines[@]}" 1
	contains "$stderr" ":2: the record has no topic"
}

@test "the manual's examples" {
	mkdir docs src
	printf '# Sums\nThe sum of two numbers is a number.\n' >docs/sums.md
	echo 'void f(int x) { assert(x); }' >src/f.c
	model --cycle "$(calls run "$(code 'int x;')")" 'Done.'
	printf '#!/bin/sh\necho "int y;" >y.c; ./fz-try y.c\n' >claude
	chmod +x claude
	PATH=$PWD:$PATH run -0 run_examples fz-agent.1
	same "$(jq -r '.gen.strategy + " " + .verdict' tried.ndjson white.ndjson | uniq | xargs)" "black-box ok white-box ok"
	same "$(jq -r .code outside.ndjson)" "int y;"
}

@test "an agent passes the flags that the target allows, and a capable one makes several calls in JSON" {
	echo '{"command": ["sh", "@flags", "@@"], "version": "Toy 1", "allow-flag": "-[eu]", "try-flag": ["-e"]}' >target.json
	call() { jq -nc --arg flags "$1" '{call: {tool: "run", hypothesis: "h", $flags, code: "false; true"}}'; }
	model "$(jq -nc --arg text "$(call '' && call '-e -x' && call '-e -x')" '{$text}')" '{"text": "{\"tool\": \"stop\"}"}'
	run -0 --separate-stderr fz-agent --context 128000 --tools json --target target.json <<<'{"title":"Errors","text":"They end it."}'
	same "$(jq -sc 'map([.flags, .verdict])' <<<"$output")" '[[null,"ok"],[["-e"],"rejected"]]'
	contains "$(answers 2)" $'Result 2: Not allowed, and so dropped: -x\noutcome: rejected'
	contains "$(answers 2)" 'Result 3: Error: you did this before'
	for part in 'Toy 1' 'sh @flags @@' '-[eu]' 'flags: its flags' 'two or three features'; do
		contains "$(jq -r 'select(.n == 1).body.messages[0].content' requests)" "$part"
	done
}

@test "a small model is not offered flags that the target does not take, nor long advice" {
	run -0 --separate-stderr agent -m local:m --dry-run
	same "$(jq -c '.tools[0].function.parameters.required' <<<"$output")" '["hypothesis","code"]'
	same "$(grep -c 'two or three features' <<<"$output")" 0
}
