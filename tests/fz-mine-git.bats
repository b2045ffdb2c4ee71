#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets $stderr

load common

# commit DATE MESSAGE
commit() {
	git add -A
	GIT_AUTHOR_DATE=$1T12:00:00Z GIT_COMMITTER_DATE=$1T12:00:00Z \
		git -c user.name=fz -c user.email=fz@example.org commit -q --allow-empty -m "$2"
}

history() {
	export GIT_CONFIG_GLOBAL=$PWD/no-config
	git init -q repo
	cd repo || return
	mkdir src tests
	printf 'import os\n\ndef helper():\n    return 1\n\ndef test_old():\n    assert 1\n' >tests/test_a.py
	commit 2020-01-01 "Add tests"
	printf 'int spaced;\r\n' >"tests/a: é.c"
	echo 'int source;' >src/latest.c
	echo output >tests/a.expect
	commit 2021-01-01 "Fix a crash"
	git mv "tests/a: é.c" tests/moved.c
	printf '\ndef test_new():\n    assert helper()\n' >>tests/test_a.py
	ln -s ../src/latest.c tests/link.c
	commit 2022-01-01 $'Handle the empty case\n\nFixes #12.'
	commit 2023-01-01 $'Fix overflow\n\nThis used to fail:\n\n  int a[1 << 31];\n  int b;\n\nSigned-off-by: fz'
	commit 2024-01-01 $'Rename the prefix\n\n    int unrelated;'
	cd ..
}

@test "--git gives the tests that fixes added, and the code in their messages" {
	history
	fz-mine --git repo >out
	same "$(jq -c '[.kind, .title, .lang, .url[40:], .code]' out)" \
		'["commit","Fix overflow",null,"","int a[1 << 31];\nint b;\n"]
["test","Handle the empty case","python",":tests/test_a.py","import os\n\ndef helper():\n    return 1\n\ndef test_new():\n    assert helper()\n\ntest_new()\n"]
["test","Fix a crash","c",":tests/a: é.c","int spaced;\n"]'
	same "$(git -C repo show "$(tail -n 1 out | jq -r .url)")" $'int spaced;\r'
}

@test "--git finds the new tests in a long file, and passes over a huge one" {
	git init -q
	mkdir tests
	seq -f 'int f%g(void) { return 1; }' 20000 >tests/long.c
	commit 2020-01-01 "Add tests"
	sed -i -e '5a int early(void) { return 2; }' -e '15000a int late(void) { return 3; }' tests/long.c
	head -c 9000000 /dev/zero | tr '\0' ';' >tests/huge.c
	commit 2021-01-01 "Fix a crash"
	run -0 --separate-stderr fz-mine --git .
	same "$(jq -j .code <<<"$output")" $'int early(void) { return 2; }\nint late(void) { return 3; }'
	contains "$stderr" "left out 1 over 8192 bytes"
}

@test "--git gives the same from a bare clone, whatever the configuration" {
	history
	fz-mine --git repo >want
	git clone -q --bare repo bare.git
	printf '[color]\nui=always\n[format]\npretty=oneline\n[diff]\nrenames=copies\n[log]\ndecorate=full\n' >no-config
	fz-mine --git bare.git | cmp - want
}

@test "--git obeys --since, --fixes, --lang, --include, --all and -n" {
	history
	same "$(fz-mine --git repo --since 2022-06-01 | jq -r .title)" "Fix overflow"
	same "$(fz-mine --git repo --fixes '^(Add|Rename)' | jq -r .title)" $'Rename the prefix\nAdd tests'
	same "$(fz-mine --git repo --lang py --where '.kind == "test"' | jq -r .title)" "Handle the empty case"
	same "$(fz-mine --git repo --include 'src/*' | tail -n 1 | jq -r .code)" "int source;"
	same "$(fz-mine --git repo --all | wc -l)" 5
	run -0 fz-mine --git repo -n 1
	same "${#lines[@]}" 1
}

@test "--git needs a repository, and git" {
	history
	run -2 fz-mine --git .
	contains "$output" "git cannot read a history here"
	run -2 fz-mine --git https://example.org/r.git
	contains "$output" "clone"
	run -2 env PATH=/nowhere "$(command -v fz-mine)" --git repo
	contains "$output" "cannot run git"
}
