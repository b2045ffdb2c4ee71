#!/usr/bin/env bats
# fz-inputs, mostly by way of fz-gen -s inputs. Python judges the inputs, since jq would round and refuse them.
# shellcheck disable=SC2154 # run sets stderr
load common

# a_test ID EXAMPLE [SOURCE [MORE]]: a test's record, with the keys of the example.
a_test() {
	jq -nc --arg id "$1" --arg example "$2" --arg text "${3-}" \
		'{$id, lang: "python", $text, test: {params: ($example | fromjson | keys_unsorted), examples: [$example]}}'"${4:+ | $4}"
}

a_case() {
	jq -nc --arg topic "$1" --arg code "{\"target_id\":\"$1\",\"input\":$2}" '{$topic, $code}'
}

# holds EXPRESSION...: each is true of `inputs`, those in the records on stdin.
holds() {
	python3 -c '
import json, math, sys
inputs = [json.loads(json.loads(line)["code"])["input"] for line in sys.stdin]
for claim in sys.argv[1:]:
    assert eval(claim), claim + ascii(inputs)[:2000]' "$@"
}

# model STEP...: a scripted model.
model() {
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1
}

reply() {
	jq -nc --arg text "$1" '{$text}'
}

@test "builtin keeps keys and types, repeats nothing, and reaches the hard values" {
	a_test t '{"n":1,"x":1.5,"s":"abc","flag":true,"list":[1],"deep":{"a":["b"]}}' >tests
	fz-gen -s inputs -n 3000 --seed 1 tests >out
	holds 'len({json.dumps(i) for i in inputs}) == 3000' \
		'all([type(v) for v in i.values()] == [int, float, str, bool, list, dict] for i in inputs)' \
		'all(type(v) is int for i in inputs for v in i["list"])' \
		'{0, -1, 2**63, 2**63 - 1, 2**53 + 1} <= {i["n"] for i in inputs}' \
		'{"", "\0", "\ud800"} <= {i["s"] for i in inputs}' \
		'any(math.isnan(i["x"]) for i in inputs) and any(i["list"] == [] for i in inputs)' <out
	fz-gen -s inputs -n 3000 --seed 1 tests | cmp - out
	same "$(jq -c '[.topic, .gen]' out | uniq)" '["t",{"strategy":"inputs","model":"builtin","seed":1,"parents":["t"]}]'
}

@test "builtin tries the source's constants and their neighbours" {
	a_test t '{"n":1,"s":"abc"}' $'LIMIT = 12_345\nif s == \'caf\\xe9 "x"\' or n > 0x1F0: pass' >tests
	fz-gen -s inputs -n 500 --seed 1 tests >out
	holds '{12344, 12345, 12346, 496} <= {i["n"] for i in inputs}' \
		'"caf\xe9 \"x\"" in {i["s"] for i in inputs}' <out
}

@test "for JavaScript, builtin writes only integers that a double holds" {
	a_test t '{"n":1}' '' '.lang = "javascript"' | fz-gen -s inputs -n 150 --seed 1 |
		holds 'all(float(i["n"]) == i["n"] for i in inputs) and {"n": 2**63} in inputs'
}

@test "saved cases are varied exactly, and not written again" {
	local exact='"keep":[9223372036854775809,NaN,"\u0000\udc00"]'
	{ a_test t '{}'; a_case t "{$exact,\"on\":true}"; } | fz-gen -s inputs -n 50 --seed 1 | jq -r .code >out
	contains "$(cat out)" "{$exact,\"on\":false}"
	lacks "$(cat out)" "{$exact,\"on\":true}"
}

@test "a key with no type takes that of a saved case, or else of its use" {
	{
		a_test t '{}' 'f(a.strip(), b * 2, sum(c), d)' '.test.params = ["a", "b", "c", "d", "e (x"]'
		a_case t '{"d":false}'
	} | fz-gen -s inputs -n 1 | holds 'inputs == [{"a": "abc", "b": 1, "c": [1, 1], "d": False, "e (x": "abc"}]'
}

