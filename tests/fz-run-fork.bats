#!/usr/bin/env bats
# The fork server for stock binaries.
# shellcheck disable=SC2016 # the programs' own dollars

load common
load targets

setup_file() {
	export STARTER=$BATS_FILE_TMPDIR/starter
	cc -w -pthread "$ROOT/tests/targets/starter.c" -o "$STARTER"
}

# after_trust CODE...: these programs, after one that is run cold as well.
after_trust() {
	programs true "$@"
}

# flagged FLAG CODE...
flagged() {
	programs "${@:2}" | jq -c --arg flag "$1" '.flags = [$flag]'
}

# said OPTION...: what each program on stdin but the first printed.
said() {
	fz-run -j 1 --allow-flag '.*' "$@" | tail -n +2 | fields '.run.stdout // "" | rtrimstr("\n")'
}

# alike OPTION...: the programs in `in` end as they do cold. Their results are left in `warm`.
alike() {
	local steady='del(.run | .ms, .frames, .site) | .run.stderr |= (. // "" | gsub("0x\\w+"; ""))'
	fz-run -j 1 --patience 100 "$@" in | jq -c "$steady" >warm
	fz-run -j 1 --patience 100 --no-fork-server "$@" in | jq -c "$steady" >cold
	diff cold warm
}

@test "it forks at main, at open or not at all, with each program's own flags" {
	{ after_trust; for flag in a a b a; do flagged $flag 'echo $HOW $0'; done; } >in
	same "$(said --fork-at main in -- "$STARTER" @flags @@)" 'main a|main a|main b|main a'
	same "$(said --fork-at open in -- "$STARTER" @flags @@)" 'open a|open a|open b|open a'
	same "$(said --fork-at open --no-fork-server in -- "$STARTER" @flags @@)" 'cold a|cold a|cold b|cold a'
	same "$(said in -- "$STARTER" @flags @@)" 'cold a|cold a|cold b|cold a'
	run -2 fz-run --fork-at exit in -- "$STARTER" @@
	contains "$output" 'expected main or open'
}

@test "start-up is repeated only for flags that are not among the last 16" {
	after_trust >in
	for flag in a b a {1..15} a b; do flagged "$flag" 'echo $0 $PPID'; done >>in
	said --fork-at open in -- "$STARTER" @flags @@ | tr '|' '\n' >servers
	same "$(grep '^a ' servers | uniq -c | awk '{print $1}')" 3
	same "$(grep '^b ' servers | uniq | wc -l)" 2
	same "$(sort -u servers | wc -l)" 18
}

@test "verdicts, output and signatures are those of cold starts" {
	programs fine write reject spin fine orphan 'handled write' hog fine assert recurse >in
	echo "{\"command\": [\"$(moody plain cc)\", \"@@\"], \"timeout\": 1, \"memory\": 32}" >target.json
	for place in main open; do
		alike --fork-at $place --target target.json
		same "$(fields .verdict <warm)" 'ok|crash|rejected|hang|ok|ok|ok|oom|ok|crash|crash'
	done
}

@test "each program has an empty folder, its own files and input, and the sandbox" {
	{
		after_trust 'touch left; echo $HOW' 'echo $HOW *' "touch $PWD/outside || echo refused"
		programs 'echo $HOW $(cat side -)' | jq -c '.files.side = "one " | .stdin = "two"'
		programs 'echo $HOW $(cat) *' 'sleep 98765 & echo $HOW' 'pgrep -xf "sleep 98765" || echo $HOW'
	} >in
	same "$(said --fork-at open in -- "$STARTER" @@)" 'open|open prog|refused|main one two|open prog|open|open'
	[ ! -e outside ]
}

@test "a program has its own memory and descriptors, and not the server's" {
	after_trust 'for pid in $$ $PPID; do true </proc/$pid/mem || printf "no "; true </proc/$pid/fd/0 || printf "no "; printf ". "; done; echo $HOW' >in
	for level in '' --no-namespaces; do
		for place in main open; do
			same "$(said $level --fork-at $place in -- "$STARTER" @@)" ". no no . $place"
		done
	done
}

@test "the library shows in no environment, descriptor or child, and the user's own stays" {
	show='env | grep -v ^HOW= | sort; ls /proc/$$/fd; grep -c -e memfd -e libm.so /proc/$$/maps'
	after_trust "$show" "$show; kill -SEGV \$\$" >in
	echo "{\"command\": [\"$STARTER\", \"@@\"], \"fork-at\": \"open\"}" >target.json
	alike --target target.json
	lacks "$(cat warm)" LD_PRELOAD
	alike --target target.json --env LD_PRELOAD=libm.so.6
	contains "$(cat warm)" 'LD_PRELOAD=libm.so.6\n'
}

@test "a finding is the cold run's, and a crash that needs the fork is none" {
	after_trust 'echo $HOW; kill -SEGV $$' 'echo $HOW; [ $HOW = cold ] || kill -SEGV $$' 'echo $HOW' >in
	fz-run -j 1 --fork-at open in -- "$STARTER" @@ >out
	same "$(fields '.verdict + " " + .run.stdout // "" | rtrimstr("\n")' <out)" 'ok |crash cold|ok cold|ok open'
}

@test "it forks no later than main when start-up leaves what a fork would lose or share" {
	after_trust >in
	for deed in thread child timer print hold folder share peek; do
		flagged $deed 'echo $HOW 1' 'echo $HOW 2' >>in
	done
	same "$(said --fork-at open in -- "$STARTER" @flags @@ | sed 's/main 1|main 2/./g')" '.|.|.|.|.|.|.|.'
}

