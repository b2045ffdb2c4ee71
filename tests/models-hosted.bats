# What today's hosted models ask of a client, and the limit on calls.
# shellcheck disable=SC2016,SC2154 # dollars are quoted on purpose; run sets $stderr
load common
load agent
load models

# sent MODEL FILTER [OPTION...]: a part of the request for one program.
sent() {
	fz-gen -s instruct --topic sums -n 1 --dry-run -m "$1" "${@:3}" </dev/null | jq -c "$2"
}

LIMIT='.max_tokens // .max_completion_tokens'

@test "a retired or unknown name is an error that says what to use" {
	run -2 label 1 -m openai:gpt-5-mini
	contains "$output" "openai:gpt-5-mini: it has been retired, so use openai:gpt-6.1-terra"
	run -2 label 1 -m gemini:gemini-2.5-flash
	contains "$output" "retired, so use gemini:gemini-3.5-flash-lite"
	run -2 label 1 -m anthropic:claude-sonet-5-5 --budget 1
	contains "$output" "check the model's name (fz knows claude-opus-5-6, "
	hosted openai:gpt-5-mini x '{"status":404,"code":"model_not_found"}'
	run -1 label 3 -j 1
	contains "$output" '"topic":"x"'
	contains "$output" "HTTP 404: scripted failure; it has been retired"
	hosted gemini:gemini-9 '{"status":404}'
	run -2 label 3 -j 1 --budget none
	contains "$output" "check the model's name (fz knows gemini-3.8-flash, "
	count 1
}

@test "the docs name only models that are current, and have a price" {
	names=$(cd "$ROOT" && grep -ohrE '\b(openai|anthropic|gemini):[a-z][a-z0-9.-]+[a-z0-9]' README.md man examples tools/action tools/skills | sort -u)
	[ -n "$names" ]
	for name in $names; do
		run -2 fz-label -m "$name" --budget 1 </dev/null
		contains "$output" "needs a key"
	done
}

@test "sampling settings go only where they are known to work" {
	while read -r name expected; do
		same "$name $(sent "$name" '[has("temperature"), has("top_p")]')" "$name $expected"
	done <<-'EOF'
		anthropic:claude-sonnet-5-5 [false,false]
		anthropic:claude-opus-4-7 [false,false]
		anthropic:claude-haiku-5-5 [false,false]
		anthropic:next-month [false,false]
		openai:next-month [false,false]
		gemini:next-month [false,false]
		openrouter:next/month [false,false]
		openrouter:anthropic/claude-opus-4.7 [false,false]
		local:claude-sonnet-5 [false,false]
		local:gpt-6-sol [false,false]
		anthropic:claude-haiku-4-5-20251001 [true,false]
		openrouter:anthropic/claude-sonnet-4.6 [true,false]
		openai:gpt-4o-mini [true,true]
		openrouter:qwen/qwen3-coder [true,true]
		openai:next-base [true,true]
		ollama:next-month [true,true]
	EOF
	echo '[{"match":"openai:*","sampling":["top_p"]}]' >rules
	same "$(sent openai:next-month '[.temperature, .top_p]' --models rules)" '[null,0.95]'
}