@test "the count is spread over the tests, and a test with few inputs ends early" {
	{ a_test a '{"n":1}'; a_test b '{"on":true}'; a_test c '{}'; a_test d '{"s":""}'; } >tests
	run -0 --separate-stderr fz-gen -s inputs -n 40 tests
	same "$(jq -sc 'group_by(.topic) | map([.[0].topic, length])' <<<"$output")" '[["a",10],["b",2],["d",10]]'
	same "$stderr" 'fz-gen: c: the keys of its input are unknown; give it params, or save one case'
}

@test "a deeply nested example does not grow without bound" {
	a_test t "{\"a\":$(printf '[%.0s' {1..60})1$(printf ']%.0s' {1..60})}" |
		fz-gen -s inputs -n 20 --seed 1 --max-size 2000 >out
	holds 'len(inputs) == 20' 'max(len(json.dumps(i).replace(" ", "")) for i in inputs) <= 2000' <out
}

@test "--temperature and --max-tokens replace the defaults" {
	a_test t '{"n":1}' >tests
	sampling() { fz-gen -s inputs -m local:m --dry-run -n 1 "$@" tests | jq -c '[.temperature, .max_tokens]'; }
	same "$(sampling) $(sampling --temperature 0.5 --max-tokens 99)" '[1,200] [0.5,99]'
}

@test "without a test there is nothing to do" {
	run -2 fz-gen -s inputs < <(programs 'print(1)')
	contains "$output" 'inputs needs the records of tests'
}

