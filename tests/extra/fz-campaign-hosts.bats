#!/usr/bin/env bats
# Campaigns on tcc over two real sshd processes.
# shellcheck disable=SC2016,SC2154,SC2030,SC2031
load ../common
load ../campaign

setup_file() {
	"$ROOT/examples/common/install-packages" openssh-server openssh-client parallel tcc jq procps
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	serve "$ROOT/tests/servers/sshd" a
	serve "$ROOT/tests/servers/sshd" b
	cat a.config b.config >ssh.config
	export PARALLEL_SSH="ssh -F $PWD/ssh.config" PARALLEL_HOME=$PWD
	mkdir scratch shim
}

campaign() {
	TMPDIR=$PWD/scratch fz-campaign --target target.json -o hunt -j 1 -S a,b --round-time 10m "$@"
}

shards() {
	jq -sc 'map(select(.host) | [.round, .host, .programs]) | sort' hunt/stats.ndjson
}

@test "a host is lost in mid-round, and every program is accounted for exactly once" {
	for i in 1 2 3; do programs "int f$i(int a) { return a * $i + sizeof(long[$i]); }"; done >history.ndjson
	campaign --target "$ROOT/examples/tcc/tcc.json" --rounds 0 history.ndjson
	# From here on every program is a finding, so that each leaves a record.
	echo '{"command": ["tcc", "-v", "-c", "@@"], "ext": ".c", "crash-on": "^tcc version"}' >target.json
	set -- --round-programs 30 --per-signature 1000
	campaign --rounds 1 "$@"

	# In round 2, b gets as far as 10 programs.
	cat >shim/fz-gen <<-END
		#!/bin/sh
		[ "\$FZ_HOST" = b ] || exec $(command -v fz-gen) "\$@"
		$(command -v fz-gen) "\$@" | head -n 10
		exec sleep 600
	END
	chmod +x shim/fz-gen
	PATH=$PWD/shim:$PATH campaign --rounds 3 "$@" 2>said 3>&- &
	eventually sh -c 'grep -qs programs b.tmp/fz-shard.*/stats'
	# shellcheck disable=SC2046
	kill -9 $(process_tree "$(cat b.pid)")
	wait $!
	same "$(grep -o 'round . has nothing from .' said)" 'round 2 has nothing from b'

	rm -r b.tmp
	serve "$ROOT/tests/servers/sshd" b
	cat a.config b.config >ssh.config
	campaign --rounds 4 "$@"

	same "$(shards)" '[[1,"a",30],[1,"b",30],[2,"a",30],[2,"a",30],[3,"a",30],[4,"a",30],[4,"b",30]]'
	same "$(jq -s 'last.programs' hunt/rounds.ndjson)" 213
	same "$(jq -sc 'group_by(.gen.seed) | map([.[0].gen.seed, length, (unique_by(.id) | length)])' hunt/findings.ndjson)" \
		"$(jq -sc 'map(select(.host) | [.seed, 30, 30]) | sort' hunt/stats.ndjson)"
	same "$(find scratch a.tmp b.tmp -mindepth 1)" ''
}

@test "coverage and corpus are merged, one budget holds, and no key leaves" {
	jq --arg tcc "$("$ROOT/examples/common/build-target" tcc afl)" '.command[0] = $tcc' \
		"$ROOT/examples/tcc/tcc.json" >target.json
	fz-mine "$ROOT/examples/tcc/history" | fz-label >history.ndjson
	cat >shim/fz-gen <<-END
		#!/bin/sh
		[ -z "\$FZ_HOST" ] || env >>"$PWD/environments"
		exec $(command -v fz-gen) "\$@"
	END
	chmod +x shim/fz-gen
	scripted_model --key s3cret
	FZ_API_KEY=s3cret PATH=$PWD/shim:$PATH campaign --cover --rounds 2 --round-programs 100 --per-signature 1 \
		-s instruct --batch 4 --price 0,1000 --budget 1 history.ndjson

	same "$(shards)" '[[1,"a",100],[1,"b",100],[2,"a",100],[2,"b",100]]'
	same "$(jq -s 'map(.usd) | add | . > 0 and . <= 1' hunt/ledger.ndjson)" true
	same "$(wc -l <hunt/ledger.ndjson)" "$(wc -l <requests)"
	same "$(grep -c -e s3cret -e FZ_HOST environments)" 4
	# Each shard gave to the corpus, and the merged map holds more than either host reached.
	same "$(jq -sc 'map(.gen | select(.strategy == "splice").seed) | unique' hunt/corpus.ndjson)" \
		"$(jq -sc 'map(.seed | values) | sort' hunt/stats.ndjson)"
	same "$(jq -s 'map(select(.round == 1)) | (map(select(.host).edges) | max) < last.edges' hunt/stats.ndjson)" true

	edges() { od -An -tu8 -j48 -N8 hunt/cover.map | tr -d ' '; }
	before=$(edges)
	same "$before" "$(jq -s last.edges hunt/rounds.ndjson)"
	rm hunt/cover.map
	campaign -m builtin --cover --rounds 3 --round-programs 0
	[ "$(edges)" -ge $((before * 98 / 100)) ] # a few edges depend on addresses
}

@test "with no host left it stops, and can be resumed" {
	cp "$ROOT/examples/tcc/tcc.json" target.json
	programs 'int f(int a) { return a + 1; }' >history.ndjson
	kill "$(cat a.pid)" "$(cat b.pid)"
	eventually test ! -e a.pid -a ! -e b.pid
	run -1 campaign --rounds 1 --round-programs 10 history.ndjson
	contains "$output" 'no host is ready'
	echo : >hosts
	campaign --rounds 1 --round-programs 10 --sshloginfile hosts
	same "$(shards)" '[[1,":",10]]'
}
