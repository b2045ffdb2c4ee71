#!/usr/bin/env bats
# A program's own flags and suffix, from the record to the command, the reducer and the replay.
# shellcheck disable=SC2016 # the targets' own dollars

load common
load targets

# flagged FLAG...: a record with these flags.
flagged() {
	printf '%s\n' "$@" | jq -Rn -c '{code: "x", flags: [inputs]}'
}

@test "only flags that are allowed whole get through, and the rest are counted" {
	flagged -O2 -O2x x-O2 '-D a' -fplugin=x | fz-run --allow-flag '-O\d' --allow-flag '-D a|-g' \
		-- printf '[%s]' a @flags z >out 2>err
	same "$(fields .run.stdout <out)" '[a][-O2][-D a][z]'
	same "$(fields '.flags | length' <out)" 5
	contains "$(cat err)" 'left out 3 flags that no --allow-flag matches, such as "-O2x"'
	same "$(flagged -O2 | fz-run -q -- echo a @flags z | fields .run.stdout)" 'a z|'
	same "$(jq -nc '{code: "x", flags: ["-O2\n"]}' | fz-run -q --allow-flag '-O2$' -- echo @flags | jq .run.stdout)" '"\n"'
	run -2 fz-run --allow-flag 'a)|(b' /dev/null -- true
}

@test "flags stay words in a shell command, on both sides of a comparison" {
	flagged "-a'; echo no" '$HOME' | fz-run --allow-flag '.*' --vs 'printf "(%s)" @flags' \
		-- sh -c 'printf "[%s]" @flags' >out
	same "$(fields .run.stdout <out)" "[-a'; echo no][\$HOME]"
	same "$(sh -c "$(fields '.run.others[0].command' <out)")" "(-a'; echo no)(\$HOME)"
}

@test "each program gets its own flags and suffix, and the next has neither" {
	printf '%s\n' '{"code":"x","flags":["-a"],"ext":".f"}' '{"code":"x"}' '{"code":"x","ext":"s"}' '{"code":"x","ext":"../a"}' >in
	same "$(fz-run -k --ext .c --allow-flag -a in -- sh -c 'echo -n "$@" *' - @flags | fields .run.stdout)" '-a *|*|*|*'
	same "$(fz-run -k --ext .c --allow-flag -a in -- printf %s @flags @@ | fields .run.stdout)" '-aprog.f|prog.c|prog.s|prog.c'
	same "$(fz-run -k --ext .c --allow-ext '\.f' in -- ls @@ | jq -j .run.stdout | xargs)" 'prog.f prog.c prog.c prog.c'
}

@test "a program's flag replaces those that cannot stand beside it" {
	said() { flagged "$@" | fz-run --allow-flag '.*' --override '-std= -new' -- echo -w -std=26 -new @flags -S | jq -j .run.stdout; }
	same "$(said -O)" '-w -std=26 -new -O -S'
	same "$(said -std=11 -O -std=17)" '-w -O -std=17 -S'
	same "$(said -std=26)" '-w -std=26 -new -S'
}

@test "a target that does not ask for them gets what it got in 0.1.0" {
	printf '%s\n' '{"code":"x","flags":["-a"],"ext":".f"}' '{"code":"x","flags":7,"ext":{"a":1}}' '{"code":"x"}' >in
	fz-run -k --ext .c in -- sh -c 'echo -n @flags "$0"' @@ >out 2>err
	same "$(fields .run.stdout <out)" '@flags prog.c|@flags prog.c|@flags prog.c'
	same "$(jq -r .id out | sort -u | wc -l)" 1
	same "$(cat err)" ''
	echo -O2 >flags
	same "$(programs x | fz-run --copy flags -- echo -n @flags | fields .run.stdout)" @flags
	same "$(echo '{"code":"x","files":{"flags":""}}' | fz-run -- echo -n @flags | fields .run.stdout)" @flags
	crash=(sh -c 'grep -q x && kill -SEGV $$')
	sed 's/"x"/"a x b"/' in | fz-run -k -- "${crash[@]}" | fz-reduce -- "${crash[@]}" >out
	same "$(jq -c '[.flags, .ext]' out | xargs)" '[[-a],.f] [7,{a:1}] [null,null]'
}

@test "flags written as one string are named" {
	run --separate-stderr fz-run --allow-flag '.*' -- echo @flags <<<'{"code":"x","flags":"-O2 -g"}'
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" '"-O2 -g", which must be an array of words'
}

@test "reducing drops each flag that is not needed, and the replay has the rest" {
	target=(--allow-flag '-[a-d]' --allow-ext .f -- sh -c 'case "$*" in *-b*-d*.f) kill -SEGV $$ ;; esac' - @flags @@)
	flagged -a -b -c -d -e | jq -c '.ext = ".f"' | fz-run -q "${target[@]}" | fz-reduce -q "${target[@]}" >out
	same "$(jq -c '[.flags, .original_flags, .run.command[4:], .run.file]' out)" \
		'[["-b","-d"],["-a","-b","-c","-d","-e"],["-b","-d","@@"],"prog.f"]'
	fz-report --reproducers bugs out
	run -139 sh bugs/*.sh
}

@test "splicing keeps a parent's flags and suffix, crosses them with a donor's, and tries the target's" {
	jq -nc '{id: "a", lang: "c", code: "int f(int a) { return a + 1; }", flags: ["-a"], ext: ".i"},
		{id: "b", lang: "c", code: "long g(long b) { b *= 2; return -b; }", flags: ["-b"]}' >in
	echo '{"command": ["true"], "try-flag": ["-t"]}' >target.json
	fz-gen -s splice --seed 1 -n 400 --target target.json in >out
	same "$(jq -c 'select(.gen.parents[0] == "a") | [.ext, .flags, .gen.operators - (.gen.operators - ["cross-flags", "try-flag"])]' out | sort -u | xargs)" \
		'[.i,[-a,-t],[try-flag]] [.i,[-a],[]] [.i,[-b,-a,-t],[cross-flags,try-flag]] [.i,[-b,-a],[cross-flags]]'
	same "$(jq 'select(.flags | contains(["-a", "-b"])) | .gen.parents | unique | length' out | sort -u)" 2
}

@test "--skip-endless makes a loop no finding, and leaves a crash one" {
	same "$(programs 'while :; do :; done' 'kill -SEGV $$' | fz-run -k --timeout 1 --skip-endless -- sh | fields .verdict)" 'skipped|crash'
}
