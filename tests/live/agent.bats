# A small model need not find a bug, but what it writes must be run, judged and recorded.
load live

target=(--ext .c -- tcc -c @@ -o out.o)

# first_programs STRATEGY OPTION...: start agents until one has run a program, and check the records.
first_programs() {
	for seed in {1..8}; do
		fz-agent -n 1 --seed "$seed" --turns 2 --max-tokens 120 --about 'the tcc C compiler' \
			--transcripts talks "${@:2}" "${target[@]}" >tried || [ $? -eq 1 ]
		[ ! -s tried ] || break
	done
	same "$(jq -r .gen.strategy tried | sort -u)" "$1"
	same "$(jq .run.exit tried)" "$(fz-run -q tried "${target[@]}" | jq .run.exit)"
	same "$(tail -n 1 "talks/$seed-1.ndjson" | jq -r .role)" end
}

@test "black box: a real model's programs are run" {
	printf '# Enums\nAn enumerator is an integer constant.\n\n    enum e { A = 1, B };\n' >enums.md
	fz-mine --docs enums.md >pages
	first_programs black-box pages
	same "$(jq -r .topic tried | sort -u)" Enums
}

@test "white box: a real model's programs are run" {
	mkdir source
	printf 'void push(int depth)\n{\n\tassert(depth < 256); /* nested parentheses */\n}\n' >source/expr.c
	first_programs white-box --source source --tools json /dev/null
	same "$(jq -r .topic tried | sort -u)" expr.c
}