@test "it gives way for a static or threaded binary, a script, or judged output" {
	after_trust 'echo $HOW' 'echo $HOW' 'echo $HOW' 'echo $HOW' >in
	cc -w -static -pthread "$ROOT/tests/targets/starter.c" -o static
	printf '#!/bin/sh\nexec %s "$@"\n' "$STARTER" >script
	chmod +x script
	for way in '-- ./static' '-- ./script' "--env EARLY=thread -- $STARTER" "--env EARLY=print -- $STARTER" \
		"--expect true -- $STARTER" "--env NOTES_ARGUMENTS=1 -- $STARTER"; do
		# shellcheck disable=SC2086
		same "$(said --fork-at open in $way @@)" 'cold|cold|cold|cold'
	done
	{ after_trust; flagged "$(printf %09000d 0)" 'echo $HOW'; programs 'echo $HOW'; } >in
	same "$(said --fork-at main in -- "$STARTER" @flags @@)" 'cold|main'
}

@test "a target with a sanitizer ends as it does cold" {
	programs fine reject fine fine fine write fine >in
	for runtime in '' -static-libasan; do
		cc -w -pthread -fsanitize=address $runtime "$ROOT/tests/targets/moody.c" -o checked
		echo "{\"command\": [\"$PWD/checked\", \"@@\"], \"fork-at\": \"open\"}" >target.json
		same "$(fz-run -j 1 --patience 100 --target target.json in | fields .verdict)" 'ok|rejected|ok|ok|ok|crash|ok'
	done
}

@test "a server that dies is started again, until that has been in vain three times" {
	end='[ $HOW = cold ] || kill -KILL $PPID; echo $HOW'
	after_trust "$end" 'echo $HOW' "$end" "$end" "$end" 'echo $HOW' >in
	for place in main open; do
		same "$(said --fork-at $place in -- "$STARTER" @@)" "cold|$place|cold|cold|cold|cold"
	done
}

@test "a driver is skipped only where it would start one program and say nothing" {
	cat >driver <<-END
		#!/bin/sh
		[ "\$1" != bad ] || { echo 'driver: error: bad' >&2; exit 1; }
		[ "\$1" != odd ] || echo 'driver: warning: odd' >&2
		[ "\$3" = '-###' ] || { $STARTER "\$1" "\$2" || exit 1; exit; }
		echo 'Target: none' >&2
		echo " $STARTER \"\$(echo "\$1" | sed 's/"/\\\\"/g')\" \$2" >&2
		[ "\$1" != two ] || echo ' as prog.s' >&2
	END
	chmod +x driver
	for flag in a a 'b "c"' bad odd two a; do flagged "$flag" 'echo $HOW $0'; done >in
	flagged a 'echo $HOW; exit 1' 'echo $HOW; exit 4' >>in
	same "$(said --skip-driver in -- ./driver @flags @@)" 'main a|main b "c"||cold odd|cold two|main a|main|cold'
}

@test "gcc and clang, by their profiles, end as they do cold" {
	code='int f(int x) { return x + N; }'
	{
		flagged -DN=1 "$code" 'int g(' '#include <stddef.h>' '#include "missing.h"'
		for flag in -DN=2 -UN -fno-such-option -std=c11 -DN=1; do flagged $flag "$code"; done
		programs $'#include "n.h"\n'"$code" | jq -c '.files["n.h"] = "#define N 3"'
	} >in
	for compiler in gcc clang; do
		fz-target $compiler >target.json
		alike --target target.json
		same "$(fields '.verdict[:1]' <warm)" 'o|r|o|r|o|r|r|r|o|o'
		seq 8 | jq -c '{code: "int x\(.);"}' >many
		# LeakSanitizer cannot work in a traced process.
		LSAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=execve fz-run -j 1 --target target.json --patience 100 many >out
		same "$(fields .verdict <out | grep -o ok | wc -l)" 8
		[ "$(grep -c ' execve(' calls)" -le 5 ]
	done
	programs 'int f;' '#pragma clang __debug crash' >in
	alike --target target.json
	same "$(fields .verdict <warm)" 'ok|crash'
}

@test "the reducer's candidates are forked, and its result is cold" {
	programs $'echo $HOW\ntrue one\ntrue two\nkill -SEGV $$' |
		jq -c '.code = "echo $HOW >>'"$PWD"'/log\n" + .code' >in
	fz-run in -- "$STARTER" @@ | fz-reduce --no-sandbox --fork-at open -- "$STARTER" @@ >out
	contains "$(cat log)" open
	contains "$(jq -r .code out)" kill
	lacks "$(jq -r .code out)" two
}

@test "a campaign forks its target, unless told not to" {
	for n in 1 2 3 4; do programs "echo \$HOW >>$PWD/log"$'\n'"true $n"$'\n'"test $n"; done >seeds.ndjson
	echo "{\"command\": [\"$STARTER\", \"@@\"], \"fork-at\": \"main\", \"no-sandbox\": true}" >target.json
	hunt() { fz-campaign -q --target target.json -m builtin -j 1 --rounds 1 --round-programs 10 --seed 1 "$@" seeds.ndjson; }
	hunt -o forked
	[ "$(grep -c main log)" -gt 4 ]
	rm log
	hunt -o cold --no-fork-server
	[ "$(grep -c cold log)" -gt 4 ]
	lacks "$(cat log)" main
}
