#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
load common
load campaign

# The target crashes on the word boom, and each word that starts so is a bug of its own.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir scratch
	cat >target.sh <<-'END'
		for word in $(grep -o 'boom[0-9]*' "$1"); do
			echo "fz-signature: fault on $word" >&2
			exit 1
		done
	END
	echo '{"command": ["sh", "./target.sh", "@@"], "ext": ".c", "crash-on": "fault"}' >target.json
	for topic in solid fragile sturdy; do
		jq -nc --arg topic $topic '{$topic, lang: "c", code: "int \($topic)(int a) { return a + 1; }\n"}'
	done >history.ndjson
	campaign --rounds 0 history.ndjson
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR"/{scratch,target.sh,target.json,history.ndjson} .
}

after_round_0() {
	cp -R "$BATS_FILE_TMPDIR/hunt" .
}

campaign() {
	TMPDIR=$PWD/scratch fz-campaign --target target.json -o hunt -j 1 "$@"
}

@test "rounds count each program once, and a bug that comes back stays one bug" {
	echo '{"command": ["sh", "-c", "grep -q \"a + 1\" @@ || echo fault >&2"], "crash-on": "fault"}' >target.json
	run -3 --separate-stderr campaign --rounds 2 --round-programs 20 --per-signature 1000 --fail history.ndjson
	same "$stderr" "fz-campaign: 3 of 3 starting programs are accepted
fz-campaign: the report is $PWD/hunt/report.html"
	contains "$output" '1 distinct bug'
	same "$(jq -sc 'map([.round, .programs, .bugs])' hunt/rounds.ndjson)" '[[0,3,0],[1,23,1],[2,43,1]]'
	same "$(total hunt/stats.ndjson .verdicts.crash)" "$(wc -l <hunt/findings.ndjson)"
	same "$(jq -s 'map(.gen.seed) | unique | length' hunt/findings.ndjson)" 2
	same "$(jq -sc 'map(select(.dedup.duplicate != "yes" or .dedup.known) | has("original_code"))' hunt/findings.ndjson)" '[true]'
	contains "$(cat hunt/status)" 'finished: '
	contains "$(cat hunt/status)" 'programs 43, new bugs 1'
	same "$(cd hunt && echo *)" 'bugs campaign.json corpus.ndjson findings.ndjson history.ndjson ledger.ndjson lock report.html rounds.ndjson stats.ndjson status topics.ndjson written.ndjson'
	same "$(ls -A scratch)" ''

	# Past --per-signature, findings are only counted. A review stays.
	jq -c '.review = "bad"' hunt/findings.ndjson >reviewed
	cp reviewed hunt/findings.ndjson
	run -0 campaign --rounds 3 --round-programs 20 --per-signature 1 --fail
	same "$(jq -c '[.id, .review]' hunt/findings.ndjson)" "$(jq -c '[.id, .review]' reviewed)"
	same "$(total hunt/stats.ndjson .programs)" 63
}

@test "topics get equal shares, and then the one that yields gets most" {
	scripted_model
	after_round_0
	campaign -s instruct --batch 3 --round-programs 0 --rounds 1
	same "$(jq -scS 'map({(.topic): [.shares, .calls, .bugs]}) | add' hunt/topics.ndjson)" '{"fragile":[1,1,1],"solid":[1,1,0],"sturdy":[1,1,0]}'
	campaign -s instruct --batch 6 --round-programs 0 --rounds 2
	same "$(jq -sc 'group_by(.topic) | map(length)' hunt/written.ndjson)" '[5,2,2]'
	same "$(jq -sc 'sort_by(.topic) | map([.shares, .bugs])' hunt/topics.ndjson)" '[[5,5],[2,0],[2,0]]'
}

@test "the budget holds over rounds and restarts, and leaves some for triage" {
	scripted_model
	after_round_0
	# Only replies cost: up to 768 tokens are reserved for each, and about eight are used.
	set -- -s instruct --price 0,1000 --budget 1 --batch 2 --round-programs 5 --per-signature 1 history.ndjson
	campaign --rounds 2 "$@"
	campaign --rounds 4 "$@"
	same "$(jq -s 'map(.usd) | add | . > 0.03 and . <= 1' hunt/ledger.ndjson)" true
	[ "$(wc -l <hunt/written.ndjson)" -lt 8 ]
	same "$(total hunt/topics.ndjson .shares)" "$(wc -l <hunt/written.ndjson)"
	same "$(jq -sc 'map(.summary_model) | unique' hunt/findings.ndjson)" '["local:m"]'
	same "$(jq -s 'last.round' hunt/rounds.ndjson)" 4
}

