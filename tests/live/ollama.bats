# The client against a real Ollama, which imports the models that llama-server uses.
load live

setup_file() {
	local cache=${FZ_EXAMPLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/fz} log=$BATS_FILE_TMPDIR/log
	PATH=$PATH:$cache/ollama/bin
	if ! command -v ollama && command -v micromamba; then
		micromamba create -q -y -p "$cache/ollama" --override-channels -c conda-forge 'ollama=*=cpu*'
	fi
	command -v ollama || return 0

	HOME=$BATS_FILE_TMPDIR OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 ollama serve >"$log" 2>&1 3>&- &
	export OLLAMA_PID=$!
	eventually grep -q 'Listening on' "$log"
	OLLAMA_HOST=$(grep -o 'Listening on [0-9.:]*' "$log" | cut -d ' ' -f 3)
	export OLLAMA_HOST
	import chat "${FZ_LOCAL_MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}"
	import embed "${FZ_LOCAL_EMBED_MODEL:-sentence-transformers/all-MiniLM-L6-v2}"
}

# import NAME MODEL
import() {
	local file=$BATS_FILE_TMPDIR/Modelfile
	printf 'FROM %s\nPARAMETER num_thread 1\n' "$("$ROOT/examples/local-model/get-model" "$2")" >"$file"
	ollama create "$1" -f "$file"
}

teardown_file() {
	[ -z "${OLLAMA_PID-}" ] || kill "$OLLAMA_PID"
}

ollama_or_skip() {
	[ -n "${OLLAMA_PID-}" ] || skip "no ollama, and no micromamba to install it"
	export FZ_MODEL=ollama:chat FZ_EMBED_MODEL=ollama:embed FZ_LEDGER=ledger
	export FZ_BASE_URL=http://$OLLAMA_HOST/v1 FZ_EMBED_BASE_URL=http://$OLLAMA_HOST/v1
}

@test "Ollama chats and completes, within the limit on tokens" {
	ollama_or_skip
	programs $'int main(void)\n{\n\treturn 0;\n}' >history
	same "$(fz-gen -s edit -n 1 --lang c --max-tokens 64 history | jq -r .gen.model)" ollama:chat
	same "$(fz-gen -s complete --base-model -n 1 --lang c --max-tokens 64 history | jq -r .gen.model)" ollama:chat
	jq -se 'all(.state == "done" and .input_tokens > 0 and .output_tokens <= 64)' ledger
}

@test "Ollama embeds, and its vector is llama-server's" {
	echo '{"text":"The compiler crashes on an empty union."}' >report
	fz-embed report >theirs
	ollama_or_skip
	fz-embed report >ours
	python3 - theirs ours <<-'EOF'
		import array, base64, json, sys
		a, b = (array.array("f", base64.b64decode(json.load(open(f))["embedding"])) for f in sys.argv[1:])
		assert len(a) == len(b) and sum(x * y for x, y in zip(a, b)) > 0.99
	EOF
}

@test "a model that Ollama does not have stops the run" {
	ollama_or_skip
	run -2 fz-label -m ollama:unheard-of <<<'{"code":"x"}'
	contains "$output" "check the model's name"
}
