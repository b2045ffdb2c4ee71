# shellcheck disable=SC2016,SC2154 # backticks are data, and bats sets $stderr
load common
load triage

rulings() {
	fz-dedup "$@" | brief
}

brief() {
	jq -r '"\(.id):\(.dedup | "\(.duplicate),\(.of // "-"),\(.by)")"' | xargs
}

# says ANSWER NUMBER: a step for the scripted model.
says() {
	jq -nc --arg duplicate "$1" --argjson of "$2" '{text: ({$duplicate, $of} | tojson)}'
}

# A judge that knows that reports with the same "bug N" are one bug, and takes its time.
write_oracle() {
	cat >oracle <<'EOF'
#!/bin/sh
sleep "0.0$(($$ % 4))"
awk '/^<earlier/ { n++ } /^<new>/ { new = 1 }
	/^Report: bug/ { if (new) of = seen[$3]; else seen[$3] = n }
	END { printf "{\"duplicate\":\"%s\",\"of\":%d}", of ? "yes" : "no", of }'
EOF
	chmod +x oracle
}

@test "it follows the conventions, and streams" {
	follows_conventions fz-dedup dedup
	streams fz-dedup
}

@test "the cascade: program, signature, vector; and each points to the bug's first finding" {
	{
		finding a crash 'SIGSEGV in f' 'one'
		finding b crash 'SIGSEGV in f' 'two'
		finding c crash '' 'two'
		finding d crash 'SIGSEGV in f' 'three'
		finding e crash 'SIGBUS in h' 'four'
		echo '{"id":"f","text":"sorting an empty list of tuples raises an index error"}'
		echo '{"id":"g","text":"Index error raised when sorting empty lists of tuples twice"}'
		echo '{"id":"h"}'
		echo '{"id":"i"}'
	} >in
	same "$(rulings in)" "a:no,-,builtin b:yes,a,signature c:yes,a,program d:yes,a,signature \
e:no,-,builtin f:no,-,builtin g:yes,f,vector h:no,-,builtin i:no,-,builtin"
	same "$(fz-dedup --unique in | jq -r .id | xargs)" "a e f h i"
}

@test "a program that meets two bugs hides neither, even by way of a report" {
	{
		finding a crash 'SIGSEGV in f' p
		finding b crash 'SIGABRT in g' p
		finding c crash 'SIGABRT in g' q
		finding d crash 'SIGABRT in g' p
	} >in
	same "$(rulings in)" "a:no,-,builtin b:no,-,builtin c:yes,b,signature d:yes,b,program"
	same "$(fz-dedup --unique in | jq -r .id | xargs)" "a b"
	head -n 1 in | fz-dedup >first
	same "$(tail -n 3 in | fz-dedup --unique --known first | jq -r .id)" b
	echo '{"id":"#1","text":"It crashes","code":"p"}' >issues
	same "$(rulings --known issues in)" "a:yes,#1,program b:no,-,builtin c:yes,b,signature d:yes,b,program"
}

@test "an issue may quote, on a line of its own, a signature that has backticks" {
	echo '{"id":"#1","text":"It says\n  called `unwrap` on a `None`\n"}' >issues
	same "$(finding a crash 'called `unwrap` on a `None`' p | rulings --known issues)" "a:yes,#1,signature"
}

@test "a program with other input is another program, and a large id is kept whole" {
	run -0 fz-dedup --threshold 2 <<<'{"id":9007199254740993,"code":"x","stdin":"1"}
{"id":2,"code":"x","stdin":"2"}
{"id":3,"code":"x","stdin":"1"}'
	same "$(jq -r .dedup.duplicate <<<"$output" | xargs)" "no no yes"
	contains "${lines[2]}" '"of":9007199254740993,'
}

@test "different signatures are never merged on vectors or clusters, even by way of a report" {
	jq -nc '[null, "SIGSEGV in f", "SIGSEGV in g"] | to_entries[] |
		{id: .key, run: {signature: .value}, embedding: [1, 0], cluster: {id: 0}}' >in
	same "$(rulings in)" "0:no,-,builtin 1:yes,0,vector 2:no,-,builtin"
	same "$(rulings --trust-clusters in)" "0:no,-,builtin 1:yes,0,vector 2:no,-,builtin"
}

@test "a known issue that one signature matched takes no other by vector" {
	echo '{"id":"#1","text":"SIGSEGV in f0","embedding":[1,0]}' >issues
	crashes 2 2 | jq -c '.embedding = [1, 0]' >in
	same "$(rulings --known issues in)" "0:yes,#1,signature 1:no,-,builtin"
}

@test "merges by vector do not chain across runs, or join signatures there" {
	at 0 20 | fz-dedup --threshold 0.9 >first
	for option in --earlier --known; do
		same "$(at 40 | rulings --threshold 0.9 $option first)" "40:no,-,builtin"
	done
	{ at 0 && at 1 | jq -c '.run.signature = "f"'; } | fz-dedup >first
	same "$(at 2 | jq -c '.run.signature = "g"' | rulings --earlier first)" "2:no,-,builtin"
}

