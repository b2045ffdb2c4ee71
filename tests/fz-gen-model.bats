# fz-gen's strategies that ask a model, against a scripted one.
# shellcheck disable=SC2016,SC2154 # backticks are Markdown; run sets $stderr
load common

NEW=$'```c\nint made{n};\n```'

model() {
	: >requests
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

# Twelve programs of three lines, on the topics t0, t1 and t2.
history() {
	jq -nc 'range(12) | {id: ., lang: "c", topic: "t\(. % 3)", title: "Bug number \(.)",
		code: "int a\(.);\nint b\(.);\nint c\(.);\n"}' >history
}

requested() {
	[ "$(wc -l <requests)" -ge "$1" ]
}

last_messages() {
	jq -r '(.body // .).messages[-1].content' "$@"
}

@test "few-shot shows six examples, then the topic, and records what it made" {
	history
	model $'Bug: it breaks\n```c\nint made{n};\n```\nEnjoy!'
	run -0 --separate-stderr fz-gen -n 1 --seed 7 --topic unions --about tcc --ledger ledger history
	same "$stderr" ""
	same "$(jq -c 'del(.id) | .gen.parents |= (unique | length)' <<<"$output")" \
		'{"lang":"c","topic":"unions","title":"it breaks","code":"int made1;\n","gen":{"strategy":"few-shot","model":"local:m","seed":7,"parents":6}}'
	first=$(jq '.gen.parents[0]' <<<"$output")
	same "$(jq -c '.body | [.temperature, .top_p, (.messages | length)]' requests)" '[0.8,0.95,14]'
	contains "$(jq -r '.body.messages[2].content' requests)" "Bug: Bug number $first"$'\n```c\n'"int a$first;"
	contains "$(last_messages requests)" "Topic: unions"
	same "$(jq -c '[.topic, .strategy]' ledger)" '["unions","few-shot"]'
}

@test "requests share all but their last message, ten at a time" {
	history
	same "$(fz-gen -m local:m --dry-run -n 20 --seed 1 history | jq -c '.messages[:-1]' | uniq -c | awk '{ print $1 }' | xargs)" "10 10"
}

@test "programs are spread evenly over topics, also when some calls give nothing" {
	history
	model --cycle "$NEW" "$NEW" 'I cannot help with that.'
	run -0 --separate-stderr fz-gen -n 9 -j 1 history
	same "$(jq -r .topic <<<"$output" | sort | uniq -c | xargs)" "3 t0 3 t1 3 t2"
	same "$stderr" "fz-gen: 4 of 13 calls gave nothing: 0 duplicate, 4 without code, 0 refused or failed"
}

@test "given topics come in order, a share for each mention, and instruct reads no input" {
	model "$NEW"
	printf '\xef\xbb\xbfa\r\n\r\nb c\r\na\r\n' >topics
	same "$(fz-gen -s instruct --topics topics --topic d -n 5 <<<broken | jq -r .topic | paste -sd '|')" 'a|b c|a|d|a'
}

@test "replies that are chatty, bare, cut off, repeated or refused give clean code or a count" {
	history
	model $'Sure! Here it is:\n\n```c\nint one;\n```\n\nThis declares a variable.' 'int two(void) { return 2; }' \
		'{"finish":"length","text":"```c\nint three(void) {\n\tf();\n\tg(1, "}' \
		$'```\nint one;\n```' $'```\nint a0;\nint b0;\nint c0;\n```' '{"finish":"refusal"}' '{"status":400}' '' \
		$'<think>```c\nint no;\n```</think>\n```c\nint four;\n```'
	run -0 --separate-stderr fz-gen -n 4 -j 1 history
	same "$(jq -r .code <<<"$output" | xargs)" 'int one; int two(void) { return 2; } int three(void) { f(); } int four;'
	contains "$stderr" "5 of 9 calls gave nothing: 2 duplicate, 1 without code, 2 refused or failed"
}

@test "a model that gives nothing new is not paid for ever" {
	history
	model $'```\nint same;\n```'
	run -1 --separate-stderr fz-gen -j 1 history
	same "${#lines[@]} $(wc -l <requests)" "1 25"
	contains "$stderr" "giving up"
}