@test "kill -9 at the end of every step loses nothing and pays for nothing twice" {
	scripted_model
	set -- --target target.json -o hunt -j 1 -s instruct --batch 3 --round-programs 10 history.ndjson
	export TMPDIR=$PWD/scratch
	after_round_0
	# Each run saves one step, and dies with the next one done but unsaved, or one file moved of many.
	mkdir shim
	cat >shim/mv <<-END
		#!/bin/sh
		mkdir "$PWD/once" 2>/dev/null && exec $(command -v mv) "\$@"
		[ "\$1" != -t ] || $(command -v mv) "\$1" "\$2" "\$3"
		kill -9 0
	END
	chmod +x shim/mv
	kills=0
	until PATH=$PWD/shim:$PATH setsid fz-campaign -q --rounds 1 "$@" >report 3>&-; do
		rmdir once
		[ $((++kills)) -lt 30 ]
	done
	[ $kills -ge 10 ]
	same "$(jq -sc 'map(.programs)' hunt/rounds.ndjson)" '[3,16]'
	same "$(wc -l <hunt/written.ndjson)" 3
	same "$(total hunt/stats.ndjson .verdicts.crash)" "$(wc -l <hunt/findings.ndjson)"
	same "$(jq -c .body requests | sort | uniq -d)" ''
	same "$(grep -c '"done"' hunt/ledger.ndjson)" "$(wc -l <requests)"
	contains "$(cat report)" 'on boom'
	same "$(ls -A scratch)" ''
}

@test "a signal ends it with nothing left, and a second campaign waits for the first" {
	after_round_0
	TMPDIR=$PWD/scratch fz-campaign --target target.json -o hunt -j 1 --round-time 1h history.ndjson 3>&- &
	first=$!
	eventually compgen -G 'scratch/*/fz-shard.*/stats'
	contains "$(cat hunt/status)" 'round 1, recombining'
	campaign --rounds 1 --round-programs 5 2>said 3>&- &
	second=$!
	eventually grep -q 'waiting for' said
	kill $first
	wait $first || ended=$?
	same "$ended" 143
	wait $second
	same "$(jq -sc 'map(.programs)' hunt/rounds.ndjson)" '[3,8]'
	same "$(ls -A scratch)" ''
	eventually none_use "$PWD/scratch"
}

@test "the time limit counts across restarts" {
	after_round_0
	jq -c '.elapsed = 119' hunt/rounds.ndjson >later
	mv later hunt/rounds.ndjson
	campaign --time 119
	same "$(wc -l <hunt/rounds.ndjson)" 1
	mkdir hunt/round # so that it starts even if the last second passes first
	campaign --time 2m --round-time 1h
	same "$(jq -s 'last.elapsed | . >= 120 and . < 3600' hunt/rounds.ndjson)" true
}

@test "agents' programs are counted, and their findings triaged" {
	scripted_model '{"when": "fragile", "calls": [{"name": "run", "arguments": {"code": "int pad; int boom7;"}}]}'
	echo '{"topic": "fragile", "text": "Any name will do."}' >docs.ndjson
	campaign -s agent --batch 1 --rounds 1 --round-programs 0 docs.ndjson
	same "$(jq -c '[.topic, .run.signature, .code, .dedup.duplicate]' hunt/findings.ndjson | head -n 1)" \
		'["fragile","fault on boom7","boom7;\n","no"]'
	same "$(total hunt/stats.ndjson .programs)" "$(wc -l <hunt/written.ndjson)"
}

@test "only new bugs are filed, and only once, from paths with spaces" {
	serve python3 "$ROOT/tests/servers/issues.py"
	export GITHUB_API_URL=$URL GH_TOKEN=token
	mkdir 'my tests'
	echo 'int boom1;' >'my tests/a *.c'
	echo 'int boom2;' >'my tests/b.c'
	programs boom2 | fz-run --target target.json >'old bugs.ndjson'
	for _ in 1 2; do
		campaign -o 'my hunt' --rounds 0 --known 'old bugs.ndjson' --file-issues acme/compiler 'my tests'
	done
	same "$(jq -sc 'map(.title | test("boom1"))' issues.ndjson)" '[true]'
	same "$(jq -sc 'map(has("filed"))' 'my hunt/findings.ndjson')" '[true,false]'
}

