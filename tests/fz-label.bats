# shellcheck disable=SC2016,SC2154 # backticks are Markdown; run sets $stderr
load common

model() {
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

# topic LANG CODE [OPTION...]
topic() {
	programs "$2" | fz-label --lang "$1" "${@:3}" | jq -r .topic
}

@test "builtin picks the most distinctive construct or call" {
	same "$(topic python $'import torch\nx = torch.ones(2)\nprint(torch.nn.functional.conv2d(x, x))')" torch.nn.functional.conv2d
	same "$(topic python $'def helper_with_long_name(s):\n    return s.casefold()\nhelper_with_long_name("a")')" casefold
	same "$(topic c 'int main(void) { /* typeof */ return _Generic(1, int: puts("asm")); }')" _Generic
	same "$(topic c 'struct s { int a; } __attribute__((packed));')" packed
	same "$(topic c 'int f(char **p) { again: goto again; }')" goto
	same "$(topic ruby '[1].each_slice(2) { |a| p a }')" each_slice
	same "$(topic c 'int x;')" other
}

@test "builtin prefers what the title mentions, and labels a plain report by its first words" {
	run -0 fz-label <<<'{"title":"sum is wrong","code":"accumulate_values(sum(x))"}
{"text":"# Optional types\nThey may be null."}'
	same "$(jq -r .topic <<<"$output")" $'sum\nOptional types'
}

@test "a title with no words is no topic" {
	same "$(fz-label <<<'{"title":"###"}' | jq -r .topic)" other
}

@test "other fields pass untouched, and a second run replaces only its own" {
	run -0 fz-label <<<'{"id":9007199254740993,"topic":"old","code":"abs(1.0)","title":null,"error":{"tool":"fz-label","message":"x"}}'
	contains "$output" '{"id":9007199254740993,'
	same "$(jq -c 'del(.id)' <<<"$output" | jq -cS .)" '{"code":"abs(1.0)","title":null,"topic":"abs","topic_model":"builtin"}'
}

@test "empty input, a broken line, a binary program and a record with nothing to label" {
	run -0 fz-label </dev/null
	same "$output" ""
	run -1 --separate-stderr fz-label <<<'{"code":"f(
{"code_b64":"/wBhYnMoMSk="}
{"url":"x"}
{"code":""}'
	same "$(jq -r '.topic // .error.message' <<<"$output")" $'abs\nno code, title or text to label\nother'
	contains "$stderr" "fz-label: stdin:1: "
}

@test "builtin chooses from a list, however that was saved" {
	printf '\xef\xbb\xbfunions\r\n\r\n  case ranges \r\nswitch\r\n...\r\nstatic assertions' >list
	same "$(topic c 'union u { int a; };' --topics list)" unions
	same "$(topic c 'void f(int a, ...);' --topics list)" ...
	same "$(topic c 'int reunion;' --topics list)" other
	: >list
	run -2 fz-label --topics list </dev/null
	contains "$output" "list: no topics"
}

@test "a model sees six examples first, at temperature 0, and order is kept" {
	model '{"when":"slow","delay":0.3,"text":"first"}' second
	run -0 fz-label --about 'the tcc C compiler' <<<'{"code":"slow()","title":"It hangs","lang":"c"}
{"code":"fast()"}'
	same "$(jq -r '.topic + " " + .topic_model' <<<"$output")" $'first local:m\nsecond local:m'
	same "$(jq -sc 'map(.body | [.temperature, (.messages | length)]) | unique' requests)" '[[0,14]]'
	same "$(jq -s 'map(.body.messages[:-1]) | unique | length' requests)" 1
	contains "$(jq -r '.body.messages[0].content' requests)" "the tcc C compiler"
	contains "$(jq -r '.body.messages[-1].content' requests)" $'Title: It hangs\n```c\nslow()\n```\nTopic:'
}

@test "the topic is found in chatty replies" {
	model 'Topic: `np.sum`' $'Sure! Here it is:\n\n**bit-fields**\n\nThey are...' 'The topic is "case ranges".' \
		$'<think>Topic: no</think>\n--only-matching' $'```\n_Generic\n```' $'**Topic:** operator*=\nMore.' '**' '*args' 'defined?' 'sort!' '...'
	same "$(seq 11 | jq -c '{code: tostring}' | fz-label -j 1 | jq -r .topic | paste -sd '|')" \
		'np.sum|bit-fields|case ranges|--only-matching|_Generic|operator*=|**|*args|defined?|sort!|...'
}

@test "a refusal, an essay and an empty reply are errors, never topics" {
	model "I'm sorry, I cannot help." '{"finish":"refusal"}' 'This code seems to be about many things that I could list' ' '
	run -1 --separate-stderr fz-label <<<"$(programs a b c d)"
	same "$(jq -sc 'map([.topic, .error.tool]) | [length, unique]' <<<"$output")" '[4,[[null,"fz-label"]]]'
}

@test "a model is held to the user's list" {
	printf '%s\n' sum cumsum 'bit fields' >list
	model 'Bit Fields' 'np.cumsum' Other unions
	run -1 --separate-stderr fz-label -j 1 --topics list <<<"$(programs a b c d)"
	same "$(jq -r '.topic // .error.message' <<<"$output")" $'bit fields\ncumsum\nother\nthe model named no topic on the list'
	contains "$(jq -r '.body.messages[0].content' requests)" $'\nsum\ncumsum\nbit fields'
}

@test "the user's examples replace the built-in ones" {
	model x
	echo '{"code":"mine()","topic":"my topic"}' >examples
	programs a | fz-label --examples examples
	same "$(jq -c '.body.messages[1:3] | map(.content)' requests)" '["```\nmine()\n```\nTopic:","my topic"]'
	programs b >>examples
	run -2 fz-label --examples examples </dev/null
	same "$output" 'fz-label: examples:2: an example needs a "topic"'
	run -2 fz-label -m builtin --examples examples </dev/null
}

@test "a long snippet is cut to fit the context, and the record is not" {
	jq -nc '{code: ("x = f(1);\n" * 20000)}' >long
	fz-label -m local:m --context 512 --dry-run long >request
	[ "$(jq '[.messages[].content] | add | length' request)" -lt 1300 ]
	model x
	same "$(fz-label long | jq '.code | length')" 200000
	seq 1000 >list
	run -2 fz-label --context 512 --topics list long
	contains "$output" "raise --context"
}

@test "a base model continues a document" {
	model ' abs'
	same "$(topic c 'abs(1);' --base-model)" abs
	same "$(jq -c '[.path, .body.stop, .body.prompt[-23:]]' requests)" '["/v1/completions",["\n"],"```c\nabs(1);\n```\nTopic:"]'
}

@test "the manual's examples run" {
	model 'bit-fields'
	cp -R "$ROOT/examples/tcc/history" tests
	run -0 run_examples fz-label.1
	same "$(jq -sc 'map(.topic) | unique' labelled.ndjson)" '["bit-fields"]'
}