@test "complete joins a program's start to the model's rest, once, and keeps its files" {
	jq -nc '{id: "p", lang: "python", code: "def f():\n    old()\n", stdin: "in", files: {"a.py": "x"}}' >history
	model $'Here:\n```python\n    new()\n```' $'```python\ndef f():\n    whole()\n```'
	run -0 fz-gen -s complete -n 2 -j 1 history
	same "$(jq -c '[.code, .stdin, .files, .gen.parents]' <<<"$output")" \
		'["def f():\n    new()\n","in",{"a.py":"x"},["p"]]
["def f():\n    whole()\n","in",{"a.py":"x"},["p"]]'
	lacks "$(last_messages requests)" old
}

@test "a base model continues a document" {
	history
	model $' deep\n```c\nint x;\n' 'int y;' 'int z;'
	same "$(fz-gen --base-model -n 1 history | jq -r .code)" 'int x;'
	same "$(fz-gen -m local:coder-base -s instruct --topic t -n 1 --lang c | jq -r .code)" 'int y;'
	run -0 fz-gen --base-model -s complete -n 1 history
	start=$(jq -sr '.[2].body.prompt | split("```c\n")[1]' requests)
	contains "$start" "int a"
	same "$(jq -r .code <<<"$output")" "$start"$'\nint z;'
	same "$(jq -c '[.path, .body.max_tokens]' requests | uniq)" '["/v1/completions",256]'
}

@test "edit shows one whole program, and never a finding or another language" {
	jq -nc '{code: "crash();", verdict: "crash"}, {code: "echo", lang: "sh"}, {code_b64: "AAE="},
		{code: "fine();", lang: "C"}, {code: ("long();\n" * 9000), lang: "c"}, {text: "words"}' >history
	same "$(fz-gen -s edit -m local:m --dry-run -n 30 --topic goto history | last_messages | grep -E '\(\)|echo|goto' | sort -u | xargs)" \
		'It must use: goto fine();'
}

@test "retrieve chooses examples near the topic, and not the same ones each time" {
	jq -nc 'range(200) | {lang: "c", code: (if . < 20 then "union u\(.) x;" else "long n\(.);" end)}' >history
	fz-gen -s retrieve -m local:m --dry-run -n 10 --seed 1 --topic unions history >asked
	same "$(jq -c '[.messages[] | select(.role == "assistant" and (.content | test("union u")))] | unique | length' asked | uniq)" 6
	same "$(sort -u asked | wc -l)" 10
	same "$(fz-gen -s retrieve-complete -m local:m --dry-run -n 10 --topic unions history | last_messages | grep -c '^union')" 10
	same "$(fz-gen -s retrieve -m local:m --dry-run -n 1 --topic unheard history | jq '.messages | length')" 14
}

@test "retrieve prefers examples that are unlike each other" {
	jq -nc 'range(24) | {topic: "union", code: "copy(of, one, thing); // \(" " * .)."}' >history
	jq -nc 'range(6) | {topic: "union", code: "rare\(.)(x\(.), y\(.), z\(.));"}' >>history
	# Chance would give 24 of these 120.
	[ "$(fz-gen -s retrieve -m local:m --dry-run -n 20 --seed 1 history | grep -o 'rare[0-9]' | wc -l)" -gt 60 ]
}

@test "docs goes through the sections, or to those about a given topic" {
	jq -nc '{id: 1, title: "Optionals", text: "They may be null."}, {id: 2, title: "Maps", text: "Keys are integers.", verdict: "skipped"}' >pages
	model "$NEW"
	same "$(fz-gen -s docs -n 4 pages | jq -c '[.topic, .gen.parents[0]]' | sort | uniq -c | xargs)" "2 [Maps,2] 2 [Optionals,1]"
	same "$(fz-gen -s docs -n 5 --topic 'integer keys' --dry-run pages | grep -c 'Keys are integers')" 5
}

@test "evolve builds on what the target accepted, and repairs what it rejected, once" {
	model '{"when":"bad1.*\\n(.*\\n)*.*undeclared","text":"```\nint f(void) { return bad2; }\n```"}' \
		'{"when":"earlier test","text":"```\nint child{n};\n```","delay":0.02}' \
		$'```\nint f(void) { return bad1; }\n```' $'```\nint good{n};\n```'
	fz-gen -s evolve --lang c -j 1 --time 120 --seed 1 --follow corpus /dev/null >made 3>&- &
	maker=$!
	echo $maker >>.servers
	feed_back() {
		fed=$(wc -l <corpus)
		tail -n +$((fed + 1)) made | fz-run -q -k --ext .c -- tcc -c @@ >>corpus
		grep -q bad2 corpus && grep -q child made
	}
	: >corpus
	eventually feed_back
	eventually requested $(($(wc -l <requests) + 12))
	kill $maker
	same "$(jq 'select(.code | test("bad2")) | .gen.parents[0]' made)" "$(head -n 1 made | jq .id)"
	same "$(grep -c 'was rejected' requests)" 1
}