@test "a shared symptom is only unsure, unless it is trusted" {
	{
		finding a mismatch 'mismatch with command 1' 'print(1 << 70)'
		finding b mismatch 'mismatch with command 1' 'x = "é".upper()'
	} >in
	same "$(rulings --unique in)" "a:no,-,builtin b:unsure,a,symptom"
	same "$(rulings --trust-symptoms in)" "a:no,-,builtin b:yes,a,signature"
}

@test "the threshold belongs to the embedding model, and merges do not chain" {
	at 0 20 40 >in
	same "$(rulings in)" "0:no,-,builtin 20:no,-,builtin 40:no,-,builtin"
	same "$(jq -c '.embedding_model = "local:all-MiniLM-L6-v2"' in | rulings)" \
		"0:no,-,builtin 20:yes,0,vector 40:no,-,builtin"
	same "$(rulings --threshold 0.9 in)" "0:no,-,builtin 20:yes,0,vector 40:no,-,builtin"
	same "$(fz-dedup --threshold 0.9 in | jq -sc '[.[1].dedup.similarity, .[2].dedup.related, .[2].dedup.rule]')" \
		'[0.94,[{"id":0,"similarity":0.766}],{"embedding_model":"an unnamed model","threshold":0.9,"judge":"builtin","trust_clusters":false,"trust_symptoms":false}]'
}

@test "--trust-clusters keeps one of each cluster, and needs clusters" {
	at 0 20 120 140 250 >in
	same "$(fz-cluster in | rulings --trust-clusters)" \
		"0:no,-,builtin 20:yes,0,cluster 120:no,-,builtin 140:yes,120,cluster 250:no,-,builtin"
	run -1 fz-dedup --trust-clusters in
	contains "$output" "run fz-cluster first"
}

@test "when vectors are of mixed models it says so, and compares builtin ones" {
	run -0 --separate-stderr fz-dedup --threshold 0.1 <<<'{"id":1,"text":"linker loops","embedding":[1,0],"embedding_model":"a"}
{"id":2,"text":"lexer loops","embedding":[1,0],"embedding_model":"b"}
{"id":3,"text":"the linker looped"}'
	same "$(brief <<<"$output")" "1:no,-,builtin 2:no,-,builtin 3:yes,1,vector"
	contains "$stderr" "builtin ones are compared"
	run -1 --separate-stderr fz-dedup <<<'{"id":1,"text":"x","embedding":"!"}'
	same "$(jq -r '"\(.dedup.duplicate) \(.error.tool)"' <<<"$output")" "no fz-dedup"
}

@test "--known hides what an earlier run found" {
	crashes 4 2 | fz-dedup | gzip >old.gz
	echo '{"code":"new","verdict":"ok"}' >others
	{
		finding a crash 'SIGSEGV in f1' 'other'
		finding b crash 'SIGSEGV in f9' 'new'
	} >in
	same "$(rulings --known old.gz --known others in)" "a:yes,1,signature b:no,-,builtin"
	run -2 fz-dedup --known missing in
}

@test "a match with a closed issue stays as a regression, unless an open one matches too" {
	jq -nc '{id: "#1", state: "closed", url: "u1", title: "Crash", text: "Gives `SIGSEGV in f0`."},
		{id: "#2", state: "closed", title: "SIGSEGV in f1"},
		{id: "#3", state: "open", text: "Again:\r\n  SIGSEGV in f1\r\n"},
		{id: "#4", state: "open", text: "SIGSEGV in f2 < somewhere else entirely, long ago"},
		{id: "#5", state: "closed", text: "sorting empty tuples fails"}' >issues
	{ crashes 4 3 && echo '{"id":4,"text":"sorting empty tuples fails again"}'; } >in
	fz-dedup --known issues in >out
	same "$(brief <out)" "0:no,#1,signature 1:yes,#3,signature 2:no,-,builtin 3:yes,0,signature 4:no,#5,vector"
	same "$(jq -c .dedup.regression out | xargs)" "true null null null true"
	same "$(jq -sc '[.[0, 3].dedup.known]' out)" '[{"url":"u1","title":"Crash","state":"closed"},null]'
	same "$(fz-dedup --unique --known issues --known out in)" ""

	# Having been seen before the fix does not hide it.
	fz-dedup in >old
	same "$(rulings --unique --known old --known issues in)" "0:no,#1,signature 4:no,#5,vector"
}

@test "--earlier goes on as one run would, and judges nothing again" {
	model "$(says yes 1)"
	crashes 6 2 >in
	head -n 3 in | fz-dedup >first
	tail -n 3 in | fz-dedup --earlier first >second
	same "$(wc -l <requests)" 1
	same "$(cat first second)" "$(fz-dedup in)"
}

