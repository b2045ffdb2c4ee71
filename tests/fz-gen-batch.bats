# fz-gen's strategies that ask for many programs a call, and campaigns that use them.
# shellcheck disable=SC2016,SC2154 # backticks are Markdown; run sets $stderr
load common

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	cat >target.json <<-'END'
		{"command": ["/bin/sh", "-c", "! grep -e boom -e wrong \"$0\" >&2", "@@", "@flags"], "version": "Toy 16.2",
		 "lang": "c", "ext": ".c", "allow-ext": "\\.[ci]", "crash-on": "boom", "env": {"NIGHTLY": "1", "KEY": "secret"},
		 "allow-flag": "-O\\d", "try-flag": ["-O2"]}
	END
}

model() {
	: >requests
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

gen() {
	fz-gen --target target.json --context 128000 --retries 0 -s "$@"
}

# told N, asked N: the instructions, and the question, of the Nth request.
told() { jq -r --argjson n "$1" 'select(.n == $n).body.messages[0].content' requests; }
asked() { jq -r --argjson n "$1" 'select(.n == $n).body.messages[-1].content' requests; }

@test "batch has the model list topics, describes the target, and keeps the flags that it allows" {
	model $'Here they are:\n- generic selection `_Generic`\n2. loops' \
		$'=== 1 -O3 -fplugin=x .i | in a bound\nint a[_Generic (1, int: 2)];\n\n=== 1 .exe | never\nint b;\n=== 2\nint c;\n=== end\nEnjoy'
	printf '\xef\xbb\xbfNew: the defer statement.\r\n' >notes
	run -0 --separate-stderr gen batch -n 3 --seed 7 --notes notes --ledger ledger <<<'{"title":"Loops","text":"They have names now."}'
	same "$(jq -c 'del(.id, .gen, .lang)' <<<"$output")" "$(cat <<-'END'
		{"topic":"generic selection `_Generic`","title":"in a bound","code":"int a[_Generic (1, int: 2)];\n","flags":["-O3"],"ext":".i"}
		{"topic":"generic selection `_Generic`","title":"never","code":"int b;\n"}
		{"topic":"loops","code":"int c;\n"}
	END
	)"
	same "$(jq -sc 'map(.gen.off_topic)' <<<"$output")" '[null,true,null]'
	contains "$stderr" 'does not allow: -fplugin=x'
	contains "$stderr" '1 of 3 programs never use their topic'
	for part in 'Toy 16.2' 'NIGHTLY=1 sh -c' '-O2' '-O\d' '\.[ci]' 'the defer statement' 'They have names now'; do
		contains "$(told 2)" "$part"
	done
	same "$(grep -c secret requests)" 0
	contains "$(asked 2)" $'1. generic selection `_Generic`\n2. loops'
	same "$(jq -sc 'map(.topics | length)' ledger)" '[0,2]'
}

@test "fences, CRLF and chatter make no difference, and indentation stays" {
	printf '=== 1 -O1 | a b\n      x = 1\n=== 1 | c d\ny\n=== end\n' >plain
	printf 'Sure.\r\n```c\r\n=== 1 -O1 | a b\r\n      x = 1\r\n\r\n=== 1 | c d\r\ny\r\n```\r\nDone.' >around
	printf '**=== 1 `-O1` | a b**\n```c\n      x = 1\n```\nNext:\n=== 1 | c d ===\n```\ny\n```' >each
	for reply in plain around each; do
		same "$(gen batch -m "cmd:cat $reply" --topic t -n 2 /dev/null | jq -sc 'map([.title, .flags, .code])')" \
			'[["a b",["-O1"],"      x = 1\n"],["c d",null,"y\n"]]'
	done
}

@test "a reply that is cut off keeps its whole programs, and the rest are asked for again" {
	model '{"text": "=== 1 | first of all\nint a;\n=== 1 | second one\nint b(", "finish": "length"}' $'=== 1\nint c;'
	run -0 --separate-stderr gen batch --topic t -n 2 /dev/null
	same "$(jq -j .code <<<"$output")" $'int a;\nint c;'
	contains "$stderr" 'cut off'
	contains "$(asked 2)" '- first of all'
}

