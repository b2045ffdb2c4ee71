#!/usr/bin/env bats
# The sandbox, with and without namespaces. Each check also shows that its probe works unconfined.

load common
load targets

# confined CODE [OPTION...]: the shell code must fail at both levels, and succeed with no sandbox.
confined() {
	programs "$1" >in
	same "$(fz-run -q "${@:2}" in -- sh @@ | fields .verdict)" rejected
	same "$(fz-run -q "${@:2}" --no-namespaces in -- sh @@ | fields .verdict)" rejected
	same "$(fz-run -q "${@:2}" --no-sandbox in -- sh @@ | fields .verdict)" ok
}

@test "no writes outside the scratch folder" {
	echo kept | tee old gone moved cut >/dev/null
	confined 'echo x >"$FZ_CWD/new"'
	confined 'echo x >>"$FZ_CWD/old"'
	confined 'rm "$FZ_CWD/gone"'
	confined 'mv "$FZ_CWD/moved" "$FZ_CWD/there"'
	confined 'ln -s "$FZ_CWD/cut" link && echo x >link'
	confined 'mkdir "$FZ_CWD/folder"'
	same "$(cat old)" $'kept\nx'
}

@test "the scratch folder and /dev/null are writable, and what is compiled there runs" {
	for level in '' --no-namespaces; do
		programs 'mkdir d && echo "int main(){return 0;}" >d/a.c && mv d/a.c . && cc a.c >/dev/null && ./a.out' |
			fz-run $level --timeout 60 -- sh @@ >out
		same "$(fields .verdict <out)" ok
	done
}

@test "--own-tmp gives each program an empty /tmp, and leaves the real one alone" {
	local name=/tmp/fz-test-$$
	programs "test ! -e $name && echo x >$name" "test ! -e $name && echo y >$name" >in
	run -2 fz-run --own-tmp --no-namespaces in -- sh @@
	contains "$output" 'needs user namespaces'
	unshare --user --map-root-user --pid --fork --mount-proc true || skip 'this system refuses namespaces'
	same "$(programs 'echo $PPID' | fz-run -- sh @@ | jq -j .run.stdout)" 1

	contains "$(fz-run in -- sh @@ 2>&1)" 'needs --own-tmp'
	same "$(fz-run --own-tmp in -- sh @@ | jq -r .verdict)" $'ok\nok'
	[ ! -e "$name" ]
}

@test "no network, unless --network allows it" {
	serve python3 -uc 'import socket, time
s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1]); time.sleep(100)'
	confined "bash -c 'echo >/dev/tcp/127.0.0.1/${URL##*:}'"
	same "$(fz-run --network in -- sh @@ | fields .verdict)" ok
}

@test "no sockets in the file system, though socket pairs work" {
	serve python3 -uc 'import socket, time
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind("socket"); print(0); time.sleep(100)'
	confined 'cd "$FZ_CWD"; /usr/bin/python3 -c "from socket import *; socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b\"x\", \"socket\")"'
	same "$(programs 'import socket; socket.socketpair()' | fz-run -- /usr/bin/python3 @@ | fields .verdict)" ok
}

@test "no keys in the environment" {
	programs 'env; cat /proc/*/environ 2>/dev/null | tr "\0" "\n" | grep SECRET' >in
	for level in '' --no-namespaces; do
		output=$(OPENAI_API_KEY=hush MY_SECRET=hush fz-run -q $level in -- sh @@)
		contains "$output" FZ_CWD
		lacks "$output" hush
	done
	run -2 fz-run --env OPENAI_API_KEY in -- sh @@
}

@test "no reading of credentials, unless --read allows it" {
	mkdir -p home/.ssh home/.aws home/.cargo home/work dotfiles
	echo x | tee home/.ssh/id_rsa home/.aws/credentials home/.cargo/{credentials.toml,env} home/work/a .env dotfiles/netrc >/dev/null
	ln -s ../dotfiles/netrc home/.netrc
	export HOME=$PWD/home
	for secret in home/.ssh/id_rsa home/.aws/credentials home/.cargo/credentials.toml home/.netrc .env; do
		confined "cat \"\$FZ_CWD/$secret\""
	done
	same "$(fz-run --read .env in -- sh @@ | fields .verdict)" ok
	same "$(programs 'cd "$FZ_CWD/home" && cat work/a .cargo/env /etc/passwd' | fz-run -- sh @@ | fields .verdict)" ok
}

@test "--hide takes more files out of reach" {
	mkdir notes
	echo x | tee notes/a b.key c.txt >/dev/null
	programs 'cat "$FZ_CWD/notes/a"' 'cat "$FZ_CWD/b.key"' 'cat "$FZ_CWD/c.txt"' >in
	same "$(fz-run -k --hide notes --hide '*.key' --hide /missing in -- sh @@ | fields .verdict)" 'rejected|rejected|ok'
}

@test "no signals or limits for other processes" {
	serve sh -c 'echo 0; exec sleep 100'
	pid=$(cat .servers)
	confined "prlimit --pid $pid --nofile=9:9"
	confined "renice -n 19 -p $pid"
	same "$(programs "kill -CONT $pid" | fz-run -q -- sh @@ | fields .verdict)" rejected
}

@test "a target has no capabilities" {
	for level in '' --no-namespaces; do
		same "$(programs 'grep -c "^Cap[PE]...*0000000000000000$" /proc/self/status' | fz-run $level -- sh @@ | jq -j .run.stdout)" 2
	done
}

@test "where the kernel offers no confinement, it refuses and names --no-sandbox" {
	cc -o old-kernel "$ROOT/tests/targets/old-kernel.c" -lseccomp
	programs x >in
	run -2 ./old-kernel landlock_create_ruleset fz-run in -- cat
	contains "$output" --no-sandbox
	same "$(./old-kernel landlock_create_ruleset fz-run --no-sandbox in -- cat | fields .verdict)" ok
	same "$(programs 'touch "$FZ_CWD/x"' | ./old-kernel unshare fz-run -q -- sh @@ | fields .verdict)" rejected
}