@test "a step that fails or cannot write is not taken for done" {
	after_round_0
	mkdir hunt/round
	ln -s /dev/full hunt/round/shards.part
	run -1 campaign --rounds 1 --round-programs 5
	contains "$output" 'round 1 did not finish'
	contains "$(cat hunt/status)" stopped
	rm hunt/round/shards.part
	programs boom1 | fz-run --target target.json >hunt/round/found
	ln -s /dev/full hunt/round/summarized.part
	run -1 campaign --rounds 1 --round-programs 5
	rm hunt/round/summarized.part
	campaign --rounds 1 --round-programs 5
	same "$(jq -sc 'map([.programs, .bugs])' hunt/rounds.ndjson)" '[[3,0],[8,1]]'
}

@test "long programs outside ASCII keep their bytes, in the history and from a host" {
	jq -nc '{topic: "t", code: "boom; char *s = \"\("€" * 5000)\\n\";"}, {topic: "t", code: "int a = 1;\nchar *s = \"\("€" * 5000)\";\n"}' >long.ndjson
	echo '{"command": ["sh", "-c", "grep -q \"boom\\|€\" @@ && ! grep -q \"a = 1;\" @@ && echo fault >&2; :"], "crash-on": "fault"}' >target.json
	campaign --seed 1 --rounds 1 --round-programs 30 long.ndjson
	same "$(jq -s 'first.original_code' hunt/findings.ndjson)" "$(jq -s first.code long.ndjson)"
	jq -se 'any(.gen.strategy == "splice" and (.code | length) > 5000)' hunt/findings.ndjson
	lacks "$(cat hunt/findings.ndjson)" $'\xef\xbf\xbd'
}

@test "it stops when there is nothing to run" {
	printf '# Names\n\nAny name will do, as long as it starts with a letter.\n' >manual.md
	run -0 campaign --docs manual.md
	contains "$output" 'no programs to run'
}

@test "it needs no PATH" {
	mkdir installed # a second build has no scripts beside it
	cp "$ROOT"/bin/fz-campaign-{round,shard,reduce} installed
	cp "$(dirname "$(command -v fz-campaign)")"/fz-* installed
	env -u PATH installed/fz-campaign --target target.json -o hunt --rounds 1 --round-programs 2 history.ndjson
	same "$(jq -sc 'map(.programs)' hunt/rounds.ndjson)" '[3,5]'
}

@test "mistakes are named before any work" {
	refused() {
		run -2 campaign "${@:2}"
		contains "$output" "$1"
	}
	refused "--time: expected a whole number from 1 up, not '1.5'" --time 1.5h
	refused 'unrecognized option' --frobnicate
	refused 'write --cover in full' --rounds=1 --cov
	refused '--where does not apply' --where true
	refused absent.json --target absent.json
	refused absent.ndjson --known absent.ndjson
	refused 'need a model' -s agent
	refused '--source absent' -m local:m --source absent
	refused "no strategy 'guess'" -m local:m -s few-shot,guess
	OPENAI_API_KEY=key refused --budget -m openai:gpt-6.1-terra
	refused 'needs a token' --file-issues acme/compiler
	refused 'neither an empty folder nor a campaign' -o .
	[ ! -e hunt ]
	refused 'nothing to start from'
	refused absent --docs absent history.ndjson
	refused absent.ndjson absent.ndjson history.ndjson
	echo '{"format": 2}' >hunt/campaign.json
	refused 'not a format that this release knows' history.ndjson
}

@test "a file that an edit has made unreadable is named, and stays as it is" {
	programs boom1 boom2 >>history.ndjson
	campaign --rounds 0 history.ndjson
	indent() { jq .; }
	latin1() { LC_ALL=C sed $'2s/^{/{"note":"caf\xe9",/'; }
	for name in findings history topics; do
		cp hunt/$name.ndjson good
		for edit in indent latin1; do
			$edit <good >edited
			cp edited hunt/$name.ndjson
			run -2 campaign --rounds 1 --round-programs 0
			contains "$output" "hunt/$name.ndjson:2: expected a record"
			cmp edited hunt/$name.ndjson
		done
		cp good hunt/$name.ndjson
	done
	[ ! -e hunt/torn.txt ]
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' hunt/findings.ndjson
	truncate -s -1 hunt/{findings,history,stats,rounds}.ndjson
	campaign --rounds 1 --round-programs 0
	same "$(jq -sc 'map([.programs, .bugs])' hunt/rounds.ndjson)" '[[5,2],[5,2]]'
}

