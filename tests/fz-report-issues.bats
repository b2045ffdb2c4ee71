#!/usr/bin/env bats
# Markdown that is ready for a tracker.
# shellcheck disable=SC2016
load common
load findings

issue() {
	fz-report --format json | jq -r ".bugs[0].issue.$1"
}

# pasted: run the shell block of the Markdown on stdin in an empty folder, as a reader would.
pasted() {
	local script
	script=$(cmark --to xml | python3 -c 'import sys, xml.etree.ElementTree as xml
print(*(node.text for node in xml.parse(sys.stdin).iter() if node.get("info") == "sh"))')
	(cd "$(mktemp -dp .)" && sh -c "$script")
}

# ice TRACKER [FILTER]: a failed check of GCC's, in versions 15 and 16.
ice() {
	crash a 'internal compiler error: in tsubst, at pt.cc:17 in fold' $'int a[] = {1}; // \u00e9 >>>???\n' "
		.run += {failure: \"internal compiler error: in tsubst, at pt.cc:17\", frames: [\"cc1+0x10\", \"fold\"],
			after_error: false, stderr: \"prog.c:1:1: sorry\", command: [\"/opt/x/g++\", \"-O2\", \"-S\", \"-o\", \"out.s\", \"@@\"],
			target: {path: \"/opt/x/g++\", version: \"g++ 16.1.0\", about: \"Configured with: --fast\", platform: \"Linux, arm\", tracker: \"$1\"}} |
		.versions = [{version: \"g++ 14.2.0\", same: false, verdict: \"ok\"}, {version: \"g++ 15.1.0\", same: true}] |
		.bisect = {commit: \"0123abc\", subject: \"Fold @more\", before: \"ok\"} | ${2:-.}"
}

@test "each project gets a title as it writes them" {
	while IFS='|' read -r tracker failure stderr title; do
		same "$(ice "$tracker" ".run += {failure: \"$failure\", stderr: \"$stderr\", frames: [\"fold\"]}" | issue title)" "$title"
	done <<-'END'
		g++|internal compiler error: in tsubst, at pt.cc:17||[15/16 Regression] ICE in tsubst, at pt.cc:17
		gfortran|internal compiler error: Segmentation fault||[15/16 Regression] ICE: Segmentation fault in fold
		clang++|crash||[clang] Crash in fold
		rustc|panic at a.rs:1|thread 'rustc' panicked at compiler/a.rs:1:2:\nno entry|ICE: no entry
		rustc|internal compiler error at a.rs:1|error: internal compiler error: compiler/a.rs:1:2: bad type|ICE: bad type
		php|SIGSEGV||Segmentation fault in fold
		go|panic: oops||cmd/compile: panic: oops in fold
	END
	same "$(ice gcc 'del(.versions) | .run += {after_error: true, failure: "internal compiler error: failed check at cc1+0x10"}' | issue title)" \
		'ICE under fold after an error'
}

@test "every form has the build, the command, the program, the error, the stack, the range and the origin" {
	for form in "$ROOT"/lib/profiles/*/tracker.json ''; do
		body=$(ice "$(basename "${form%/*}")" '.run.env = ["TOKEN"]' | issue body)
		for part in 'Configured with: --fast' 'Linux, arm' 'g++ -O2 -S -o out.s prog.c' $'```c\nint a[]' 'prog.c:1:1: sorry' \
			$'cc1+0x10\nfold' 'regression since 15' 'g++ 14.2.0: ok' 0123abc 'version 14 accepts it' 'Found by fuzzing' \
			'Set for the replay: TOKEN' 'internal compiler error: in tsubst, at pt.cc:17 in fold'; do
			contains "$form $body" "$part"
		done
		same "$(grep -cE '\{[a-z_]+}' <<<"$body")" 0
	done
	contains "$(ice gcc '.run.after_error = true | del(.versions)' | issue body)" 'The code is invalid'
	contains "$(ice gcc '.run.after_error = true' | issue body)" 'follows an error, though version 14 accepts'
	contains "$(ice go '.run.command = ["/go/pkg/compile", "-p", "main", "-importcfg", "/home/me/list", "@@"]' | issue body)" \
		$'std >imports\ngo tool compile -p main -importcfg imports prog.c'
	contains "$(ice gcc '.code = "#include <map>\n"' | issue body)" 'It includes `map`'
	lacks "$(ice gcc 'del(.versions, .bisect)' | issue body)" Range
}

@test "the links search for the function, and hold the program with its flags" {
	ice g++ | issue body >body
	contains "$(cat body)" 'buglist.cgi?quicksearch=ALL%20content%3A%22tsubst%22'
	contains "$(ice clang '.run.frames = ["a::b) c"]' | issue body)" 'llvm-project/issues?q=is%3Aissue%20%22a%3A%3Ab%29%20c%22)'
	same "$(python3 -c 'import base64, sys; print(base64.urlsafe_b64decode(sys.argv[1] + "==").decode())' \
		"$(sed -n 's|.*https://godbolt.org/clientstate/||p' body)" | jq -ac '.sessions[0] | [.language, .source, .compilers]')" \
		'["c++","int a[] = {1}; // \u00e9 >>>???\n",[{"id":"gsnapshot","options":"-O2"}]]'
	lacks "$(ice g++ '.files = {"a.h": ""}' | issue body)" godbolt
	lacks "$(ice g++ '.code *= 300' | issue body)" godbolt
}

@test "a real report has no private path or user name, and its command works in an empty folder" {
	export HOME="$PWD/home of zebedee" USER=zebedee
	mkdir -p "$HOME/secret/lib" && cd "$HOME"
	cat >secret/toycc <<-END
		#!/bin/sh
		[ "\$1" != --version ] || exec echo "toycc 1.0, built by zebedee@acme in /srv/secret/src"
		[ -d "\${1#-B}lib" ] && [ \$LEVEL = 3 ] && grep -q boom "\$2" || exit 0
		echo "\$0: \$PWD: -I'$HOME/secret/x' file:///home/zebedee/a /home/zebedee /usr/include/a.h https://a.org/b/c" >&2
		kill -SEGV \$\$
	END
	chmod +x secret/toycc
	jq -n --arg version "$(secret/toycc --version)" '{command: ["./secret/toycc", "-B\(env.HOME)/secret/", "@@"], $version,
		ext: ".c", env: {LEVEL: "3"}}' >target.json
	programs $'boom \'$x\' \\\n' | fz-run --target target.json >found
	fz-report --format markdown --reproducers bugs found >report
	fz-report --format sarif found | jq -r '.runs[0].results[0].message.markdown' >from-sarif
	for file in report bugs/*.md from-sarif; do
		for private in zebedee acme secret "$BATS_TEST_TMPDIR" /fz-; do lacks "$(cat "$file")" "$private"; done
		contains "$(cat "$file")" '/usr/include/a.h https://a.org/b/c'
		PATH=$HOME/secret:$PATH run -139 pasted <"$file"
	done
	lacks "$(fz-file found)" zebedee
}

@test "the command recreates any bytes, and names the files that it cannot hold" {
	for code in 'x' 'a\tb\n' 'EOF\n' '\u0000\r\n' '`$(touch owned)` \\\n' '```\n' ''; do
		crash a one x ".code = \"$code\" | .stdin = \"in\" | .files = {\"d/e\": \"f\\n\"} | .run.command += [\"-\", \"d/e\"]" >in
		issue body <in | pasted | cmp - <(jq -j '.code, "inf\n"' in)
	done
	same "$(find . -name owned)" ''
	body=$(crash a one x '.run += {command: ["python3", "/srv/me/harness.py", "@@"], copy: ["/srv/me/site"]}' | issue body)
	contains "$body" 'python3 harness.py prog.c'
	contains "$body" 'in its folder or on PATH: harness.py site'
}

@test "hostile text stays plain text in every form" {
	for form in "$ROOT"/lib/profiles/*/tracker.json; do
		hostile | jq -c --arg tracker "$(basename "${form%/*}")" 'select(.id | strings) | .code as $x | .run.failure = $x |
			.run.target += {$tracker, version: $x, about: $x, platform: $x} | .bisect = {commit: "0123abc", subject: $x} |
			.versions = [{version: "1.0 \($x)", same: false, verdict: "ok"}, {command: $x, same: false, signature: $x}]' |
			fz-report --format markdown
	done | grep -v '^\[Issues that name the same place](https://[A-Za-z0-9_%./?=-]*)$\|^<.\?details>' >all
	has_no_controls all
	is_inert_markdown all
}

@test "a long program stays whole in the command for as long as GitHub would take it" {
	for lines in 8000 20000; do
		seq $lines >program
		ice gcc | jq -c --rawfile code program '.code = $code | .run.command = ["cat", "@@"] | .run.stderr = $code' | issue body >$lines.md
		[ "$(wc -c <$lines.md)" -le 65536 ]
	done
	pasted <8000.md | cmp - <(seq 8000)
	contains "$(cat 20000.md)" 'Too long to paste'
}

@test "a form of your own can change ours, and a bad one is named" {
	mkdir -p "$XDG_CONFIG_HOME/fz/profiles/gcc"
	form=$XDG_CONFIG_HOME/fz/profiles/gcc/tracker.json
	printf '\357\273\277{"like": "gcc",\r\n"title": ["fuzz:", "{headline}"]}' >"$form"
	same "$(ice g++ | issue title)" 'fuzz: ICE in tsubst, at pt.cc:17'
	echo '{"body": "text"}' >"$form"
	run -2 fz-report --format markdown <(ice gcc)
	contains "$output" 'tracker.json: "body" is unknown or of the wrong kind'
	run -0 fz-report --format markdown <(ice ../gcc)
	contains "$output" '**Program**'
}

@test "the range is shown, and bugs with one first bad commit are related" {
	{
		ice gcc
		crash b two x '.bisect = {commit: "0123abc", subject: "Fold @more"}'
		crash c three x '.bisect = {commit: "0123abc"}'
		crash d four x '.bisect = {why: "it is older"}'
	} >in
	run -0 fz-report in
	contains "$output" 'reproduced, regression since 15'
	contains "$output" $'First bad commit:\n       0123abc Fold @more'
	contains "$output" $'No first bad commit:\n       it is older'
	same "$(fz-report --format json in | jq -c '.bugs | map([.id, .range, (.related | length)]) | sort')" \
		'[["a","regression since 15",2],["b",null,2],["c",null,2],["d",null,0]]'
}