@test "a model's literals arrive exactly, and its expressions are dropped" {
	model "$(reply "$(cat <<-'END'
		Sure! Here you go: {"unrelated": 1}
		```json
		{"input": {"v": [9223372036854775808, NaN, -Infinity, "\u0000", "\ud800", "é😀"]}, "rationale": "hard"}
		{"input": {"v": "a" * 1000}, "rationale": "an expression"}
		{"input": {"v": __import__('os').system('touch ran')}}
		{"input": {"other": 1}}
		[{'input': {'v': [None, True, '\x41\'',],}}, {"v": 2}, {"v":2}]
		{"input": {"v": "cut o
		END
	)")"
	a_test t '{"v":1}' 'def test(): check(v)' '.test.description = "Never negative."' | fz-gen -s inputs -n 3 >out
	holds 'ascii(inputs) == ascii([{"v": [2**63, math.nan, -math.inf, "\0", "\ud800", "é😀"]}, {"v": [None, True, "A\x27"]}, {"v": 2}])' <out
	contains "$(jq -r .code out)" '"rationale":"hard"'
	[ ! -e ran ]
	same "$(wc -l <requests)" 1
	contains "$(cat requests)" 'def test(): check(v)'
	contains "$(cat requests)" 'Never negative.'
}

@test "a model that writes no input is given a schema, and then given up on" {
	model 'I like {"n": 1}, your example.' "$(reply '{"cases": [{"input": {"n": 7}}]}')"
	a_test t '{"n":1}' | fz-gen -s inputs -n 5 | holds 'inputs == [{"n": 7}]'
	same "$(jq -sc 'map(.body.response_format != null)' requests)" '[false,true,true,true,true]'
	same "$(jq -sc '.[1].body.response_format.json_schema.schema.properties.cases.items.properties.input.properties' requests)" \
		'{"n":{"type":"integer"}}'
}

@test "each test stays within its budget_usd" {
	model "$(reply '{"input": {"n": 1{n}}}')"
	{
		a_test poor '{"n":1}' '' '.test.budget_usd = 0.0001'
		a_test modest '{"n":1}' '' '.test.budget_usd = 0.02'
		a_test free '{"n":1}'
	} >tests
	run -0 --separate-stderr fz-gen -s inputs -n 60 --price 10,10 --ledger ledger tests
	contains "$stderr" 'poor: its budget_usd has no room for another call, after 0 inputs'
	contains "$stderr" 'modest: its budget_usd has no room'
	jq -se 'map(select(.topic == "modest").usd) | length > 1 and add <= 0.02' ledger
	same "$(jq -s 'map(select(.topic == "poor")) | length' ledger)" 0
	same "$(jq -s 'map(select(.topic == "free")) | length' <<<"$output")" 20
}

@test "a call that fails is an error, and the other tests go on" {
	model '{"when": "broken", "status": 400, "error": "no"}' "$(reply '{"n": 5}')"
	run -1 --separate-stderr fz-gen -s inputs -n 2 --retries 0 < <(a_test a '{"n":1}' broken; a_test b '{"n":1}')
	same "$(jq -r .topic <<<"$output")" b
	contains "$stderr" 'fz-gen: a: '
}

@test "any reply gives only cases that Python reads, in ASCII" {
	python3 - >replies <<-'END'
		import random
		random.seed(1)
		parts = [*'{}[],:"\'\\\n', '{"v":', '{"v":"', '"}', "\\u12", "\\U0010ffff", "\\xZ", "é", "1e", "-", "01", "NaN", "7", "\x01"]
		for _ in range(3000):
		    print('{"v":' + random.choice(['"', "", "["]) + "".join(random.choices(parts, k=random.randint(0, 4))) + random.choice(['"}', "}", "]}"]))
		print('{"v":' + "[" * 100000)
	END
	a_test t '{"v":1}' | fz-gen -q -s inputs -n 3000 -m 'cmd:cat replies' >out
	holds 'len(inputs) > 100' <out
	run -1 env LC_ALL=C grep '[^ -~]' out
}

@test "fz-gen hands over however the strategy is spelled, and with all its options" {
	a_test t '{"n":1}' >./-s
	fz-inputs -n 5 --seed 1 ./-s >direct
	same "$(wc -l <direct)" 5
	for spelling in '-s inputs' -sinputs -qsinputs '--strategy inputs' --strategy=inputs '-s splice -s inputs' \
		'-s inputs --follow absent --topic a --topics absent --time 1000 --max-size 99 --about -s -j 2'; do
		# shellcheck disable=SC2086 # several words
		fz-gen -n 5 $spelling --seed 1 -- -s | cmp - direct
	done
	same "$(programs 'a b' | fz-gen -s inputs -s splice -n 1 | jq -r .gen.strategy)" splice
	run -2 fz-inputs -s splice ./-s
	{ a_test t '{}'; a_case t '{"n":7}'; a_case t '{"n":7}'; } | fz-gen -s inputs --echo -n 0 | holds 'inputs == [{"n": 7}]'
}

@test "fz-gen runs the fz-inputs in its own folder, not one on the PATH" {
	mkdir copy
	cp "$(command -v fz-gen)" copy
	ln -s "$(command -v fz-gen)" link
	same "$(a_test t '{"n":1}' | PATH=/none ./link -s inputs -n 1 | jq -r .topic)" t
	run -2 copy/fz-gen -s inputs /dev/null
	contains "$output" 'copy/fz-inputs: No such file'
}

# The expected values are what release 0.1.0 wrote.
@test "records, ledger entries and cache keys are those of 0.1.0" {
	echo '{"id":"t\u00e9","lang":"python","text":"n > 40","test":{"params":["n","s"]}}' >tests
	echo '{"n": 7, "s": "x"}' >reply
	fz-gen -s inputs -n 1 --seed 1 -m 'cmd:cat reply' --price 1,1 --cache cache --ledger ledger tests >out
	diff out - <<-'END'
		{"id":"95109c0cb55f06bb405d73f0c682a0ca","lang":"json","topic":"té","code":"{\"target_id\":\"t\\u00e9\",\"input\":{\"n\":7,\"s\":\"x\"},\"rationale\":\"A model's input.\"}","gen":{"strategy":"inputs","model":"cmd:cat reply","seed":1,"parents":["t\u00e9"]}}
	END
	same "$(jq -sc 'map(select(.tool) | [.tool, .strategy, .topic]) | unique' ledger)" '[["fz-gen","inputs","té"]]'
	same "$(ls cache)" 0b0f6d65a0f5d695432eadef55c83110-0.json
	same "$(fz-gen -s inputs -n 300 --seed 1 tests | cksum)" '3983683773 118093'
}

@test "the example of fz-inputs(1) runs" {
	same "$(run_examples fz-inputs.1 | grep -c '^{"target_id":"test_link","input":{"url":"')" 5
}
