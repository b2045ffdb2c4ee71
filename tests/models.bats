# The model client, through fz-label, against a server that copies each provider's ways.
# shellcheck disable=SC2016,SC2154 # dollars are quoted on purpose; run sets $stderr
load common
load models

@test "every provider answers, with the parameters that its models accept" {
	for name in openai:{gpt-4o-mini,gpt-6.1-terra,gpt-6-sol} anthropic:claude-{haiku-4-5,sonnet-5-5,opus-5-5} \
		gemini:gemini-3.5-flash-lite ollama:qwen2.5-coder; do
		hosted "$name" abs
		same "$(label 1 | jq -r '.topic + " " + .topic_model')" "abs $name"
	done
	same "$(jq -c '.body | [.max_tokens, .max_completion_tokens]' requests)" '[32,null]'
	hosted openrouter:qwen/qwen3-coder abs
	same "$(label 1 --price 1,1 | jq -r .topic)" abs
	same "$(label 1 -m 'cmd:grep -o "f(1)"' | jq -r .topic)" 'f(1)'
}

@test "a hosted provider needs a key, a budget and a price" {
	run -2 label 1 -m openai:gpt-4o-mini
	contains "$output" "give --budget"
	run -2 label 1 -m openai:gpt-4o-mini --budget 1
	contains "$output" OPENAI_API_KEY
	run -2 label 1 -m openai:unheard-of --budget 1
	contains "$output" "give --price"
	for wrong in '-m gpt-4o' '-m local:' '-m local:m --budget 1,5' '-m local:m --price 3' \
		'-m local:m --base-url localhost:1' '-m anthropic:m --base-model --dry-run'; do
		# shellcheck disable=SC2086
		run -2 label 1 $wrong
	done
}

@test "--dry-run prints the requests, needs no key, and touches nothing" {
	run -0 label 2 -m anthropic:claude-haiku-4-5 --dry-run --ledger ledger --cache cache
	same "$(jq -c '[.model, .system[0].cache_control.type, .messages[-2].content[0].cache_control.type]' <<<"$output" | uniq -c | xargs)" \
		'2 [claude-haiku-4-5,ephemeral,ephemeral]'
	same "$(ls)" ""
}

@test "each provider's usage is priced as it means it" {
	hosted openai:gpt-4o-mini '{"text":"x","usage":{"prompt_tokens":1000,"completion_tokens":10,"total_tokens":1010,"prompt_tokens_details":{"cached_tokens":800}}}'
	label 1
	cost $((30 + 60 + 6))
	same "$(jq -c 'del(.time, .usd)' ledger)" \
		'{"tool":"fz-label","model":"openai:gpt-4o-mini","state":"done","input_tokens":1000,"cached_tokens":800,"output_tokens":10}'
	rm ledger
	hosted anthropic:claude-haiku-4-5 '{"text":"x","usage":{"input_tokens":100,"output_tokens":10,"cache_read_input_tokens":500,"cache_creation_input_tokens":400}}'
	label 1
	cost $((100 + 50 + 50 + 500))
	rm ledger
	hosted gemini:gemini-3.5-flash-lite '{"text":"x","usage":{"prompt_tokens":100,"completion_tokens":2,"total_tokens":1100}}'
	label 1
	cost $((30 + 2500))
	rm ledger
	hosted openrouter:a/b '{"text":"x","usage":{"cost":0.00001,"cost_details":{"upstream_inference_cost":0.0002}}}'
	label 1 --price 1,1
	cost 210
}

@test "a ledger line that a kill tore costs neither the run nor the next line" {
	printf '{"usd":0.25}\n{"tool":"fz-label","sta' >ledger
	label 1 -m 'cmd:echo abs' --price 1,1 --budget 1 --ledger ledger
	same "$(tail -n 1 ledger | jq -r .state)" 'done'
	run -1 label 1 -m 'cmd:echo abs' --price 1,1 --budget 0.25 --ledger ledger
	contains "$output" budget
	printf '{' >ledger
	label 1 -m 'cmd:echo abs' --ledger ledger
	label 1 -m 'cmd:echo abs' --ledger ledger
	same "$(grep -c '"done"' ledger)" 2
}

@test "a reply without usage, or with half of it, costs the worst case" {
	model '{"text":"x","usage":null}' '{"text":"x","usage":{"completion_tokens":null,"total_tokens":null}}'
	label 2 --price 0,1 --ledger ledger
	cost 64
}