@test "evolve favours programs that reached new edges" {
	jq -nc 'range(100) | {code: "int n\(.);", verdict: "ok", run: {new_edges: (if . == 5 then 3 else 0 end)}}' >corpus
	[ "$(fz-gen -s evolve -m local:m --dry-run --seed 1 --follow corpus /dev/null | grep -c 'int n5;')" -gt 35 ]
}

@test "prompts fit the context, and a primer that cannot is refused" {
	jq -nc 'range(9) | {title: ("a long title " * 999), topic: ("topic " * 999), text: ("Some words. " * 9999), code: ("x\(.) = f(1);\n" * 9999)}' >history
	for strategy in few-shot complete edit retrieve docs evolve; do
		# Punctuation and spaces part the tokens of any real tokenizer.
		fz-gen -s $strategy -m local:m --context 1024 --dry-run -n 5 history |
			jq -se 'map(.max_tokens + ([.messages[].content | scan("[a-zA-Z]+|\\S|\n")] | length)) | max | . > 350 and . <= 1024'
	done
	seq 9999 >primer
	run -2 fz-gen -m local:m --dry-run --primer primer history
	contains "$output" "raise --context"
}

@test "nothing is spent on an empty input, and a strategy without its model is refused" {
	model "$NEW"
	for strategy in few-shot docs; do
		run -0 --separate-stderr fz-gen -s $strategy </dev/null
		same "$output$(cat requests)" ""
	done
	run -2 fz-gen -s edit -m builtin </dev/null
}

@test "a spent budget ends the run with a notice, and is a failure only if nothing was made" {
	history
	model '{"text":"```\nint made{n};\n```","usage":{"completion_tokens":100}}'
	options=(--max-tokens 100 --price "0,1000" --budget 0.35 --ledger ledger history)
	run -0 --separate-stderr fz-gen "${options[@]}"
	same "${#lines[@]}" 3
	contains "$stderr" "budget"
	run -1 --separate-stderr fz-gen "${options[@]}"
	same "$output" ""
}

@test "a killed run, restarted with its cache and no seed, pays for no completed call twice" {
	history
	model "$NEW" 'No.' "$NEW" "$NEW" "$NEW" '{"fault":"hang"}'
	fz-gen -n 12 -j 1 --cache cache history >first 3>&- &
	eventually requested 6
	kill -9 $!
	wait $! || true
	same "$(wc -l <first)" 4
	model $'```\nint later{n};\n```'
	fz-gen -n 12 --cache cache history >second
	same "$(wc -l <requests) $(jq .code second | sort -u | wc -l) $(grep -cFf first second)" "8 12 4"
}

@test "runs that share a cache at the same time still differ" {
	model '{"fault":"hang"}' "$NEW"
	fz-gen -s instruct --topic t -n 1 --cache cache 3>&- &
	echo $! >>.servers
	eventually requested 1
	same "$(fz-gen -s instruct --topic t -n 1 --cache cache | jq .gen.seed)" "$(cat cache/seed-1)"
	[ "$(cat cache/seed-0)" != "$(cat cache/seed-1)" ]
}

@test "the manual's examples run" {
	model "$(jq -nc '{when: "=== end", text: ([range(20) | "=== 1\nint made{n}_\(.);\n"] | add + "=== end")}')" \
		$'```\nint made{n};\n```'
	cp -R "$ROOT/examples/tcc/history" tests
	mkdir doc
	printf '# Unions\n\nA union holds one of its members at a time, and all of them start at its address.\n' >doc/unions.md
	run -0 run_examples fz-gen.1
	same "$(jq -r .gen.strategy written.ndjson | uniq -c | xargs)" "20 few-shot 10 instruct 10 docs"
	same "$(cat ran.ndjson more.ndjson | jq -r .gen.strategy | uniq -c | xargs)" "40 batch"
}
