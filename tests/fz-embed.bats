load common
load triage

# cosine RECORD RECORD: of their builtin vectors, in hundredths.
cosine() {
	printf '%s\n' "$1" "$2" | fz-embed | while read -r record; do floats <<<"$record"; done |
		awk 'NR == 1 { split($0, a) } NR == 2 { for (i = 1; i <= NF; i++) sum += a[i] * $i }
			END { printf "%.0f", 100 * sum }'
}

@test "it follows the conventions, and streams" {
	follows_conventions fz-embed embedding
	model
	streams fz-embed
}

@test "a builtin vector is 2,048 little-endian floats, and never changes" {
	run -0 fz-embed <<<'{"title":"parseHTTP fails","text":"Crashing on größe 漢字","code":"f(1);"}'
	same "$(jq -r .embedding_model <<<"$output")" builtin
	same "$(floats <<<"$output" | awk '{ for (i = 1; i <= NF; i++) sum += $i * $i
		printf "%d %.4f", NF, sum }')" "2048 1.0000"
	same "$(floats <<<"$output" | awk '{ for (i = 1; i <= NF; i++)
		if ($i != 0) printf "%d:%.3f ", i, $i }')" "1:0.166 5:-0.279 536:0.279 616:0.166 664:0.166 706:0.371 \
1084:0.371 1165:-0.279 1225:-0.166 1250:-0.371 1312:-0.279 1539:-0.166 1825:-0.371 "
}

@test "builtin sees through case, suffixes, stop words, repeats and addresses" {
	same "$(cosine '{"text":"The parser crashes at 0x7ffe12345678"}' \
		'{"text":"crashed, CRASHING parsers 0x55aa00001000"}')" 100
	same "$(cosine '{"text":"setTimeout"}' '{"text":"set timeout"}')" 82
	same "$(cosine '{"text":"«gen\u00a0op»"}' '{"text":"op gen"}')" 100
	same "$(cosine '{"text":"gen_op"}' '{"text":"op gen"}')" 82
	same "$(cosine '{"text":"linker"}' '{"text":"preprocessor"}')" 0
	same "$(cosine '{"text":"this is it!"}' '{"text":"this  is it !"}')" 100
}

@test "builtin tells apart programs that differ in an operator, or only after a long start" {
	[ "$(cosine '{"code":"a << b"}' '{"code":"a / b"}')" -lt 50 ]
	local start
	start=$(seq -s ' ' 600)
	[ "$(cosine "{\"code\":\"$start $(seq -s ' ' 1000 1600)\"}" \
		"{\"code\":\"$start $(seq -s ' ' 2000 2600)\"}")" -lt 60 ]
}

@test "it reads a model's summary, but not a builtin one, nor fields that it does not know" {
	same "$(cosine '{"text":"linker","summary":"lexer","summary_model":"local:m"}' '{"text":"lexer"}')" 100
	same "$(cosine '{"text":"linker","summary":"lexer","summary_model":"builtin","group":"x"}' \
		'{"text":"linker"}')" 100
}

@test "--text chooses the text, and --all takes in records that are no findings" {
	same "$(fz-embed --all --text .topic <<<'{"verdict":"ok","topic":"unions","text":"x"}' | floats)" \
		"$(fz-embed <<<'{"text":"unions"}' | floats)"
	run -1 --separate-stderr fz-embed --text .topic <<<'{"text":"x"}'
	same "$(jq -r .error.message <<<"$output")" "nothing to embed: --text gave no words"
	run -2 fz-embed --text '.[' </dev/null
}

@test "a model's vectors are normalized, and each goes to its own record" {
	model '{"vectors":[[3,4],[0,-2]]}'
	printf '{"text":"%s"}\n' one two one >in
	fz-embed in >out
	same "$(while read -r record; do floats <<<"$record"; done <out)" $'0.6 0.8\n0 -1\n0.6 0.8'
	same "$(jq -r .embedding_model out | uniq)" local:e
	same "$(jq -c .body.input requests)" '["Report: one","Report: two"]'
}

@test "a model is paid once per signature, in batches" {
	model
	crashes 3000 5 >in
	fz-embed --batch 2 -j 1 in >out
	same "$(jq '.body.input | length' requests | xargs)" "2 2 1"
	jq -se 'map(.id) == [range(3000)] and (map(.embedding) | unique | length) == 5' out
}

@test "a model that fails is an error, never a switch to builtin" {
	model '{"status":400,"error":"no thanks"}' '{"vectors":[[0,0]]}'
	run -1 --separate-stderr fz-embed <<<'{"text":"one"}'
	same "$(jq -c '[.embedding, .error.tool]' <<<"$output")" '[null,"fz-embed"]'
	run -1 --separate-stderr fz-embed <<<'{"text":"one"}'
	same "$(jq -r .error.message <<<"$output")" "the model's vector is zero"
}

@test "the manual's examples run" {
	model
	crashes 4 2 >findings.ndjson
	run -0 run_examples fz-embed.1
	same "$(jq -r .embedding_model embedded.ndjson | uniq)" local:e
}