@test "calls that yield nothing are counted" {
	hosted anthropic:claude-haiku-4-5 '{"finish":"refusal"}' '{"finish":"length"}'
	run -1 label 2 -j 1
	contains "$output" "the model refused"
	contains "$output" "used all its tokens"
	same "$(jq -sc 'map([.state, .usd > 0]) | [length, unique]' ledger)" '[2,[["empty",true]]]'
}

@test "a permanent failure stops at once, says what to do, and loses no record" {
	while IFS='|' read -r name step advice; do
		hosted "$name" "$step"
		run -2 --separate-stderr label 5 -j 1 --price 1,1
		count 1
		contains "$stderr" "$advice"
		same "${#stderr_lines[@]} $(jq -r .error.tool <<<"$output" | uniq -c | xargs)" "1 5 fz-label"
		cost 0
	done <<-'EOF'
		openai:m|{"status":429,"type":"insufficient_quota","code":"credit_balance_exhausted"}|no credit
		openai:m|{"status":404,"code":"model_not_found"}|check the model's name
		openai:m|{"status":400,"error":"Unsupported parameter: 'temperature'"}|--models
		openai:m|{"status":429,"headers":{"retry-after":"3600"}}|try again later
		openai:m|{"status":302,"headers":{"location":"/elsewhere"}}|base URL
		openrouter:m|{"body":{"error":{"code":402,"message":"Pay"}}}|no credit
		anthropic:m|{"status":400,"error":"Your credit balance is too low"}|no credit
	EOF
}

@test "a bad key is named by its variable, and its value shows nowhere" {
	for name in openai:m gemini:m anthropic:m; do
		hosted "$name" x
		variable=$(tr '[:lower:]' '[:upper:]' <<<"${name%:*}")_API_KEY
		export "$variable=sk-wrong-456"
		run -2 label 1 --price 1,1 --cache cache
		contains "$output" "provided: [key]; check the key in \$$variable"
		lacks "$output$(cat ledger)" sk-wrong
	done
	hosted openai:gpt-4o-mini 'is sk-secret-123'
	OPENAI_API_KEY=$'sk-secret-123\r' run -0 label 1 --cache cache
	lacks "$output$(cat ledger cache/*)" sk-secret
}

@test "nor does a key that the server escapes, or a password in the address" {
	model '{"status":401,"body":"{\"error\":\"bad key ab\\/cd\\u002Bef\"}"}' '{"fault":"drop"}'
	FZ_API_KEY=ab/cd+ef run -2 label 1
	contains "$output" "bad key [key]; check"
	lacks "$output" cd+ef
	run -1 label 1 --retries 0 --base-url "${FZ_BASE_URL/\/\////me:hunter2@}"
	contains "$output" "\"message\":\"$FZ_BASE_URL: "
	lacks "$output" hunter2
}

@test "passing failures are retried, on one line of the ledger" {
	hosted anthropic:claude-haiku-4-5 "{\"status\":"{529,429,500}",$SOON}" \
		'{"status":400,"headers":{"x-should-retry":"true","retry-after":"Wed, 21 Oct 2015 07:28:00 GMT"}}' abs
	same "$(label 1 | jq -r .topic)" abs
	count 5
	same "$(jq -r .state ledger)" "done"
	hosted openrouter:m "{\"status\":502,$SOON}" abs
	same "$(label 1 --price 1,1 | jq -r .topic)" abs
}

@test "a failure that is the record's own is not retried, and the rest go on" {
	model '{"status":400,"type":"exceed_context_size_error"}' '{"status":500,"headers":{"x-should-retry":"false"}}' \
		'{"status":403,"error":"flagged by moderation"}' '{"body":{"choices":[]}}' abs
	run -1 --separate-stderr label 5 -j 1
	same "$(jq -sc 'map(.topic)' <<<"$output")" '[null,null,null,null,"abs"]'
	count 5
}

@test "a server that only fails is given up" {
	model "{\"status\":500,$SOON}"
	run -2 --separate-stderr label 100 -j 1 --retries 1
	count 20
	same "${#lines[@]}" 100
	contains "$stderr" "every call is failing"
}

@test "a server that is not there is named" {
	model x
	kill "$(cat .servers)"
	wait "$(cat .servers)" || true
	run -2 label 1 --retries 0 --price 1,1 --ledger ledger
	contains "$output" "is the server running at that address?"
	cost 0
}