@test "OpenAI's reasoning models take tools through the Responses API, and get their reasoning back" {
	hosted openai:gpt-6.1-sol "$(calls run "$(code 'echo a')" run "$(code 'echo b')")" 'Done.'
	run -0 --separate-stderr agent --cache cache --seed 1
	same "$(jq -r '.run.stdout[:1]' <<<"$output" | xargs)" "a b"
	same "$(jq -c '[.path, .status, .body.store, .body.reasoning]' requests | uniq -c | xargs)" '2 [/v1/responses,200,false,null]'
	same "$(jq -r 'select(.n == 2).body.input[] | .type // .role' requests | xargs)" \
		"system user reasoning function_call function_call function_call_output function_call_output"
	cost "$(jq -s 'map(.usage | 2 * .input_tokens + 10 * .output_tokens) | add' requests)"
	run -0 agent --cache cache --seed 1
	count 2

	echo '[{"match":"*","set_with_tools":{"reasoning_effort":"high"}}]' >rules
	same "$(agent --dry-run --models rules | jq -c '[.reasoning, .reasoning_effort]')" '[{"effort":"high"},null]'
	while IFS='|' read -r step cause; do
		hosted openai:gpt-6.1-sol "$step"
		run -1 agent --tools native
		contains "$output" "$cause"
		count 1
	done <<-'EOF'
		{"finish":"length"}|on reasoning
		{"finish":"refusal"}|refused (I can't help with that.)
		{"body":{"status":"failed","output":[],"error":{"code":"invalid_prompt","message":"No."}}}|refused (
	EOF
}

@test "the room for reasoning grows with the reply, up to what the model can write" {
	same "$(sent anthropic:next-month "$LIMIT" --max-tokens 100)" 4196
	same "$(sent openai:gpt-6.1-sol "$LIMIT" --max-tokens 12000)" 36000
	same "$(sent gemini:gemini-3.8-flash "$LIMIT" --max-tokens 30000)" 64000
	same "$(sent openai:gpt-4o-mini "$LIMIT" --max-tokens 30000)" 16384
	same "$(sent openai:m "$LIMIT" --max-tokens 500 --context 4096)" 2548
	same "$(sent local:m "$LIMIT" --max-tokens 500)" 500
}

@test "a reply that reasoning used up is named in the message and the ledger, and is charged" {
	hosted openai:gpt-6.1-terra '{"finish":"length","usage":{"prompt_tokens":100,"completion_tokens":4128,"total_tokens":4228}}'
	run -1 label 1
	contains "$output" "used all its tokens on reasoning"
	same "$(jq -c '[.state, .reason]' ledger)" '["empty","reasoning"]'
	cost $((100 + 5 * 4128))
}

@test "a long reply from Anthropic is streamed, with its thinking, tool calls and usage" {
	hosted anthropic:claude-sonnet-5-5 "$(calls run "$(code 'echo é')")" 'Done.'
	run -0 --separate-stderr agent --max-tokens 22000 --context 200000 --budget 5
	same "$(jq -r .run.stdout <<<"$output")" é
	same "$(jq -c '[.status, .body.stream]' requests | xargs)" '[200,true] [200,true]'
	cost "$(jq -s 'map(.usage | 2 * .input_tokens + 10 * .output_tokens) | add' requests)"
	same "$(sent anthropic:claude-sonnet-5-5 .stream)" null
}

@test "a stream that breaks is charged in full and tried again, and one that is cut off keeps its text" {
	hosted anthropic:claude-sonnet-5-5 "{\"text\":\"x\",\"fault\":\"overloaded\",$SOON}" \
		'{"text":"=== 1 | one\nint whole;\n=== 1 | two\nint ha","finish":"length"}'
	run -0 --separate-stderr fz-gen -s batch --lang c --topic sums -n 1 -j 1 --max-tokens 8000 </dev/null
	same "$(jq -r .code <<<"$output")" 'int whole;'
	same "$(jq -sc 'map([.state, .usd > 0.24])' ledger)" '[["lost",true],["done",false]]'
}

@test "a refusal is explained and counted, and the same request is not sent again" {
	while IFS='|' read -r name step cause; do
		rm -f ledger
		hosted "$name" "$step" abs
		run -1 --separate-stderr fz-label -j 1 --price 1,1 < <(programs a a b)
		same "$(jq -sc 'map(.topic)' <<<"$output")" '[null,null,"abs"]'
		contains "$stderr" "$cause); say with --about"
		contains "$stderr" "$name refused 1 request"
		same "$(jq -sc 'map(.reason)' ledger)" '["refusal",null]'
		count 2
	done <<-'EOF'
		anthropic:m|{"finish":"refusal"}|([cyber] It may be an attack tool.
		openai:m|{"finish":"refusal"}|(I can't help with that.
		openai:m|{"status":400,"code":"cyber_policy","error":"Too risky."}|HTTP 400: Too risky.
		openrouter:m|{"status":403,"error":"It was flagged."}|HTTP 403: It was flagged.
	EOF
}

@test "an agent does not take a refusal for a lack of tools" {
	hosted anthropic:m '{"finish":"refusal"}'
	run -1 agent --price 1,1
	contains "$output" "attack tool"
	count 1
}

@test "OpenRouter's 402 lowers the limit or waits, while the credit covers a useful reply" {
	short() {
		echo "{\"status\":402,\"error\":\"This request requires more credits, or fewer max_tokens. You requested up to 4128 tokens, but can only afford $1.\"}"
	}
	hosted openrouter:m "$(short 1000)" "{\"status\":402,\"error\":\"Too much for your in-flight requests.\",$SOON}" abs
	run -0 label 1 --price 1,1
	contains "$output" "credit is low"
	same "$(jq .body.max_tokens requests | xargs) $(jq -r .state ledger)" "4128 900 900 done"
	for tokens in 20 1000; do
		hosted openrouter:m "$(short $tokens)"
		run -2 label 3 -j 1 --price 1,1
		contains "$output" "credit does not cover a reply this long"
	done
	count 2
}

@test "--max-calls holds through a shared ledger, and counts neither the cache nor a call turned away" {
	model '{"status":400}' x
	run -1 --separate-stderr label 9 --max-calls 3 --cache cache
	same "$(jq -sc 'map(.topic) | [length, (map(values) | length)]' <<<"$output")" '[9,3]'
	contains "$stderr" "the limit of --max-calls 3 is reached"
	count 4
	run -1 --separate-stderr label 9 --max-calls 0 --cache cache
	same "$(grep -c '"topic":"x"' <<<"$output")" 3

	model x
	for _ in 1 2 3 4; do
		FZ_MAX_CALLS=10 label 20 --ledger ledger >/dev/null 2>&1 3>&- &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" && false || same $? 1
	done
	count 10
	FZ_MAX_CALLS=10 label 1 --ledger ledger --max-calls none
	for wrong in -1 1.5 ten; do
		run -2 label 1 --max-calls $wrong
	done
}

@test "a generator ends well at --max-calls, and an outside agent refuses it" {
	model $'```\nf({n});\n```'
	run -0 --separate-stderr fz-gen -s instruct --topic sums -n 9 --max-calls 2 </dev/null
	same "${#lines[@]}" 2
	run -2 agent --source . --agent-command true --max-calls 2
	contains "$output" "--max-calls cannot hold"
}

@test "the calls that release 0.1.0 cached still answer, though the requests have changed" {
	cp -R "$ROOT/tests/formats/0.1.0-calls" cache
	model '{"status":500}'
	export {OPENAI,ANTHROPIC,OPENROUTER,GEMINI}_API_KEY=key
	for name in openai:{gpt-5-mini,gpt-6-sol} anthropic:claude-haiku-{4-5,5-5} gemini:gemini-2.5-flash openrouter:a/b; do
		same "$(label 1 -m "$name" --budget none --cache cache --max-calls 0 | jq -r .topic)" stored
	done
	FZ_BASE_URL='' run -2 --separate-stderr label 2 -j 1 -m openai:gpt-5-mini --budget 1 --cache cache --max-calls 0
	contains "${lines[0]}" '"topic":"stored"'
	contains "${lines[1]}" retired
}

@test "an agent's program that is missing or too old stops the calls, and says so" {
	mkdir old
	ln -s "$(command -v env)" "$(command -v fz-label)" old
	records 2 >input
	for program in claude codex; do
		run -2 env PATH="$PWD/old" fz-label -m $program:m input
		contains "$output" "check that $program is installed"
	done
	printf '#!/bin/sh\necho "error: unknown option --safe-mode" >&2\nexit 1\n' >old/claude
	chmod +x old/claude
	run -2 env PATH="$PWD/old" fz-label -m claude:m input
	contains "$output" "unknown option --safe-mode; check that claude is installed and up to date"
	run -2 fz-embed -m claude:m input
	ANTHROPIC_API_KEY=key run -2 fz-label -m claude:m --budget 1 input
	contains "$output" 'claude will pay with $ANTHROPIC_API_KEY'
	contains "$output" 'give --price'
}
