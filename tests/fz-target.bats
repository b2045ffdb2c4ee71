#!/usr/bin/env bats
# Profiles: from a compiler's name to a target that works.

load common
load targets

@test "each profile accepts a valid program and rejects another, inside the sandbox" {
	while IFS='|' read -r compiler valid invalid; do
		same "$compiler $(programs "$valid" "$invalid" | fz-run -q -k --timeout 60 --target "$compiler" | fields .verdict)" "$compiler ok|rejected"
	done <<'END'
gcc|int f(void) { return _Generic(1, int: 2); }|template <class T> T f();
g++|consteval int f() { return 1; }|int class;
gfortran|print *, 1; end|int x;
clang|int f(void) { return _Generic(1, int: 2); }|template <class T> T f();
clang++|consteval int f() { return 1; }|int class;
php|<?php echo 1;|<?php echo ;
python3|print(1)|1 / 0
ruby|p 1|1 / 0
mruby|p 1|1 / 0
tcc|int x;|int;;x y
END
}

@test "prefixed, versioned and linked names are known, in a folder of any name" {
	mkdir 'odd "dir'
	for name in x86_64-pc-linux-gnu-g++-16.2 xg++; do ln -s "$(command -v g++)" "odd \"dir/$name"; done
	ln -s "$(command -v clang++)" c++
	same "$(fz-target 'odd "dir/x86_64-pc-linux-gnu-g++-16.2' | jq -r '.command[0], .lang')" "$PWD/odd \"dir/x86_64-pc-linux-gnu-g++-16.2"$'\nc++'
	contains "$(fz-target 'odd "dir/xg++' | jq -r .version)" "$(g++ -dumpfullversion)"
	same "$(fz-target ./c++ | jq -c '[.lang, (.version | test("clang"))]')" '["c++",true]'
}

@test "the command has the newest standard and the checks that this build accepts" {
	cat >gcc-5 <<'END'
#!/bin/sh
case " $* " in *" -std=gnu2"* | *" -std=gnu17 "* | *" -fchecking=2 "* | *" -fanalyzer "*) exit 1 ;; esac
exec gcc "$@"
END
	chmod +x gcc-5
	fz-target ./gcc-5 >gcc.json
	contains "$(jq -r '.command | join(" ")' gcc.json)" ' -std=gnu11 -fchecking '
	same "$(jq -c '."try-flag" | [index("-fanalyzer") != null, index("-O3") != null]' gcc.json)" '[false,true]'
	same "$(programs 'int x;' | fz-run --target gcc.json | fields .verdict)" ok
	same "$(fz-target 'g++ -std=c++11' | jq -c '[.command[], ."try-flag"[] | select(startswith("-std="))]')" '["-std=c++11"]'
}

@test "a compiler that needs -B in its build tree gets it" {
	mkdir build
	# shellcheck disable=SC2016 # the script's own dollars
	printf '#!/bin/sh\ncase " $* " in *" --version "* | *" -B${0%%/*}/ "*) exec gcc "$@" ;; esac\necho "cc1: not found" >&2; exit 1\n' >build/xgcc
	chmod +x build/xgcc
	same "$(programs 'int x;' | fz-run --target build/xgcc | fields .verdict)" ok
}

@test "a new compiler behind the same driver is another build" {
	mkdir build
	ln -s "$(command -v gcc)" build/xgcc
	printf '#!/bin/sh\n! grep -qs boom prog.c || kill -SEGV $$\nexec %s "$@"\n' "$(gcc -print-prog-name=cc1)" >build/cc1
	chmod +x build/cc1
	fz-target "build/xgcc -B$PWD/build/" >gcc.json
	build() { programs 'int boom;' | fz-run --target gcc.json | jq -r .run.target.hash; }
	before=$(build)
	same "$(build)" "$before"
	echo '# mended' >>build/cc1
	[ "$(build)" != "$before" ]
	rm build/cc1
	run -2 fz-run --target gcc.json /dev/null
	contains "$output" 'build/cc1: no such file'
}

