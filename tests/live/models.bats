# Labelling and every strategy, with a real model. A small one writes poor programs, so these
# tests hold it to form only.
load live

history() {
	fz-mine "$ROOT"/examples/tcc/history/{alias,enums,generic}.c | fz-label -m builtin >history
}

# wrote STRATEGY [OPTION...]
wrote() {
	fz-gen -s "$@" -n 1 --lang c --max-tokens 96 --ledger ledger >made
	same "$(jq -c '[.gen.strategy, .gen.model, (.code | test("\\S")), (.code | test("```"))]' made)" \
		"[\"$1\",\"$FZ_MODEL\",true,false]"
	jq -se 'all(.state == "done" and .input_tokens > 0 and .output_tokens <= 96)' ledger
}

@test "a model labels snippets, and its cache replays that" {
	history
	run --separate-stderr fz-label -j 1 --cache cache --ledger ledger history
	[ "$status" -le 1 ]
	jq -se --arg model "$FZ_MODEL" 'all(.topic_model == $model or .error) and any(.error == null)' <<<"$output"
	same "$(fz-label --cache cache --ledger ledger history)" "$output"
	same "$(wc -l <ledger)" 3
}

@test "every strategy that starts from programs gives one" {
	history
	for strategy in few-shot retrieve complete retrieve-complete edit evolve; do
		wrote $strategy history
	done
}

@test "instruct and docs give programs" {
	wrote instruct --topic 'bit-fields'
	wrote docs <<<'{"title":"Case ranges","text":"A case label can be a range, as in: case 1 ... 9:"}'
}

@test "the model continues a program as a base model" {
	history
	wrote complete --base-model history
}

@test "a text that is too long for the embedding model still gets a vector" {
	jq -nc '{text: ([range(900) | "f\(.);"] | add)}' | fz-embed --context 100000 >embedded
	same "$(jq -c '[.embedding_model, .error]' embedded)" "[\"$FZ_EMBED_MODEL\",null]"
}
