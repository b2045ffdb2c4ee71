# The Tact example, with the real compilers from npm.
load ../common

setup_file() {
	OLD=$("$ROOT/examples/tact/install" 1.6.5)
	NEW=$("$ROOT/examples/tact/install" 1.6.13)
	export OLD NEW ICE=$ROOT/../shared/data/tact-ice.tact
}

need_data() {
	[ -f "$ICE" ] || skip "there is no ../shared/data/tact-ice.tact"
}

@test "an internal error is a crash, and a type error is not" {
	need_data
	programs "$(cat "$ICE")" 'fun f(): Int { return true; }' 'contract C {}' >records
	run -0 fz-run --target "$OLD/tact.json" records
	same "$(jq -r .verdict <<<"$output" | xargs)" "crash rejected ok"
	contains "$(jq -r '.run | "\(.flaky) \(.signature)"' <<<"${lines[0]}")" \
		"false internal compiler error: Struct value is missing a field"
	contains "$(jq -r .run.stderr <<<"${lines[1]}")" "prog.tact:1:16: Type mismatch"
}

@test "the starting programs are valid, and compile alike warm and cold" {
	fz-mine --whole "$ROOT/examples/tact/history" | fz-run --target "$OLD/tact.json" >warm
	same "$(jq -r '.verdict + .run.stderr' warm | sort -u)" ok
	same "$(tail -n 1 warm | fz-run --target "$OLD/tact.json" --no-fork-server | jq .run.stdout)" \
		"$(tail -n 1 warm | jq .run.stdout)"
}

@test "the example reduces a padded crash, shows it fixed in 1.6.13, and compares the versions" {
	need_data
	{
		echo 'const PAD: Int = 1 << 8;'
		cat "$ICE"
		printf '\n%s\n' 'fun pad(n: Int): Int { return n + PAD; }' 'message Pad { id: Int; }'
	} >padded.tact
	run -0 "$ROOT/examples/tact/run" -n 0 -d 1 -t 60 -o out padded.tact "$ROOT/examples/tact/history/maps.tact"
	contains "$output" "fixed: internal compiler error: Struct value is missing a field"
	# A reduced program is laid out anew, so blanks do not count.
	same "$(jq -r 'select(.verdict == "crash") | .code' out/findings.ndjson | tr -d '[:space:]')" \
		"$(tr -d '[:space:]' <"$ICE")"
	same "$(jq -r .verdict out/later.ndjson)" ok
	same "$(jq -c '[.verdict, .run.others[0].stdout == .run.stdout, .run.stdout[:15]]' out/compared.ndjson)" \
		'["ok",true,"contract Tables"]'
}
