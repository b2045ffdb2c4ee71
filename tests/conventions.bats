#!/usr/bin/env bats
# The conventions of fz(7), for every program that they apply to.

load common
load targets

FILTERS=('fz-run -k -- true' 'fz-reduce -- true' fz-label fz-summarize fz-embed fz-cluster fz-dedup 'fz-corpus --to folder')

# through FILTER FILE: the file comes on stdin.
through() {
	local words
	read -r -a words <<<"$1"
	"${words[@]}" <"$2"
}

@test "every program has --help, --version and a page that names each of its options" {
	for page in "$ROOT"/man/fz-*.1; do
		[ ! -L "$page" ] || continue # a campaign's own steps take no options
		name=$(basename "$page" .1)
		[[ $("$name" --version) == "$name $(sed -n 's/^VERSION = //p' "$ROOT/Makefile")" ]]
		"$name" --help >help
		mapfile -t options < <(grep -oE '^ +(-.(, | [A-Z]+, ))?--[a-z-]+' help | sed 's/.*--//')
		for option in "${options[@]}"; do
			grep -qE "(Fl|,) -$option( |$)" "$ROOT"/man/{"$name.1",fz.7,fz-models.7,fz-target.5} || same "$name --$option" documented
		done
		run -2 "$name" --no-such-option
	done
}

@test "every program and script has a page under its own name" {
	for program in "${FZ_BIN:-$ROOT/bin}"/fz-* "$ROOT"/bin/fz-*; do
		grep -qE "^\.Nm ${program##*/}( |$)" "$ROOT/man/${program##*/}.1"
	done
}

@test "empty input is empty output" {
	for filter in "${FILTERS[@]}"; do
		same "$(through "$filter" /dev/null; echo "status $?")" 'status 0'
	done
}

@test "fields that a tool does not own come out exactly as they went in" {
	members='"id":18446744073709551615, "x" : {"n":[1.0,1e400,-0],"s":"\u00e9\"}"},"code_b64":"/wA=","topic2":null'
	echo "{$members}" >in
	for filter in "${FILTERS[@]}"; do
		contains "$(through "$filter" in)" "{$members"
	done
}

@test "a BOM, CRLF, blank lines, no last newline and joined gzip are ordinary input" {
	printf '{"id":1,"code":"a"}\n{"id":2,"code":"b"}\n' >clean
	printf '\357\273\277{"id":1,"code":"a"}\r\n\r\n  \n\357\273\277{"id":2,"code":"b"}' >windows
	{ head -n 1 clean | gzip; tail -n 1 clean | gzip; } >joined
	for filter in "${FILTERS[@]}"; do
		for file in windows joined; do
			same "$(through "$filter" $file | jq -c 'del(.run.ms)')" "$(through "$filter" clean | jq -c 'del(.run.ms)')"
		done
	done
}

@test "a broken line is named, and the rest go on" {
	printf '{"id":1,"code":"a"}\n{"code":\n[1]\n{"code":"\351"}\n{"id":2,"code":"b"}\n' >in
	for filter in "${FILTERS[@]}"; do
		run -1 --separate-stderr through "$filter" in
		same "$(fields .id <<<"$output")" '1|2'
		same "$(cut -d ' ' -f 1-4 <<<"$stderr")" "$(printf "${filter%% *}: stdin:%s\n" '2: not JSON:' '3: expected a' '4: not UTF-8;')"
	done
}

@test "a first line that a kill tore down to its brace costs only itself" {
	printf '{\n{\r\n\n {"id":1,"code":"a"}\n{"id":2,"code":"b"}\n' >in
	for filter in "${FILTERS[@]}"; do
		run -1 --separate-stderr through "$filter" in
		same "$(fields .id <<<"$output")" '1|2'
		same "$(cut -d ' ' -f 1-4 <<<"$stderr")" "$(printf "${filter%% *}: stdin:%s: not JSON:\n" 1 2)"
	done
	printf '{' >alone
	run -1 --separate-stderr fz-label alone <(programs a)
	same "${#lines[@]}" 1
	contains "$stderr" 'alone:1: not JSON'
}

@test "a file of the wrong form gets one message with the remedy" {
	programs a b >in
	check() {
		run -1 fz-label wrong
		same "${#lines[@]}" 1
		contains "$output" "$1"
	}
	jq . in >wrong && check 'jq -c'
	jq -s . in >wrong && check 'jq -c'
	jq -sc . in >wrong && check 'jq -c'
	iconv -t utf-16 in >wrong && check iconv
	run -1 --separate-stderr fz-label < <(echo '[ 50%] Building'; cat in)
	same "${#lines[@]}" 2
	run -2 fz-label absent
	run -2 fz-label .
}

@test "truncated gzip gives what is whole, and says so" {
	seq 20000 | jq -c '{text: tostring}' | gzip | head -c 20000 >in || true
	run -1 --separate-stderr fz-label in
	contains "$stderr" 'cut short'
	[ "$(jq -s length <<<"$output")" -gt 1000 ]
}

