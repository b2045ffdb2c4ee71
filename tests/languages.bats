#!/usr/bin/env bats
# shellcheck disable=SC2013,SC2154 # names are single words, and run sets $stderr
# Languages that users add, as in fz-language(5).

load common

# language NAME: its file comes on stdin.
language() {
	mkdir -p "$XDG_CONFIG_HOME/fz/languages"
	cat >"$XDG_CONFIG_HOME/fz/languages/$1.lang"
}

# Its comments, strings and blocks are like no other's, and its programs have no indentation.
toy() {
	printf '%s\n' '# A toy' 'suffixes toy' 'aliases plaything' 'comment %%' 'raw-string [| |]' \
		'blocks end' 'features line-based ignore-case' 'block-starts PROC when' \
		'block-ends corp' 'definitions proc' 'setup needs'
}

toy_program() {
	printf '%s\n' 'needs io' '' 'proc helper' 'say [| corp |] %% proc' 'corp' '' \
		'PROC first' 'when 1' 'HELPER' 'corp' 'CORP' '' 'proc second' 'say 2' 'corp'
}

mined() {
	toy_program >a.toy
	fz-mine --split-over 10 a.toy | jq -c '[.lang, .title, .code]'
}

@test "one file teaches mining a language" {
	toy | language toy
	same "$(mined)" '["toy","a.toy: first","needs io\n\nproc helper\nsay [| corp |] %% proc\ncorp\n\nPROC first\nwhen 1\nHELPER\ncorp\nCORP\n"]
["toy","a.toy: second","needs io\n\nproc second\nsay 2\ncorp\n"]'
	# shellcheck disable=SC2016 # a fence
	same "$(printf '```plaything\nsay 1\n```\n' | fz-mine --text | jq -c '[.lang, .code]')" '["toy","say 1\n"]'
}

@test "splicing moves its blocks whole, and drops its comments" {
	toy | language toy
	toy_program | fz-mine --lang toy | fz-gen --seed 1 -n 1500 |
		jq -c 'select(.gen.operators - ["add-statement", "replace-statement", "wrap-statement"] == [])' >out
	[ "$(wc -l <out)" -ge 50 ]
	same "$(jq -s 'map(.code | ascii_downcase |
		([scan("(?:^|\\n)(?:proc|when) ")] | length) == ([scan("\\ncorp(?=\\n)")] | length)) | all' out)" true
	lacks "$(cat out)" '%%'
}

@test "reducing removes and unwraps its blocks" {
	cat >check <<'END'
awk '/^(proc|when) [a-z0-9]+$/ { open++; next } /^corp$/ { open--; next } /^boom$/ { boom = 1; next }
	!/^say [0-9]$/ || open < 0 { bad = 1 } END { if (boom && !open && !bad) print "BUG" }' "$1"
END
	reduced() {
		programs $'proc a\nsay 1\nsay 2\nsay 3\ncorp\nproc b\nsay 1\nwhen 1\nsay 4\nboom\ncorp\ncorp\n' |
			fz-reduce --ext .toy --crash-on BUG -- sh -c "$(cat check)" sh @@ | jq -j .code
	}
	toy | language toy
	same "$(reduced)" boom
}

@test "a file takes the place of a built-in language, or adds to it" {
	echo 'int a;' | tee a.c a.i >a.ec
	printf 'include c\nsuffixes ec\n' | language c
	same "$(fz-mine a.i a.ec | jq -r .lang)" $'c\nc'
	echo 'suffixes ec' | language c
	same "$(fz-mine a.i a.ec | jq -r .lang)" $'null\nc'
	rm "$XDG_CONFIG_HOME/fz/languages/c.lang"
	printf 'suffixes c\ninclude python\n' | language mine
	echo 'x = 1' >a.py
	same "$(fz-mine a.c a.py | jq -r .lang)" $'mine\npython'
}

@test "the default folder is ~/.config, and a misnamed file is pointed out" {
	toy | language toy
	touch "$XDG_CONFIG_HOME/fz/languages/other.lang.txt"
	run -0 --separate-stderr env -u XDG_CONFIG_HOME HOME="$PWD" fz-mine --lang plaything - <<<'say 1'
	same "$(jq -r .lang <<<"$output")" toy
	contains "$stderr" 'other.lang.txt: passed over, since its name does not end in .lang'
}

@test "a BOM, CRLF, tabs, blank lines and no last newline change nothing" {
	toy | language toy
	clean=$(mined)
	{ printf '\357\273\277' && toy | sed 's/ /\t /; s/^/  /; s/$/ \r\n\r/' | head -c -4; } | language toy
	same "$(mined)" "$clean"
}

@test "a bad file stops a tool, which names the file, the line and the cause" {
	refused() {
		printf 'suffixes toy\r\n\r\n%s\r\n' "$1" | language toy
		run -2 --separate-stderr fz-mine - <<<x
		same "$output" ''
		contains "$stderr" "fz/languages/toy.lang:3: $2"
	}
	refused 'keyword if' "unknown key 'keyword'"
	refused 'keywords: if' "unknown key 'keywords:'"
	refused 'comment' "'comment' needs a value"
	refused 'comment /* */ //' 'expected what opens and what closes'
	refused 'nested-comment (*' 'expected what closes it too'
	refused 'blocks curly' "'curly' is not one of: braces indentation end"
	refused 'suffixes .toy' "'.toy' is no suffix"
	refused 'include cobol' "there is no built-in file 'cobol'"
	refused 'block-ends-pattern (end' 'bad regular expression: missing closing parenthesis'
	language toy </dev/null
	run -2 fz-gen <<<'{"code":"a"}'
	contains "$output" "toy.lang: a line must give its 'suffixes'"
	toy | iconv -t utf-16 | language toy
	run -2 fz-reduce --crash-on . -- cat <<<'{"code":"a"}'
	contains "$output" 'toy.lang: not UTF-8 text'
}

@test "the manual's example runs, and the page has every key and language" {
	same "$(run_examples fz-language.5 | jq -r .lang)" elixir
	cd "$ROOT/lib/syntax"
	for key in $(grep -oP '^\t\{ "\K[a-z-]+' language.c); do
		grep -qE "^\.It Cm (.* , )?$key( |$)" "$ROOT/man/fz-language.5" || same "$key" documented
	done
	for file in $(grep -l '^suffixes' languages/*); do
		sed -n '/^These are built in/,/^Any other/p' "$ROOT/man/fz-language.5" | tr -s ' ,.' '\n' |
			grep -qxF "$(basename "$file" .lang)" || same "$file" documented
	done
}