@test "calls share the programs and the topics, and a second run finds them in the cache" {
	model $'=== 1\nint a{n};\n=== 1\nint b{n};\n=== 1\nint c{n};\n=== 1\nint d{n};\n=== end'
	set -- batch --topic one --topic two --topic three -n 12 --per-call 5 -j 2 --cache cache /dev/null
	gen "$@" >first
	same "$(jq -r .topic first | uniq -c | xargs)" '4 one 4 two 4 three'
	same "$(gen "$@")" "$(cat first)"
	same "$(grep -c 'Write 4 programs' requests) $(wc -l <requests)" '3 3'
}

@test "a later run is steered away from earlier programs and topics, and hears what was rejected" {
	cat >earlier <<-'END'
		{"topic":"old","title":"union in a cast","code":"a","verdict":"rejected","run":{"stderr":"In f:\nprog.c:1: error: no defer here\n"}}
		{"topic":"mined","kind":"test","title":"a mined test","code":"b"}
	END
	model '- fresh' $'=== 1\nint a{n};\n=== end'
	gen batch -n 1 earlier >/dev/null
	contains "$(asked 1)" $'name others: \n- old\n\n'
	contains "$(asked 2)" $'\n- union in a cast; rejected: no defer here\n\n'
	same "$(gen batch -n 1 --topic old --topic new earlier | jq -r .topic)" new
}

@test "a language with no profile is shown by the input's programs" {
	run -0 fz-gen -s batch -m local:m --context 128000 --dry-run --topic t -n 1 <<<'{"lang":"tact","kind":"test","code":"contract A {}"}'
	contains "$(jq -r '.messages[0].content' <<<"$output")" $'```tact\ncontract A {}\n```'
}

@test "repair corrects many programs in one call, from their errors, and each only once" {
	fz-run --target target.json >ran <<-'END'
		{"id":1,"code":"int fine;"}
		{"id":9007199254740993,"topic":"t","title":"its title","code":"wrong a;","flags":["-O1"],"ext":".i","stdin":"in"}
		{"id":3,"code":"wrong b;"}
		{"id":4,"code":"boom"}
	END
	model $'=== 1 -O1 -O2\nint a;\n=== 7\nint stray;\n=== end' $'=== 1\nint b;\n=== end'
	gen repair ran >repaired
	same "$(jq -c '[.topic, .title, .code, .flags, .ext, .stdin, .gen.strategy]' repaired)" \
		'["t","its title","int a;\n",["-O1","-O2"],".i","in","repair"]'
	contains "$(cat repaired)" '"parents":[9007199254740993]'
	contains "$(asked 1)" $'=== 1 .i -O1\nwrong a;\n--- the target said:\nwrong a;\n\n=== 2\nwrong b;'
	same "$(gen repair ran repaired | jq -c '[.code, .gen.parents]')" '["int b;\n",[3]]'
	run -0 gen repair repaired
	contains "$output" 'no rejected program'
	same "$(wc -l <requests)" 2
}

@test "neighbours shows one finding of each signature, and credits it" {
	cat >ran <<-'END'
		{"id":1,"code":"int fine;","verdict":"ok"}
		{"id":2,"topic":"t","code":"boom a;","verdict":"crash","run":{"signature":"in f","stderr":"ICE in f"}}
		{"id":3,"code":"boom again;","verdict":"crash","run":{"signature":"in f"}}
		{"id":4,"code":"boom b;","verdict":"crash","run":{"signature":"in g"}}
	END
	model $'=== 1 | near a\nint a;\n=== 2 -O3 | near b\nint b;\n=== end'
	same "$(gen neighbours ran | jq -sc 'map([.topic, .title, .flags, .gen.parents])')" \
		'[["t","near a",null,[2]],[null,"near b",["-O3"],[4]]]'
	contains "$(asked 1)" $'boom a;\n--- the target said:\nICE in f\n=== 2\nboom b;\n--- the target said:\nin g'
	contains "$(asked 1)" '10 in all'
}

