# shellcheck shell=bash
# What the tests of the four triage tools share. Load it after common.

# model STEP...: a scripted server for chat and embeddings, which logs to the file `requests`.
model() {
	serve "$ROOT/tests/servers/model.py" --log requests "$@"
	export FZ_MODEL=local:m FZ_BASE_URL=$URL/v1 FZ_EMBED_MODEL=local:e FZ_EMBED_BASE_URL=$URL/v1
}

# finding ID VERDICT SIGNATURE CODE
finding() {
	jq -nc --arg id "$1" --arg verdict "$2" --arg signature "$3" --arg code "$4" \
		'{$id, $code, $verdict, run: {$signature}}'
}

# crashes COUNT SIGNATURES: distinct programs that take turns among that many signatures.
crashes() {
	jq -nc --argjson count "$1" --argjson kinds "$2" 'range($count) |
		{id: ., code: "int v\(.);", verdict: "crash", run: {signature: "SIGSEGV in f\(. % $kinds)"}}'
}

# at DEGREES...: findings with vectors on a circle, each named for its angle.
at() {
	jq -nc '$ARGS.positional[] | tonumber | (. * (1 | atan) / 45) as $angle |
		{id: ., text: "report \(.)", embedding: [($angle | cos), ($angle | sin)]}' --args "$@"
}

# floats: the `embedding` of the record on stdin, as numbers.
floats() {
	jq -r .embedding | base64 -d | od -An -v -t f4 | xargs
}

# streams TOOL: it answers a record while its input is still open.
streams() {
	mkfifo feed
	"$@" <feed >streamed 3>&- &
	local pid=$!
	{
		echo '{"text":"first report"}'
		eventually test -s streamed
	} >feed
	wait "$pid"
}

# follows_conventions TOOL FIELD
follows_conventions() {
	local ok='{"id":1, "verdict":"ok","n":1.0}' out status=0

	same "$("$1" </dev/null)" ""
	same "$("$1" <<<"$ok")" "$ok"
	same "$("$1" --where '.id == 2' <<<'{"id":1,"text":"left alone"}')" '{"id":1,"text":"left alone"}'

	printf '%s\n' '{"id":9007199254740993,"text":"a report","title":null}' '{"text":' \
		'{"code_b64":"/wBhYnMoMSk=","verdict":"crash","run":{"frames":[1],"stderr":7}}' >mixed
	out=$("$1" mixed 2>errors) || status=$?
	same "$status" 1
	contains "$(cat errors)" "$1: mixed:2: not JSON"
	contains "$out" '{"id":9007199254740993,"text":"a report","title":null,'
	same "$(jq -c "has(\"$2\")" <<<"$out" | xargs)" "true true"
	same "$("$1" <<<"$out")" "$out"

	status=0
	"$1" <<<'{"text":"a report"}' >/dev/full 2>errors || status=$?
	same "$status" 1
	contains "$(cat errors)" "No space left"

	crashes 2000 3 >many
	"$1" many 2>errors | head -n 1 >one
	same "$(jq .id one) $(cat errors)" "0 "
}
