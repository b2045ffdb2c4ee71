# How examples/local-model fails. `make test-live` and `make demo-local` show it working.
load common

@test "a model that cannot be had is an error that names the variable, and nothing else runs" {
	mkdir stubs
	ln -s "$(type -P false)" stubs/llama-server
	serve python3 -uc 'import http.server as h
s = h.HTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler); print(s.server_port); s.serve_forever()' 2>/dev/null
	export PATH=$PWD/stubs:$PATH FZ_EXAMPLE_CACHE=$PWD/cache HF_ENDPOINT=$URL no_proxy=127.0.0.1
	export FZ_LOCAL_MODEL=owner/repo/chat.gguf FZ_LOCAL_EMBED_MODEL=./missing.gguf

	run -2 "$ROOT/examples/local-model/serve" touch ran
	contains "$output" "set \$FZ_LOCAL_MODEL to"
	same "$(ls -A cache/models)" ""

	mkdir -p owner/repo/resolve/main
	echo weights >owner/repo/resolve/main/chat.gguf
	run -2 "$ROOT/examples/local-model/serve" touch ran
	contains "$output" "set \$FZ_LOCAL_EMBED_MODEL to"
	same "$(cat cache/models/owner/repo/chat.gguf)" weights

	FZ_LOCAL_EMBED_MODEL=$FZ_LOCAL_MODEL run -2 "$ROOT/examples/local-model/serve" touch ran
	contains "$output" "llama-server did not start"
	[ ! -e ran ]
}