@test "a stall, a dropped connection and half a reply each cost the worst case, and are sent once" {
	model x '{"fault":"drop"}' '{"fault":"half"}' '{"body":"<html>"}' '{"status":504}'
	run -1 label 5 -j 1 --retries 0 --price 0,1 --ledger ledger
	count 5
	model '{"fault":"hang"}'
	run -1 label 1 --retries 0 --call-timeout 0.5 --price 0,1 --ledger ledger
	same "$(jq -r .state ledger | xargs)" "done lost lost lost lost lost"
	cost $((1 + 5 * 32))
}

@test "a proxy is not asked for a server on this machine" {
	model abs
	base=$FZ_BASE_URL
	serve "$ROOT/tests/servers/model.py" proxied
	same "$(http_proxy=$URL no_proxy='' label 1 --base-url "$base/" | jq -r .topic)" abs
}

@test "a spent budget passes records on with an error, and a larger one goes on from there" {
	model '{"text":"x","usage":{"completion_tokens":20}}'
	export FZ_LEDGER=ledger
	run -1 --separate-stderr label 10 --price 0,1000 --budget 0.1
	same "$(jq -sc 'map(.topic) | [length, (map(values) | length)]' <<<"$output")" '[10,4]'
	contains "$stderr" 'the budget of $0.1 has no room'
	run -1 label 10 --price 0,1000 --budget 0.15
	count 6
	cost 120000
}

@test "a price that proves too low stops the calls" {
	hosted openrouter:m '{"text":"x","usage":{"cost":0.2}}'
	run -1 label 9 -j 1 --price 1,1
	contains "$output" "the budget cannot hold until --price is right"
	count 1
}

@test "a rule that lifts the reply's limit, or asks for several, raises the worst case" {
	model '{"text":"x","usage":null}'
	for change in '"max_tokens":null' '"n":3'; do
		echo "[{\"match\":\"*\",\"set\":{$change}}]" >rules
		label 1 --models rules --price 0,1 --ledger ledger
	done
	cost $((4096 + 3 * 32))
}

@test "eight processes never pass a shared budget, through retries, 429s and kill -9" {
	usage='"text":"x","usage":{"completion_tokens":32}'
	model --cycle --delay 0.02 '{"when":"doomed","fault":"hang"}' "{$usage}" "{\"status\":429,$SOON}" \
		'{"text":"x"}' "{\"status\":500,$SOON}" "{$usage,\"fault\":\"half\"}" "{$usage}"
	options=(--price "1,1000" --budget 3 --ledger ledger --retries 50 -j 8)
	records 200 >input
	programs doomed{1..8} >doomed
	fz-label "${options[@]}" doomed 3>&- &
	victim=$!
	eventually requested 8
	for n in {1..7}; do
		fz-label "${options[@]}" input >"out$n" 2>/dev/null 3>&- &
		pids+=($!)
	done
	eventually requested 40
	kill -9 $victim
	for pid in "${pids[@]}"; do
		wait "$pid" && false || same $? 1
	done
	same "$(cat out? | wc -l)" 1400
	same "$(jq -s 'map(select(.state == "pending")) | length' ledger)" 8
	# What the server would bill, with its eight unanswered calls at their longest.
	billed=$(jq -s '(map(.usage | values | .prompt_tokens + 1000 * .completion_tokens) | add + 8 * 31000) / 1e6' requests)
	jq -se --argjson billed "$billed" 'map(.usd) | add | $billed <= . and . <= 3 and . > 2.96' ledger
}

@test "a ledger is checked before use, and may have been edited" {
	model x
	records 1 >ledger
	run -2 label 1 --ledger ledger
	contains "$output" "is this a ledger?"
	printf '\xef\xbb\xbf{"usd":0.5}\r\n\r\n{"usd":0.45}' >ledger
	run -1 label 30 -j 1 --ledger ledger --budget 1 --price 0,1000
	same "$(jq -s 'map(.usd) | add <= 1' ledger) $(jq -s length ledger)" "true $((2 + $(wc -l <requests)))"
	requested 18
}

@test "a full disk under the ledger stops calls, and loses no record" {
	model x
	records 20 >input
	run -1 --separate-stderr bash -o pipefail -c '(ulimit -f 1; fz-label -j 1 --ledger ledger input 2>&4) 4> >(cat >&2) | cat'
	same "${#lines[@]}" 20
	count "$(jq -s length ledger)"
	contains "$stderr" "ledger: File too large"
}

