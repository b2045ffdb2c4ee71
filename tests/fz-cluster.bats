# shellcheck disable=SC2154 # bats sets $stderr
load common
load triage

labels() {
	fz-cluster "$@" | jq -r '.cluster.id // "-"' | xargs
}

@test "it follows the conventions" {
	follows_conventions fz-cluster cluster
}

@test "a cluster is named for its earliest member, and noise has no id" {
	run -0 fz-cluster < <(at 91 0 200 3 90 1)
	same "$(jq -c '[.id, .cluster.id, .cluster.size]' <<<"$output" | xargs)" \
		"[91,91,2] [0,0,3] [200,null,1] [3,0,3] [90,91,2] [1,0,3]"
}

@test "--min-cluster-size, --min-samples and --epsilon" {
	at 0 1 10 11 100 101 103 200 >in
	same "$(labels in)" "0 0 10 10 100 100 100 -"
	same "$(labels --min-cluster-size 3 in)" "0 0 0 0 100 100 100 -"
	same "$(labels --min-samples 3 in)" "0 0 0 0 100 100 100 -"
	same "$(labels --min-samples 9 in)" "- - - - - - - -"
	same "$(labels --epsilon 0.2 in)" "0 0 0 0 100 100 100 -"
	same "$(labels --epsilon 2 in)" "0 0 0 0 0 0 0 0"
	run -2 fz-cluster --min-cluster-size 1 in
}

@test "copies are a cluster even when there is no other, and a large id is kept whole" {
	run -0 fz-cluster <<<'{"id":9007199254740993,"text":"same"}
{"id":2,"text":"other"}
{"id":3,"text":"same"}
{"id":4}'
	contains "${lines[2]}" '"cluster":{"id":9007199254740993,"size":2}'
	same "$(jq -c .cluster.size <<<"$output" | xargs)" "2 1 2 1"
}

@test "other records go first, and findings keep their order" {
	run -0 fz-cluster < <(at 5 && echo '{"id":"ok","verdict":"ok"}' && at 1)
	same "$(jq -r .id <<<"$output" | xargs)" "ok 5 1"
}

@test "mixed models, mixed lengths and broken vectors get an error, and lose no record" {
	run -1 --separate-stderr fz-cluster <<<'{"id":0,"text":"x","error":{"tool":"fz-embed","message":"spent"}}
{"id":1,"embedding":[1,0],"embedding_model":"a"}
{"id":2,"embedding":[1,0],"embedding_model":"b","cluster":{"id":7}}
{"id":3,"embedding":[1,0,0],"embedding_model":"a"}
{"id":4,"text":"no vector"}
{"id":5,"embedding":"AAA"}
{"id":6,"embedding":[1,"x"]}
{"id":7,"embedding":"AAAAQAAAAAA=","embedding_model":"a"}'
	same "$(jq -r '.cluster.id // .error.tool' <<<"$output" | xargs)" \
		"fz-embed 1 fz-cluster fz-cluster fz-cluster fz-cluster fz-cluster 1"
	contains "$stderr" "stdin:3: cannot compare a vector of length 2 from b with those of length 2 from a"
	contains "$stderr" "stdin:4: cannot compare a vector of length 3 from a"
	contains "$stderr" "stdin:5: cannot compare a vector of length 2048 from builtin"
	contains "$stderr" "stdin:6: embedding: expected base64"
	contains "$stderr" "stdin:7: embedding: expected finite numbers"
}

@test "threads, the temporary file and its failure change nothing" {
	jq -nc 'range(1700) | {id: ., text: "a\(. % 40) b\(. % 170) c\(. % 850) d\(. % 1300)"}' | fz-embed >in
	mkdir tmp
	TMPDIR=tmp fz-cluster -j 1 in >expected
	same "$(ls -A tmp)" ""
	sed 's/,"cluster":.*/}/' expected | cmp - in
	TMPDIR=missing fz-cluster -j 3 in 2>errors | cmp - expected
	contains "$(cat errors)" "missing: No such file or directory; holding the findings in memory"
	(ulimit -f 1000 && TMPDIR=tmp exec fz-cluster -q in) | cmp - expected
}

@test "the products are exact on reference BLAS too" {
	local reference=(/usr/lib/*/blas)
	[ -d "${reference[0]}" ]
	LD_LIBRARY_PATH=${reference[0]} "${FZ_BUILD:-$ROOT/.build}/tests/unit/hdbscan" products
}

@test "the manual's examples run" {
	printf '{"text":"%s"}\n' same other same >findings.ndjson
	run -0 run_examples fz-cluster.1
	same "$(jq -c .size <<<"${lines[-1]}")" 2
}