@test "a person's ruling of no duplicate stands" {
	crashes 3 1 | jq -c 'if .id == 1 then .dedup = {duplicate: "no", by: "review"} else . end' >in
	same "$(rulings in)" "0:no,-,builtin 1:no,-,review 2:yes,0,signature"
}

@test "a judge is paid once per signature, and its yes carries the signature's other crashes" {
	model "$(says yes 1)" "$(says no 0)"
	crashes 3000 3 | fz-dedup -j 1 >out
	same "$(wc -l <requests)" 2
	same "$(head -n 6 out | brief)" \
		"0:no,-,builtin 1:yes,0,local:m 2:no,-,local:m 3:yes,0,signature 4:yes,0,signature 5:yes,2,signature"
	jq -se 'map(.id) == [range(3000)]' out
}

@test "the judge sees the ten nearest earlier bugs, nearest first" {
	model --provider openai "$(says no 0)"
	at $(seq 0 10 130) | fz-dedup -j 1 >out
	same "$(tail -n 1 requests | jq -r '.body.messages[0].content' | sed -n 's/^Report: report //p' | xargs)" \
		"120 110 100 90 80 70 60 50 40 30 130"
}

@test "a reply that is malformed, or names what was not offered, is unsure and is kept" {
	model "$(says yes 2)" "$(says yes 0)" "$(says yes 1.5)" "$(says maybe 0)" 'Yes, surely.' \
		'{"text":"{\"duplicate\":\"yes\",\"of\":"}' "$(says unsure 1)" \
		'{"text":"```json\n{\"duplicate\": \"Yes\", \"of\": \"1\"}\n```"}'
	run -0 fz-dedup -j 1 --unique < <(at $(seq 0 20 160))
	same "$(jq -r .dedup.duplicate <<<"$output" | uniq -c | xargs)" "1 no 7 unsure"
	same "$(jq .dedup.of <<<"${lines[7]}")" 120
}

@test "a judge that fails leaves the finding unsure, with an error" {
	model '{"status":400,"error":"no thanks"}'
	run -1 --separate-stderr fz-dedup --unique < <(crashes 4 2)
	same "$(jq -c '[.id, .dedup.duplicate, .error.tool]' <<<"$output" | xargs)" \
		"[0,no,null] [1,unsure,fz-dedup]"
}

@test "a judge that stalls or sends half a reply leaves the finding unsure, with an error" {
	model '{"fault":"hang"}' '{"fault":"half"}'
	run -1 --separate-stderr fz-dedup -j 1 --call-timeout 0.3 --retries 0 --unique < <(crashes 3 3)
	same "$(jq -c '[.dedup.duplicate, .error.tool]' <<<"$output" | xargs)" \
		"[no,null] [unsure,fz-dedup] [unsure,fz-dedup]"
}

@test "in parallel, copies of one bug never both come out unique, and the cache replays it all" {
	write_oracle
	# Three reports of each bug, in runs and far apart, too unlike to merge by vector.
	jq -nc '[range(20) | ., .] + [range(20)] | to_entries[] |
		{id: .key, text: "bug b\(.value) w\(.key) x\(.key) y\(.key)", bug: .value}' >in
	for jobs in 3 32; do
		fz-dedup -m cmd:./oracle -j "$jobs" --cache cache in >"out$jobs"
		jq -se 'all(if .id == 2 * .bug then .dedup.duplicate == "no"
			else .dedup.duplicate == "yes" and .dedup.of == 2 * .bug end)' "out$jobs"
	done
	rm oracle
	fz-dedup -m cmd:./oracle -j 32 --cache cache in | cmp - out32
}

@test "calls really overlap" {
	cat >judge <<'EOF'
touch "started.$$"
until [ "$(ls started.* | wc -l)" -ge 4 ]; do sleep 0.05; done
echo '{"duplicate":"no","of":0}'
EOF
	same "$(at 0 30 60 90 120 | fz-dedup -m 'cmd:sh judge' --call-timeout 60 --retries 0 |
		jq -r .dedup.duplicate | uniq)" no
}

@test "on the Titanium reports it removes 50 or more, and loses at most 1% of the bugs" {
	local reports=$ROOT/../shared/data/titanium-reports.ndjson.gz
	[ -f "$reports" ] || skip "there is no $reports"
	fz-dedup --unique "$reports" | jq -r .group >kept
	[ "$(wc -l <kept)" -le 3950 ]
	[ "$(sort -u kept | wc -l)" -ge 3475 ]
}

@test "the manual's examples run" {
	crashes 4 3 >findings.ndjson
	crashes 1 1 >earlier.ndjson
	echo '{"state":"open","title":"SIGSEGV in f1"}' >issues.ndjson
	printf '{"text":"%s","bug":%d}\n' 'a b1 c1 d1 e1' 1 'b1 c1 d1 e1 f1' 1 other 2 >labelled.ndjson
	run -0 run_examples fz-dedup.1
	same "$(jq .id new.ndjson)" 2
	same "${lines[-1]}" '{"threshold":0.8,"removed":1,"bugs_lost":0}'
}
