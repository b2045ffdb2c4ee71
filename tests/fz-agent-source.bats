# shellcheck disable=SC2016,SC2154 # the commands are for another shell; run sets $stderr
load common
load agent

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p 'the source'/{lib/deep,tests} tmp
	export TMPDIR=$PWD/tmp
	printf '/* One and one\r\n * make three. Caf\xe9 */\r\nint add(int x)\r\n{\r\n\tassert(x > 0);\r\n}\r\n' >'the source/lib/add.c'
	echo 'int plain;' >'the source/lib/deep/plain.c'
	echo 'assert(add(1));' >'the source/tests/add.c'
}

white_box() {
	agent --source 'the source' "$@"
}

@test "each agent takes another component, those with assertions first" {
	model "$(calls run "$(code true)")"
	for seed in 1 2 3; do
		run -0 --separate-stderr white_box -k --turns 1 --seed "$seed"
		same "$(field '.topic, .gen.strategy')" "lib/add.c white-box lib/deep/plain.c white-box"
	done
	contains "$(cat requests)" 'lib/add.c:5: assert(x > 0);'

	echo lib >topics
	run -0 white_box --dry-run --topics topics
	contains "$output" 'lib/add.c:5: assert(x > 0);\n\nYour topic: lib"'
}

@test "list, search and read" {
	model "$(calls list '{"path": "."}' list '{"path": "./lib/"}' search '{"text": "ASSERT(", "path": ""}' \
		search '{"text": "[", "path": "lib"}' read '{"path": "lib/add.c", "line": 2}' \
		read '{"path": "lib/add.c", "line": 1e30}' run "$(code true)")" 'Done.'
	run -0 --separate-stderr white_box -n 1
	same "$(answers 2 | grep .)" 'lib/
tests/
lib/add.c
lib/deep/
lib/add.c:5: assert(x > 0);
tests/add.c:1: assert(add(1));
No line holds that text.
2:  * make three. Caf\xe9 */
3: int add(int x)
4: {
5: 	assert(x > 0);
6: }
The file has 6 lines.
outcome: accepted'
}

@test "no path leaves the source folder, or reaches a hidden file" {
	mkdir outside
	echo 'assert(PRIVATE);' | tee outside/x.c 'the source.c' >'the source/.env'
	ln -s ../outside 'the source/folder'
	ln -s "$PWD/outside/x.c" 'the source/link.c'
	mkfifo 'the source/pipe.c'
	steps=()
	for path in ../outside/x.c lib/../../outside "$PWD/outside/x.c" .. folder folder/x.c link.c .env pipe.c; do
		given="{\"path\": $(quoted "$path"), \"text\": \"assert\"}"
		steps+=("$(calls read "$given" list "$given" search "$given")")
	done
	model "${steps[@]}" "$(calls search '{"text": "privat"}' run "$(code true)")" 'Done.'
	run -0 --separate-stderr white_box -n 1
	same "$(tail -n 1 requests | grep -o 'Error: no such' | wc -l)" 27
	contains "$(answers 11)" "No line holds that text."
	lacks "$(cat requests)" PRIVATE
}

@test "a comment in the source can be the passage" {
	model "$(calls report "$(report)")"
	run -0 --separate-stderr fz-agent --source 'the source' -n 1 -- sh </dev/null
	same "$(field '.verdict, .url')" "claim lib/add.c"
}

@test "an outside agent works on a copy, and its reports are replayed" {
	report >true.json
	report '.actual_outcome = "crash"' >false.json
	report '.passage = "A line that the agent added"' >forged.json
	ln -s "$PWD/the source/lib" 'the source/back'
	cat >coder <<-END
		cat >'$PWD/prompt'
		echo 'A line that the agent added' | tee lib/add.c back/add.c >/dev/null 2>&1
		echo 'echo \$WORD; echo BOOM' >try.sh
		./fz-try try.sh >'$PWD/seen'
		cat '$PWD/true.json' >fz-reports.ndjson
		echo 'I found {"these": bugs:'
		jq . '$PWD/false.json' '$PWD/forged.json'
		chmod 0 lib
	END
	run -0 --separate-stderr white_box -n 1 --agent-command "sh '$PWD/coder'" --env "WORD=it's" --crash-on "^it's" --timeout 30
	same "$(field '.verdict, .report.status')" "ok refuted ok refuted crash null claim reproduced"
	same "$(jq -r .verdict seen)" crash
	contains "$(cat prompt)" "Your topic: lib/add.c"
	contains "$(cat prompt)" "actual_outcome: "
	grep -q assert 'the source/lib/add.c'
	same "$(ls tmp)" ""
}

@test "an outside agent that fails or overstays loses nothing that it wrote" {
	code true >tried.json
	run -1 --separate-stderr white_box -n 1 --agent-command "cat '$PWD/tried.json'; echo 'not logged in' >&2; exit 4"
	same "$(field .verdict)" ok
	contains "$stderr" "exited with status 4: not logged in"
	run -1 white_box -n 1 --agent-command 'sleep 600' --agent-timeout 0.2
	contains "$output" "ran past --agent-timeout"
	run -2 white_box --agent-command no-such-agent
	contains "$output" "not found"
	FZ_BUDGET=5 run -2 white_box --agent-command true
	contains "$output" "--budget none"
	same "$(ls tmp)" ""
}

@test "no process or copy outlives fz-agent, even after kill -9" {
	for signal in TERM KILL; do
		rm -f pid
		fz-agent --source 'the source' -n 1 --agent-command "setsid sh -c 'echo \$\$ >$PWD/pid; exec sleep 600' & wait" -- sh </dev/null 3>&- &
		eventually test -s pid
		kill -s "$signal" $!
		wait $! || true
		eventually test ! -e "/proc/$(cat pid)"
		eventually sh -c '[ -z "$(ls tmp)" ]'
	done
}

@test "an outside agent passes flags, and assertions come with their function" {
	mkdir src
	printf 'static tree\nbuild_thing (tree t)\n{\n  check (t);\n  gcc_unreachable ();\n}\n' >src/a.c
	echo '{"command": ["sh", "@flags", "@@"], "allow-flag": "-e"}' >target.json
	run -0 --separate-stderr fz-agent --source src --target target.json /dev/null --agent-command \
		"cat >'$PWD/prompt'; echo 'false; true' >try.sh; ./fz-try try.sh -e '-\"/' >'$PWD/seen'"
	same "$(jq -c '[.flags, .verdict]' seen) $(jq -c '[.flags, .verdict]' <<<"$output")" '[["-e"],"rejected"] [["-e"],"rejected"]'
	contains "$(cat prompt)" $'In build_thing:\na.c:5: gcc_unreachable'
	contains "$(cat prompt)" './fz-try FILE FLAG...'
}