@test "no tool that loses records gets to replace a file with less" {
	serve python3 "$ROOT/tests/servers/issues.py"
	export GITHUB_API_URL=$URL GH_TOKEN=token
	programs boom1 boom2 >>history.ndjson
	campaign --rounds 0 history.ndjson
	cp -R hunt before
	mkdir hunt/round shim
	programs boom3 boom4 | fz-run --target target.json >hunt/round/found
	# with_lossy TOOL STATUS OPTION...: the tool writes one line, except when its settings are checked.
	with_lossy() {
		printf '#!/bin/sh\ncase "$*" in */dev/null*) exit ;; esac\n%s "$@" | head -n 1\nexit %s\n' \
			"$(command -v "$1")" "$2" >"shim/$1"
		chmod +x "shim/$1"
		PATH=$PWD/shim:$PATH run -1 campaign --rounds 1 --round-programs 0 "${@:3}"
		rm "shim/$1"
	}
	for tool in fz-summarize fz-embed fz-dedup fz-reduce fz-cluster; do
		with_lossy $tool 1
		contains "$output" 'only 1 of '
		diff -r -x round -x status before hunt
	done
	campaign --rounds 1 --round-programs 0
	same "$(jq -j .code hunt/findings.ndjson)" $'boom1\nboom2\nboom3\nboom4'

	rm -r before
	cp -R hunt before
	with_lossy fz-file 0 --file-issues acme/compiler
	contains "$output" 'findings.ndjson stays as it was'
	with_lossy fz-report 1
	contains "$output" 'report.html stays as it was'
	diff -r -x bugs -x filed.ndjson before hunt
}

@test "the copies that a killed round left do not undo a later edit" {
	after_round_0
	mkdir -p hunt/round/done
	cp hunt/history.ndjson hunt/round/done
	programs mine >>hunt/history.ndjson
	run -2 campaign --rounds 0
	contains "$output" 'round/done/history.ndjson would replace a longer file'
	rm hunt/round/done/history.ndjson
	campaign --rounds 0
	same "$(wc -l <hunt/history.ndjson)" 4
}

@test "a torn line in any file stops no resume, and costs no record after it" {
	scripted_model
	after_round_0
	set -- -s instruct --price 0,1 --budget 1 --batch 3 --round-programs 5
	campaign --rounds 1 "$@"
	cp -R hunt before
	names=(history written corpus findings topics stats rounds ledger filed)
	for name in "${names[@]}"; do printf '{"torn":"%s \342\202' "$name" >>"hunt/$name.ndjson"; done
	programs glued >>hunt/history.ndjson
	printf '\n{"usd":0.25}\n' >>hunt/ledger.ndjson
	run -0 campaign --rounds 2 "$@"
	contains "$output" 'findings.ndjson:'"$(($(wc -l <before/findings.ndjson) + 1))"': moved a torn line'
	same "$(grep -ao '"[a-z]* ' hunt/torn.txt | tr -d '"\n')" "${names[*]} "
	same "$(jq -s 'last.code' hunt/history.ndjson)" '"glued"'
	same "$(jq -sc 'map([.programs, .usd >= 0.25])' hunt/rounds.ndjson)" '[[3,false],[11,false],[19,true]]'
	same "$(wc -l <hunt/written.ndjson)" 6
	same "$(jq -s length hunt/ledger.ndjson)" $(($(wc -l <requests) + 1))
	same "$(total hunt/stats.ndjson .verdicts.crash)" "$(wc -l <hunt/findings.ndjson)"

	# So it is with a ledger kept elsewhere, and with the unfinished round.
	printf '{"usd":0.5}\n{"usd":' >shared
	mkdir hunt/round
	{ programs boom99 | fz-run --target target.json; printf '{"code":'; } >hunt/round/found
	FZ_LEDGER=shared run -0 campaign "$@" --batch 0 --rounds 3
	contains "$output" 'on boom99'
	same "$(jq -s 'first.usd == 0.5 and length > 1' shared)" true
}