@test "batches end with a reason when they cannot be written" {
	run -1 gen batch -m 'cmd:echo I would rather not.' --topic t -j 1 /dev/null
	contains "$output" 'the last 4 calls gave no new program'
	run -2 gen batch -m local:m --base-model /dev/null
	contains "$output" 'follows instructions'
	run -2 fz-gen -s batch -m local:m /dev/null
	contains "$output" 'give --target, --lang or --about'
	run -2 gen batch -m local:m --notes missing /dev/null
	contains "$output" 'missing'
}

@test "spliced programs remember the model that wrote their ancestor" {
	cat >parents <<-'END'
		{"id":"a,b","topic":"paid","code":"int f(int a) { return a + 1; }","gen":{"strategy":"batch","model":"big"}}
		{"id":"a","topic":"mined","code":"long g(long b) { return b * 2; }"}
	END
	fz-gen -s splice --lang c -n 20 --seed 1 parents | fz-gen -s splice -n 20 --seed 1 >grandchildren
	same "$(jq -sc 'map([.topic, .gen.model, .gen.origin]) | unique' grandchildren)" \
		'[["mined","builtin",null],["paid","builtin",{"strategy":"batch","model":"big"}]]'
}

@test "with a capable model, a campaign writes, repairs and then looks around its bugs" {
	model '{"when": "list 10 topics", "text": "- unions"}' \
		'{"when": "Write 3 programs", "text": "=== 1\nint boom;\n=== 1\nwrong a;\n=== 1\nint fine;\n=== end"}' \
		'{"when": "rejected these", "text": "=== 1\nint a;\n=== end"}' \
		'{"when": "Bugs have neighbours", "text": "=== 1\nint near;\n=== end"}' 'A summary.'
	echo '{"topic":"old","code":"int x;"}' >history.ndjson
	fz-campaign -q --target target.json -o hunt --context 128000 --price 1,1 --batch 3 --rounds 3 --round-programs 0 -j 1 \
		history.ndjson >/dev/null
	same "$(jq -r '"\(.gen.strategy):\(.verdict)"' hunt/written.ndjson | xargs)" \
		'batch:crash batch:rejected batch:ok repair:ok neighbours:ok'
	same "$(jq -sc 'map([.topic, .calls, .bugs])' hunt/topics.ndjson)" '[["old",0,0],["unions",3,1]]'
}

@test "a small budget on a dear model gets smaller calls, and one too small says why" {
	model --provider anthropic --key sk-1234 $'=== 1\nint a{n};\n=== end'
	export FZ_MODEL=anthropic:claude-opus-5-5 ANTHROPIC_API_KEY=sk-1234
	for budget in 5 0.5; do
		same "$(gen batch --topic unions -n 1 --budget $budget /dev/null | wc -l)" 1
	done
	same "$(jq .body.max_tokens requests | xargs)" '48000 6144'
	run -1 gen batch --topic unions -n 1 --budget 0.05 /dev/null
	contains "$output" 'the budget of $0.05 has no room for another call, which could cost $0.1'
}

@test "a campaign says once that its money is spent, and that flags are left out" {
	model 'never asked'
	echo '{"topic":"old","code":"int x = 1; int y = x;","flags":["-odd"]}' >history.ndjson
	run -0 fz-campaign --target target.json -o hunt -s batch --context 128000 --price 1,1000 --budget 1 \
		--rounds 3 --round-programs 5 -j 1 history.ndjson
	contains "$output" 'writing programs at $0.8;'
	same "$(grep -c 'the budget of $0.8 has no room' <<<"$output") $(grep -c 'such as "-odd"' <<<"$output")" '1 1'
}