@test "a line that is too long or too deep is refused like a bad one" {
	run -1 --separate-stderr fz-label --where false < <(
		head -c 70000000 /dev/zero | tr '\0' x
		printf '\n{"a":'
		head -c 20000 /dev/zero | tr '\0' '['
		printf '\n{"id":3}\n'
	)
	same "$output" '{"id":3}'
	contains "$stderr" 'stdin:1: the line is over 64 MiB'
	contains "$stderr" 'stdin:2: not JSON'
}

@test "a record that a tool makes too long to read back is status 1" {
	{ printf '{"code":"'; head -c $(((64 << 20) - 20)) /dev/zero | tr '\0' ' '; echo '"}'; } >in
	status=0
	fz-label in >out 2>said || status=$?
	same "$status $(wc -l <out)" '1 1'
	contains "$(cat said)" 'a record has grown to over 64 MiB'
}

@test "a tool that appends to its own input reads only what was there" {
	seq 3000 | jq -c '{code: tostring, verdict: "ok", pad: ("x" * 30)}' >first
	for filter in fz-label fz-summarize fz-embed fz-cluster fz-dedup; do
		cp first own
		# shellcheck disable=SC2094 # which is the point
		(ulimit -f 9000 && "$filter" first own >>own && "$filter" <own >>own)
		same "$(wc -l <own)" 18000
	done
}

@test "an endless line is refused without being held" {
	[[ ${FZ_BIN-} != *sanitized* ]] || skip "a sanitizer needs more address space"
	capped() { ulimit -v 400000 && fz-label --where false; }
	run -1 --separate-stderr capped < <(head -c 600M /dev/zero | tr '\0' x; printf '\n{"id":3}\n')
	same "$output" '{"id":3}'
	contains "$stderr" 'stdin:1: the line is over 64 MiB'
}

@test "a locale with a decimal comma changes nothing" {
	localedef -i de_DE -f ISO-8859-1 ./de_DE
	pipeline() {
		programs 'echo 1.5 é; kill -SEGV $$' | fz-run --timeout 9.5 -- sh @@ | jq -c '.run.ms = 0.5' |
			fz-label | fz-summarize | fz-embed | fz-cluster --epsilon 0.5 | fz-dedup | tee records | fz-report
		cat records
	}
	same "$(LOCPATH=$PWD LC_ALL=de_DE /usr/bin/printf %.1f 1)" 1,0
	same "$(LOCPATH=$PWD LC_ALL=de_DE pipeline)" "$(pipeline)"
}

@test "--where passes other records unchanged" {
	printf '{"code": "a", "n": 1}\n' >in
	for filter in "${FILTERS[@]}"; do
		read -r name rest <<<"$filter"
		through "$name --where .n==2 $rest" in | cmp - in
	done
}

@test "a full disk is status 1, and leaves whole lines" {
	seq 300 | jq -c '{code: tostring}' >in
	for filter in "${FILTERS[@]}" fz-gen fz-report; do
		full() { through "$filter" in >/dev/full; }
		run -1 full
		contains "$output" 'No space left'
	done
	limited() { ulimit -f 5 && fz-label in >out; }
	run -1 limited
	[ "$(jq -s length out)" -gt 10 ]
}

@test "a closed pipe ends a tool quietly" {
	seq 3000 | jq -c '{code: tostring, pad: ("x" * 100)}' >in
	for filter in "${FILTERS[@]}" 'fz-gen -n 1000000'; do
		first_line() { through "$filter" in | head -n 1; }
		run -0 --separate-stderr first_line
		same "$stderr" ''
	done
}

@test "a record is written before the tool waits for the next" {
	mkfifo pipe
	for filter in 'fz-run -- true' fz-label fz-summarize fz-embed; do
		through "$filter" pipe >out 3>&- &
		exec 4>pipe
		programs a >&4
		eventually test -s out
		exec 4>&-
		wait $!
		rm out
	done
}

@test "what was written before kill -9 stays readable" {
	mkfifo pipe
	for filter in 'fz-run --keep corpus --stats stats -- sh' 'fz-reduce -- true' fz-label fz-summarize fz-embed fz-dedup; do
		read -r name rest <<<"$filter"
		# shellcheck disable=SC2086 # one word each
		"$name" pipe $rest >out 3>&- &
		exec 4>pipe
		printf '{"id":1,"code":"kill -SEGV $$","verdict":"ok"}\n{"id":2,"co' >&4
		eventually test -s out
		kill -9 $!
		exec 4>&-
		wait $! || true
		same "$(fz-label out | fields .id)" 1
		rm out
	done
	printf '{"id":"torn' >>corpus
	programs 'kill -ABRT $$' | fz-run --keep corpus -- sh >/dev/null
	run -1 --separate-stderr fz-label corpus
	same "$(fields .run.signal <<<"$output")" 'SIGSEGV|SIGABRT'
}

@test "a signal leaves whole lines" {
	fz-mine "$ROOT/examples/tcc/history" >in
	fz-gen --time 100 in >out 3>&- &
	eventually test -s out
	kill $!
	status=0
	wait $! || status=$?
	same "$status" 143
	same "$(tail -n 3 out | jq -s length)" 3
}