@test "names may start with a dash, or hold a newline" {
	mkdir ./-tests $'more\ntests'
	echo 'int boom1;' >./-tests/a.c
	echo 'int boom2;' >$'more\ntests/b.c'
	programs boom3 >$'-some\n.ndjson'
	printf '# Names\n\n```c\nint boom4;\n```\n' >$'-the\nmanual.md'
	programs boom1 | fz-run --target target.json >$'old\nbugs'
	mv target.json $'./-our\ntarget'
	campaign --target $'-our\ntarget' -o $'-the\nhunt' --rounds 1 --round-programs 0 --docs $'-the\nmanual.md' \
		--known $'old\nbugs' -- -tests $'more\ntests' $'-some\n.ndjson'
	same "$(jq -sc 'map([.run.signature[9:], .dedup.duplicate]) | sort' $'./-the\nhunt/findings.ndjson')" \
		'[["boom1","yes"],["boom2","no"],["boom3","no"],["boom4","no"]]'
}

@test "a starting program that cannot be read is a warning" {
	mkdir tests
	echo 'int boom1;' >tests/a.c
	seq 1000 | gzip >tests/b.c.gz
	truncate -s 30 tests/b.c.gz
	echo 'no record' >>history.ndjson
	run -0 --separate-stderr campaign --rounds 1 --round-programs 2 tests history.ndjson
	contains "$stderr" 'tests/b.c.gz: '
	contains "$stderr" 'history.ndjson:4: '
	same "$(jq -sc 'map(.programs)' hunt/rounds.ndjson)" '[4,6]'
	same "$(jq -s 'first.run.signature' hunt/findings.ndjson)" '"fault on boom1"'
}

@test "Ctrl-C, or kill -9 of fz-campaign alone, leaves no process and keeps the findings" {
	programs boom1 >>history.ndjson
	campaign --rounds 0 history.ndjson
	cp hunt/findings.ndjson before
	for signal in INT KILL; do
		set -m # a group of its own, as in a terminal
		TMPDIR=$PWD/scratch fz-campaign --target target.json -o hunt -j 1 --round-time 1h 3>&- &
		set +m
		eventually compgen -G 'scratch/*/fz-shard.*/stats'
		if [ $signal = INT ]; then kill -INT -- -$!; else kill -KILL $!; fi
		wait $! || ended+=" $?"
		eventually none_use "$PWD/scratch"
		cmp before hunt/findings.ndjson
	done
	same "$ended" ' 130 137'
	run -0 campaign --rounds 1 --round-programs 0
	contains "$output" 'on boom1'
	same "$(ls -A scratch)" ''
}

@test "a copy of any one script of 0.1.0 works with the rest of today's" {
	scripted_model
	for name in fz-campaign fz-campaign-round fz-campaign-shard; do
		mkdir own-$name
		sed "1a echo used >>'$PWD/$name.log'" "$ROOT/tests/release/0.1.0/scripts/$name" >own-$name/$name
		chmod +x own-$name/$name
		PATH=$PWD/own-$name:$PATH run -0 campaign -o own-$name/hunt --rounds 1 --round-programs 5 -s instruct \
			--batch 3 --about $'a\ncompiler' --lang c --budget 1 --price 0,1 history.ndjson
		contains "$output" 'on boom'
		same "$(jq -sc 'map(.programs)' own-$name/hunt/rounds.ndjson)" '[3,11]'
		[ -s $name.log ]
	done
}

@test "--max-calls holds over rounds and restarts, and writing leaves a fifth to triage" {
	after_round_0
	scripted_model
	run -0 campaign --rounds 2 --round-programs 0 -s instruct --max-calls 10
	same "$(grep -c '"fz-gen"' hunt/ledger.ndjson) $(wc -l <requests)" "8 10"
	run -0 campaign --rounds 3 --round-programs 0 -s instruct --max-calls 10
	same "$(wc -l <requests)" 10
	run -2 campaign --max-calls few
}

@test "the manual's examples" {
	scripted_model --provider openai '{"when": "list 12 topics", "text": "- sizeof"}' \
		"$(jq -nc '{when: "=== end", text: ([range(25) | "=== 1\nint made{n}_\(.);\n"] | add + "=== end")}')"
	export OPENAI_API_KEY=key
	unset FZ_MODEL
	cp "$ROOT/examples/tcc/tcc.json" .
	mkdir tests
	echo 'int main(void) { return sizeof(int[3]); }' >tests/sizeof.c
	git init -q tinycc
	cp -r tests tinycc
	git -C tinycc add .
	git -C tinycc -c user.name=fz -c user.email=fz@example.org commit -qm 'Fix a crash in sizeof'
	run_examples fz-campaign.1
	same "$(jq -s 'last.programs' hunt/rounds.ndjson)" 151
	same "$(jq -s 'last.usd > 0' hunt/rounds.ndjson)" true
}
