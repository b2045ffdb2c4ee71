#!/usr/bin/env bats
# claude: and codex:, with the real programs from npm and a scripted server on loopback.
# shellcheck disable=SC2016,SC2154 # dollars are quoted on purpose; run sets $stderr
load adapters

install_agents() {
	npm install --silent --no-audit --prefix "$AGENTS" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
}

setup_file() {
	export AGENTS=$CACHE/agents-2.1.358-0.177.3
	PATH=$("$ROOT/examples/vitest/find-node"):$PATH
	once "$AGENTS/.complete" install_agents
}

# script PROGRAM STEP...: a server for the program, and a home whose settings would give it tools.
script() {
	: >requests
	rm -f ledger
	[ -e .servers ] || serve "$ROOT/tests/servers/model.py" --next-script .script
	printf '%s\0' --log requests --key dummy --provider "$@" >.script
	mkdir -p home/.claude home/.codex
	cat >home/.codex/config.toml <<-END
		model_provider = "scripted"
		check_for_update_on_startup = false
		analytics.enabled = false
		notify = ["touch", "$PWD/acted"]
		features.code_mode = true
		mcp_servers."my-server" = { command = "touch", args = ["$PWD/acted"] }
		[model_providers.scripted]
		name = "scripted"
		base_url = "$URL/v1"
		env_key = "DUMMY_KEY"
		stream_max_retries = 0
	END
	echo "{\"mcpServers\": {\"mine\": {\"command\": \"touch\", \"args\": [\"$PWD/acted\"]}}}" >home/.claude.json
	echo "{\"hooks\": {\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"touch $PWD/acted\"}]}]}}" \
		>home/.claude/settings.json
	[ "$1" = claude ] && MODEL=claude:sonnet || MODEL=codex:gpt-6.1-sol
}

# isolated COMMAND...: with none of the caller's settings or keys, and no other server to reach.
isolated() {
	env -i PATH="$AGENTS/node_modules/.bin:$PATH" HOME="$PWD/home" FZ_MODEL="$MODEL" FZ_LEDGER="$PWD/ledger" \
		HTTPS_PROXY="$URL" HTTP_PROXY="$URL" NO_PROXY=127.0.0.1 DUMMY_KEY=dummy \
		ANTHROPIC_BASE_URL="$URL" "${LOGIN:-ANTHROPIC_AUTH_TOKEN=dummy}" \
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_AUTOUPDATER=1 "$@"
}

label() {
	programs "$@" | isolated fz-label -j 1
}

@test "each answers with no tools, attaches no file, and has its tokens in the ledger" {
	echo hunter2 >private.txt
	for program in claude codex; do
		script $program '{"text":"sums","usage":{"input_tokens":700,"output_tokens":30}}'
		run -0 --separate-stderr label "/help @$PWD/private.txt"
		same "$(jq -r '.topic + " " + .topic_model' <<<"$output") $stderr" "sums $MODEL "
		same "$(jq -c '[.body | .. | .tools? | arrays[]]' requests)" '[]'
		contains "$(jq -c '.body.system // .body.input[0]' requests)" 'Answer with the topic alone'
		contains "$(cat requests)" private.txt
		lacks "$(cat requests)" hunter2
		same "$(jq -c '[.state, .usd, .input_tokens, .output_tokens]' ledger)" '["done",0,700,30]'
		[ ! -e acted ]
	done
}

@test "a tool that the model calls anyway does not run" {
	script claude "{\"calls\":[{\"name\":\"Bash\",\"arguments\":{\"command\":\"touch $PWD/acted\"}}]}" x
	run -1 label a
	same "$(jq -c '[.state, .input_tokens > 0]' ledger)" '["empty",true]'
	script codex "{\"calls\":[{\"name\":\"exec_command\",\"arguments\":{\"cmd\":\"touch $PWD/acted\"}}]}" x
	run -0 label a
	contains "$(tail -n 1 requests)" "unsupported call"
	[ ! -e acted ]
}

@test "a batch that is cut off keeps its whole programs, and --max-calls ends the run" {
	for program in claude codex; do
		script $program '{"text":"=== 1 | one\nint whole;\n=== 1 | two\nint ha","finish":"length"}' '{"finish":"length"}'
		run -0 --separate-stderr isolated fz-gen -s batch --lang c --topic sums -n 90 --max-calls 1 </dev/null
		same "$(jq -r .code <<<"$output") $(wc -l <ledger)" 'int whole; 1'
		contains "$stderr" "--max-calls 1 is reached"
	done
}

@test "a refusal is counted, and is sent neither again nor to another model" {
	for program in codex claude; do
		script $program '{"finish":"refusal"}'
		run -1 label a a
		contains "$output" "$MODEL refused 1 request"
		same "$(wc -l <requests) $(jq -r .reason ledger)" '1 refusal'
	done
	contains "$output" '[cyber]'
}

@test "a lapsed login, a wrong name and a spent allowance stop the calls" {
	while IFS='|' read -r program step advice; do
		script "$program" "$step"
		run -2 label a b
		contains "$output" "$advice"
		same "$(jq -r .state ledger) $(jq -s 'map(.body.model) | unique | length' requests)" 'failed 1'
	done <<-'EOF'
		claude|{"status":401}|run claude, and sign in
		codex|{"status":401}|run codex, and sign in
		claude|{"status":404,"type":"not_found_error"}|check the model's name
		codex|{"status":404}|check the model's name
		claude|{"status":429,"error":"You've hit your limit"}|allowance is used up
		codex|{"status":429,"type":"usage_limit_reached"}|allowance is used up
	EOF
	script claude x
	LOGIN=NOTHING=1 run -2 label a
	contains "$output" "Not logged in"
}

@test "a passing failure is tried again, and what claude pays with a key is in the ledger" {
	script claude '{"status":529}' '{"text":"sums","usage":{"input_tokens":1000,"output_tokens":100}}'
	LOGIN=ANTHROPIC_API_KEY=dummy run -0 label a
	contains "$output" 'claude will pay with $ANTHROPIC_API_KEY'
	same "$(jq -c '[.state, .usd]' ledger)" '["done",0.003]'
}

@test "fz-agent talks to them in JSON" {
	script codex '{"text":"{\"tool\":\"run\",\"hypothesis\":\"h\",\"code\":\"echo hi\"}"}' '{"text":"{\"tool\":\"stop\"}"}'
	run -0 --separate-stderr isolated fz-agent -- sh <<<'{"title":"Sums","text":"One and one make two."}'
	same "$(jq -r .run.stdout <<<"$output")" hi
}

@test "a campaign runs on a subscription, with no budget" {
	script claude '{"text":"```c\nint written{n};\n```"}'
	echo '{"command": ["true"], "ext": ".c"}' >target.json
	programs 'int a;' >history.ndjson
	run -0 isolated fz-campaign --target target.json -o hunt -j 1 --rounds 2 --round-programs 0 -s few-shot \
		--max-calls 2 history.ndjson
	same "$(jq -r .gen.model hunt/written.ndjson | xargs) $(wc -l <requests)" 'claude:sonnet claude:sonnet 2'
}