@test "an unknown, missing or broken compiler is explained" {
	run -2 fz-run --target sort /dev/null
	contains "$output" 'there is no profile for sort'
	grep -o '{"command.*' <<<"$output" >sort.json
	same "$(programs a | fz-run --target sort.json | fields .verdict)" ok
	run -2 fz-run --target g++-99 /dev/null
	contains "$output" 'g++-99: command not found'
	run -2 fz-run --target g++.json /dev/null
	contains "$output" 'g++.json: No such file'
	# shellcheck disable=SC2016 # the script's own dollars
	printf '#!/bin/sh\n[ "$1" != --version ] || exec echo 1\necho no licence >&2; exit 1\n' >g++
	chmod +x g++
	run -2 fz-target ./g++
	contains "$output" $'fails even on a trivial program:\nno licence'
}

@test "a target file is one whatever it is called, and a folder of the compiler's name is none" {
	echo '{"command": ["echo", "-n", "mine"]}' >gcc
	chmod +x gcc
	mkdir tcc
	same "$(programs x | fz-run --target gcc | fields .run.stdout)" mine
	same "$(programs x | fz-run --target <(cat gcc) | fields .run.stdout)" mine
	same "$(programs 'int x;' | fz-run --target tcc | fields .verdict)" ok
}

@test "a user's profile adds a compiler or changes one of ours, and a bad one is named" {
	same "$(run_examples fz-profile.5 | jq -c '.command[1:]')" '["--posix","@flags","-n","@@"]'
	mkdir "$XDG_CONFIG_HOME/fz/profiles/tcc"
	printf '\xef\xbb\xbf{"like": "tcc",\r\n"target": {"timeout": 7}}' >"$XDG_CONFIG_HOME/fz/profiles/tcc/profile.json"
	same "$(fz-target tcc | jq -c '[.timeout, .ext]')" '[7,".c"]'
	same "$(fz-target --list | xargs)" 'bash clang clang++ g++ gcc gfortran go php python ruby rustc tcc'
	echo '{"chose": []}' >"$XDG_CONFIG_HOME/fz/profiles/tcc/profile.json"
	run -2 fz-target tcc
	contains "$output" 'tcc/profile.json: "chose" is unknown'
}

@test "the examples of fz-target(1) run" {
	same "$(run_examples fz-target.1 | fields .verdict)" ok
	contains "$(jq -c .command gcc.json)" '"-O3"'
}

@test "no profile lets through an option of its compiler that loads code, runs a program or names a file" {
	run python3 "$ROOT/tests/dangerous_flags.py" gcc g++ gfortran clang clang++ php python3 ruby tcc
	same "$(grep -v ' options, ' <<<"$output")" ''
	same "$status $(grep -c ' options, ' <<<"$output")" '0 9'
}

@test "a finding says which build it is of, unless another command was given" {
	fz-target g++ | jq '."crash-on" = "error"' >target.json
	programs 'int class;' | fz-run --target target.json >found
	same "$(jq -r '.run.target | .version, .tracker' found)" "$(g++ --version | sed -n 1p)"$'\ng++'
	contains "$(jq -r .run.target.about found)" 'Configured with: '
	contains "$(jq -r .run.target.platform found)" "$(uname -m)"
	same "$(fz-run --target target.json found -- clang++ -c @@ | jq -c '.run.target | keys')" '["hash","path","platform","sha256"]'
}

@test "every compiler has starting programs, labelled, with no flag that its profile drops" {
	for least in gcc:200 g++:200 gfortran:200 rustc:200 clang:200 clang++:200 tcc:200 go:80 php:80 python:80; do
		name=${least%:*}
		fz-target --seeds --profile "$name" true >seeds
		[ "$(jq -c 'select(.source == "model-written" and .topic) | .code' seeds | sort -u | wc -l)" -ge "${least#*:}" ]
	done
	fz-target gcc | jq '.command = ["true", "@flags"]' >target.json
	run -0 --separate-stderr fz-run --target target.json <(fz-target --seeds gcc)
	same "$stderr" ''
}