@test "the cache replays each sample once, free, and outlives a damaged file" {
	model 'topic {n}'
	programs a a a >input
	fz-label -j 1 --cache cache input >first
	same "$(jq -r .topic first | xargs)" "topic 1 topic 2 topic 3"
	same "$(fz-label --cache cache --price 1,1 --budget 0 input)" "$(cat first)"
	count 3
	truncate -s 9 cache/*-1.json
	same "$(fz-label --cache cache input | jq -r .topic | xargs)" "topic 1 topic 4 topic 3"
}

@test "the cache keeps a refusal, but not a reply that the server broke" {
	model '{"finish":"error"}' '{"finish":"refusal"}' abs
	for cause in "failed in the middle" refused refused; do
		run -1 label 1 --cache cache
		contains "$output" "$cause"
	done
	count 2
}

@test "a reply of any shape is an answer or an error, and loses no record" {
	local steps=() shape
	for shape in null 7 '[]' '{"choices":[{"message":7}],"content":7,"data":7,"usage":7}' \
		'{"choices":[{"message":{"content":[]}}],"content":[7,{"type":"text","text":7}],"data":[7]}' \
		'{"choices":{},"content":[{"type":"tool_use"}],"data":[{"index":-1,"embedding":[1]}]}' \
		'{"data":[{"embedding":["1"]}],"usage":{"prompt_tokens":1e300,"completion_tokens":-1}}'; do
		steps+=("{\"body\":$shape}")
	done
	records 7 >input
	for tool in 'fz-label -m local:m' 'fz-summarize -m anthropic:m' 'fz-embed -m local:m --batch 1'; do
		provider=${tool#*-m }
		hosted "${provider%%:*}:m" "${steps[@]}"
		# shellcheck disable=SC2086
		FZ_API_KEY=sk-secret-123 run -1 --separate-stderr $tool --base-url "$FZ_BASE_URL" --price 0,0 input
		same "$(jq -sc 'map(select(.error).code) | unique | length' <<<"$output")" 7
		count 7
	done
}

@test "of Anthropic's reply, only what is a block goes back to it" {
	hosted anthropic:m '{"body":{"content":[{"type":"text","text":"Hm."},7]}}' '{"text":"{\"tool\":\"stop\"}"}'
	run -1 fz-agent --tools json --price 0,0 -- true <<<'{"title":"Sums","text":"One and one make two."}'
	same "$(jq -c 'select(.n == 2).body.messages[1].content' requests)" \
		'[{"type":"text","text":"Hm.","cache_control":{"type":"ephemeral"}}]'
}

@test "kill -9 leaves the records that were answered, whole" {
	model '{"when":"f\\(3\\)","fault":"hang"}' x
	records 4 >input
	written() { [ "$(wc -l <out)" = 2 ]; }
	for tool in fz-label fz-summarize 'fz-embed --batch 1'; do
		: >out
		$tool -m local:m --base-url "$FZ_BASE_URL" input >out 3>&- &
		eventually written
		kill -9 $!
		wait $! || same $? 137
		same "$(jq -sc 'map([.code, .error])' out)" '[["f(1)",null],["f(2)",null]]'
	done
}

@test "-j calls are in flight together, and no more" {
	model '{"fault":"hang"}'
	records 300 >input
	(ulimit -Sn 128 && exec fz-label -j 256 --ledger ledger input) 3>&- &
	eventually requested 256
	kill $!
	wait $! || same $? 143
	same "$(wc -l <ledger)" 256
}

@test "--models adds to the prices and rules, and a slip in it is refused" {
	echo '[{"match":"openai:gpt-5-*","price":{"input":0,"output":1},"reasoning_tokens":100,"set_with_tools":{}}]' >rules
	hosted openai:gpt-5-new '{"text":"x","usage":null}'
	FZ_MODELS=rules label 1
	cost 132
	label 1 --models "$ROOT/lib/model/models.json" --price 1,1
	for wrong in '{}' '[{}]' '[1]' '[{"match":"*","price":{"input":1,"output":"2"}}]' '[{"match":"*","prices":{}}]' \
		'[{"match":"*","price":{"input":1}}]' '[{"match":"*","context":-1}]' '['; do
		echo "$wrong" >rules
		run -2 label 1 --models rules
	done
}

@test "prompts can be replaced, and values are never expanded" {
	mkdir prompts
	printf 'For {{about}}: int a[1][1] = {{1}};\r\nIn {{lang}}.\r\n{{primer}}\r\n' >prompts/label.txt
	echo 'Know {{about}}.' >primer
	run -0 label 1 -m local:m --dry-run --prompts prompts --about tcc --primer primer
	same "$(jq -r '.messages[0].content' <<<"$output")" $'For tcc: int a[1][1] = {{1}};\nKnow {{about}}.'
	run -2 label 1 -m local:m --dry-run --prompts missing
}

@test "a missing primer or folder of prompts is refused before any record is read" {
	for option in --primer --prompts; do
		run -2 --separate-stderr fz-summarize -m cmd:cat $option missing <<<'{"verdict":"ok"}'
		same "$output" ""
		contains "$stderr" "missing: "
	done
}

@test "vectors go to their own records, packed or not, and a wrong number of them is an error" {
	reports=$'{"text":"a"}\n{"text":"b"}'
	for provider in openai gemini; do
		hosted $provider:m '{"vectors":[[1,0],[0,1]]}' '{"vectors":[[1,0]]}' '{"vectors":[[1,0],[1]]}'
		options=(-m "$FZ_MODEL" --base-url "$FZ_BASE_URL" --price "1,0")
		same "$(fz-embed "${options[@]}" <<<"$reports" | jq -r .embedding | xargs)" "AACAPwAAAAA= AAAAAAAAgD8="
		for _ in 1 2; do
			run -1 fz-embed "${options[@]}" <<<"$reports"
			contains "$output" "one vector for each text"
		done
	done
	same "$(fz-embed -m "cmd:jq -c '[0, length]'" <<<"$reports" | jq -r .embedding | xargs)" "AAAAAAAAgD8= AAAAAAAAgD8="
	run -2 fz-embed -m anthropic:m --dry-run <<<"$reports"
}

@test "a text that is too long to embed is shortened, and llama-server's other refusals stop the run" {
	model '{"when":"x{600}","status":500,"error":"input is too large to process. increase the physical batch size"}' \
		'{"vectors":[[1,0]]}' '{"status":501,"error":"This server does not support embeddings."}'
	jq -nc '{text: ("x" * 1000)}' >long
	same "$(fz-embed -m local:m --base-url "$FZ_BASE_URL" --text .text long | jq -r .embedding)" AACAPwAAAAA=
	same "$(jq '.body.input[0] | length' requests | xargs)" "1000 666 444"
	run -2 fz-embed -m local:m --base-url "$FZ_BASE_URL" <<<'{"text":"a"}'
	contains "$output" "--embeddings"
}

@test "a command that fails, is missing, floods or stalls is an error, and leaves no process" {
	run -1 label 1 -m 'cmd:exit 3'
	contains "$output" "the command exited with status 3"
	run -2 label 1 -m cmd:no-such-command
	run -1 label 1 -m 'cmd:head -c 70000000 /dev/zero; sleep 600'
	contains "$output" "the reply is over 64 MiB"
	run -1 label 1 -m 'cmd:sleep 600 & echo $! >pid; wait' --call-timeout 1 --retries 0
	contains "$output" Timeout
	gone() { ! grep -qs '^State:.[^Z]' "/proc/$(cat pid)/status"; }
	eventually gone
}

@test "the manual has a working line for each provider" {
	records 1 >history.ndjson
	mkdir stubs
	printf '#!/bin/sh\necho "f(0);"\n' >stubs/llm
	cat >stubs/claude <<-'END'
		#!/bin/sh
		echo '{"type":"assistant","message":{"content":[{"type":"text","text":"f(0);"}]}}'
		echo '{"type":"result"}'
	END
	cat >stubs/codex <<-'END'
		#!/bin/sh
		[ "$1" = exec ] || exec echo []
		echo '{"item":{"type":"agent_message","text":"f(0);"}}'
		echo '{"type":"turn.completed"}'
	END
	chmod +x stubs/*
	model
	# Each line meets a server of its provider's kind.
	# shellcheck disable=SC2317 # called by the examples
	fz-gen() {
		local provider=${2%%:*}
		[[ $provider =~ cmd|claude|codex ]] || printf '%s\0' --provider "$provider" $'```\nf({n});\n```' >.script
		[[ $provider != local ]] || set -- "$@" --base-url "$FZ_BASE_URL"
		command fz-gen "$@" -n 1
	}
	export -f fz-gen
	export {OPENAI,ANTHROPIC,OPENROUTER,GEMINI}_API_KEY=sk-secret-123
	PATH=$PWD/stubs:$PATH run -0 run_examples fz-models.7
	same "$(jq -rR 'fromjson? | objects | .gen.model | values | split(":")[0]' <<<"$output" | xargs)" \
		"openai anthropic openrouter gemini claude codex ollama local cmd"
}
