#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # $ and ` are literal text, and run sets $stderr

load common

tracker() {
	serve python3 "$ROOT/tests/servers/trackers.py" log "$@"
	export GITHUB_API_URL=$URL
	unset GITHUB_ENTERPRISE_TOKEN
}

codes() {
	jq -sj 'map(.code // "-" | rtrimstr("\n")) | join(" ")' "$@"
}

@test "GitHub: every page of open and closed issues, pull requests and comments, each once" {
	tracker
	fz-mine --github o/r >out 2>err
	same "$(jq -sc 'group_by(.kind) | map([.[0].kind, length])' out)" '[["comment",1],["issue",227],["pull",1]]'
	same "$(jq -c 'select(.title == "Bug 4") | del(.id)' out)" \
		'{"lang":"c","title":"Bug 4","text":"It crashes:\n```c\nint v4;\n```\n","url":"https://example.org/o/r/issues/4","kind":"issue","state":"closed","labels":["bug"],"code":"int v4;\n"}'
	same "$(tail -n 1 out | jq -c '[.title, .state, .url, .code]')" \
		'["Bug 3","open","https://example.org/o/r/issues/3#issuecomment-0","int said;\n"]'
	contains "$(cat err)" "left out 2 without code"
	same "$(wc -l <log)" 4
}

@test "GitHub: --all, --since, labels, --no-comments and -n" {
	tracker
	same "$(fz-mine --github o/r --all --no-comments | wc -l)" 230
	same "$(fz-mine --github o/r --since 2026-01-01 | codes)" "int v4; int said;"
	same "$(fz-mine --github o/r --label 'bug,ice / crash' | codes)" "int v6; int v5; int said; int v2;"
	same "$(fz-mine --github o/r --label bug --no-label 'ICE / Crash' --all | codes)" "int v4; -"
	rm log
	same "$(fz-mine --github o/r -n 2 | codes)" "int v230; int v229;"
	same "$(wc -l <log)" 1
}

@test "GitHub: each key goes only to its own kind of server" {
	tracker
	GH_TOKEN=a GITHUB_TOKEN=b fz-mine --github o/r -n 1
	GITHUB_TOKEN=b GH_ENTERPRISE_TOKEN=c fz-mine --github o/r -n 1
	GH_TOKEN=a GH_ENTERPRISE_TOKEN=c fz-mine --github "$URL/o/r.git" -n 1
	GH_TOKEN=a fz-mine --github "$URL/o/r/issues" -n 1
	same "$(jq -sc 'map([.key, .path[:7]])' log)" \
		'[["Bearer a","/repos/"],["Bearer b","/repos/"],["Bearer c","/api/v3"],[null,"/api/v3"]]'
}

@test "GitHub: a private repository names the variable, and a bad key is never shown" {
	tracker
	run -2 fz-mine --github o/private
	contains "$output" 'HTTP 404; check the name, and if it is private set $GH_TOKEN'
	same "$(GH_TOKEN=s3cret-key fz-mine --github o/private -n 1 | codes)" "int v230;"
	GITHUB_TOKEN=s3cret-key run -2 fz-mine --github o/echo
	contains "$output" 'Bearer [key]; check the name, and the key in $GITHUB_TOKEN'
	lacks "$output" $'\e'
	GH_TOKEN=$'s3cret-key\r' run -2 fz-mine --github o/r
	same "$output" 'fz-mine: $GH_TOKEN holds white space, which no key does'
}

@test "GitHub: a renamed repository is followed, another site is not" {
	serve python3 "$ROOT/tests/servers/trackers.py" other-log
	tracker "$URL"
	same "$(fz-mine --github o/renamed -n 1 | codes)" "int v230;"
	GH_TOKEN=a run -2 fz-mine --github o/emigrated
	contains "$output" "other site, which is not followed"
	GH_TOKEN=a run -1 --separate-stderr fz-mine --github o/linked-away
	same "$(codes <<<"$output")" "int v230;"
	[ ! -e other-log ]
}

@test "GitHub: rate limits are waited out, by the server's clock" {
	tracker
	for name in spent retry-403 retry-429; do
		fz-mine --github "o/$name" -n 1 >"$name.out" 2>"$name.err" 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	same "$(codes ./*.out)" "int v230; int v230; int v230;"
	same "$(grep -l "waiting 1 s for the rate limit" ./*.err | wc -l)" 3
	same "$(jq -sc 'group_by(.path) | map(length == 2 and .[1].time - .[0].time >= 1)' log)" '[true,true,true]'
	run -2 fz-mine --github o/spent-for-good
	contains "$output" "try again later"
}

@test "GitHub: a secondary limit waits a minute, and a plain refusal does not wait" {
	tracker
	fz-mine --github o/secondary 2>err 3>&- &
	eventually grep -q "waiting 60 s" err
	kill $!
	run -2 fz-mine --github o/forbidden
	contains "$output" "HTTP 403: Resource not accessible"
	same "$(wc -l <log)" 2
}

@test "GitHub: broken replies are retried or named, and what came before is kept" {
	tracker
	same "$(fz-mine --github o/halved -n 1 | codes)" "int v230;"
	run -1 --separate-stderr fz-mine --github o/failing
	same "${#lines[@]}" 100
	contains "$stderr" "HTTP 502"
	run -2 fz-mine --github o/portal
	contains "$output" "the reply is not JSON"
	run -1 fz-mine --github o/circular
	contains "$output" "circle"
	run -0 fz-mine -q --github o/shapeless
	same "$output" ""
}

@test "GitHub: while a server stalls, what came before is out, and kill -9 leaves it whole" {
	tracker
	: >out
	fz-mine --github o/stalling >out 3>&- &
	written() { [ "$(wc -l <out)" = 100 ]; }
	eventually written
	kill -9 $!
	wait $! || same $? 137
	same "$(jq -sc 'map(.title) | [length, .[0], .[-1]]' out)" '[100,"Bug 230","Bug 131"]'
}

@test "GitLab: subgroups, pages, states, labels and notes" {
	tracker
	export GITLAB_TOKEN=s3cret-key
	fz-mine --gitlab "$URL/g/s/p/-/issues" >out
	same "$(wc -l <out)" 120
	same "$(tail -n 3 out | jq -sc 'map([.state, .labels[0], .url[26:], .code])')" \
		'[["open","bug","-/issues/3","int v3;\n"],["closed","bug","-/issues/2#note_7","int said;\n"],["open","bug","-/issues/1","int v1;\n"]]'
	same "$(fz-mine --gitlab "$URL/g/s/p" --since 2026-06-01T00:00Z --label bug | codes)" "int v3;"
	contains "$(cat log)" "updated_after=2026-06-01T00:00:00Z&labels=bug"
	same "$(fz-mine --gitlab "$URL/g/s/p" --since 2026-06-01T00:01Z)" ""
	run -2 fz-mine --gitlab "$URL/g/other"
}

@test "GitLab: without a key, the issues come but not their notes" {
	tracker
	run -1 --separate-stderr fz-mine --gitlab "$URL/g/s/p"
	same "${#lines[@]}" 119
	contains "$stderr" '$GITLAB_TOKEN'
	same "$(grep -c notes log)" 1
}

@test "Bugzilla: a lowered limit, plain-text code, comments and attachments" {
	tracker
	fz-mine --bugzilla "$URL/bugzilla/buglist.cgi?product=the cc#results" >out 2>err
	same "$(jq -sc 'map(.url | sub(".*/"; ""))' out)" \
		'["show_bug.cgi?id=5","show_bug.cgi?id=4","show_bug.cgi?id=3","show_bug.cgi?id=2#c1","attachment.cgi?id=70","show_bug.cgi?id=1"]'
	same "$(head -n 2 out | jq -sc 'map([.state, .labels])')" '[["open",["c"]],["closed",["ice-on-valid-code","c"]]]'
	same "$(head -n 1 out | jq -r .code)" $'int f5(void)\n{\n  return 1;\n}'
	same "$(jq -r '.code_b64 // empty' out | base64 -d)" $'char *s = "caf\xe9";'
	contains "$(cat err)" "left out 1 over 8192 bytes"
	same "$(grep -c /bug/attachment/ log)" 1
}

@test "Bugzilla: filters, keys and errors" {
	tracker
	site="$URL/rest/bug?product=the+cc"
	same "$(fz-mine --bugzilla "$site" --label ice-on-valid-code | jq -r .title)" "Bug 4"
	same "$(BUGZILLA_API_KEY=s3cret-key fz-mine --bugzilla "$site" --since 2026-01-01 | jq -r .title)" "Bug 3"
	contains "$(tail -n 1 log)" "api_key=s3cret-key"
	BUGZILLA_API_KEY=wrong-key run -2 fz-mine --bugzilla "$site"
	contains "$output" "The API key [key] is invalid."
	run -2 fz-mine --bugzilla "$URL/bugzilla"
	contains "$output" "without terms"
}

@test "malformed names are usage errors" {
	run -2 fz-mine --github tinycc
	contains "$output" OWNER/REPO
	run -2 fz-mine --gitlab tinycc
	run -2 fz-mine --bugzilla tinycc
}

saved() {
	jq -n '[{title: "One", body: "```\r\nf(1)\r\n```", state: "CLOSED", labels: [{name: "bug"}],
		url: "u/1", updatedAt: "2026-01-01T00:00:00Z", comments: [{body: "    g(2)", url: "u/1#c"}]},
		{title: "Two", body: "", state: "OPEN", labels: [], url: "u/2", updatedAt: "2020-01-01T00:00:00Z",
		comments: 4}]'
}

@test "--issues reads what gh and the REST interface save, in every shape" {
	saved >list.json
	fz-mine --issues list.json --all >want
	same "$(jq -sc 'map([.kind, .state, .url, .code])' want)" \
		'[["issue","closed","u/1","f(1)\n"],["comment","closed","u/1#c","g(2)\n"],["issue","open","u/2",null]]'
	for shape in '.[]' '.[] | [.]' 'map([.])' '{items: .}'; do
		jq -c "$shape" list.json | fz-mine --issues - --all | cmp - want
	done
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' list.json; } | gzip | fz-mine --issues - --all | cmp - want
	same "$(fz-mine --issues list.json --all --since 2025-01-01 --label BUG | codes)" "f(1) g(2)"
}

@test "--issues takes an empty or null field as a missing one" {
	saved | jq 'map(.url = "" | .html_url = null | .labels = null)' >list.json
	same "$(fz-mine --issues list.json --all --no-comments | jq -sc 'map([.title, .url, .labels])')" \
		'[["One",null,[]],["Two",null,[]]]'
}

@test "--issues names what is wrong with a file" {
	saved | jq -c '.[]' | head -c -9 >cut.json
	run -1 --separate-stderr fz-mine --issues cut.json
	same "$(codes <<<"$output")" "f(1) g(2)"
	contains "$stderr" "cut.json: not JSON"
	run -1 fz-mine --issues - <<<'[{"title":"a"}]'
	contains "$output" "--json title,body"
	run -1 fz-mine --issues - --since 2026-01-01 <<<'[{"body":"a"}]'
	contains "$output" updatedAt
	run -1 fz-mine --issues /dev/null
	contains "$output" "did the export fail?"
	saved | iconv -t UTF-16 >wide.json
	run -1 fz-mine --issues wide.json
	contains "$output" iconv
}

@test "the manual's examples" {
	tracker
	mkdir -p tests afl-out/default/crashes
	cp "$ROOT"/examples/tcc/history/{enums,unions}.c tests
	echo 'not C' | tee tests/bad.c >afl-out/default/crashes/id:000000
	git init -q
	git add tests
	git -c user.name=fz -c user.email=fz@example.org -c commit.gpgsign=false commit -qm "Fix a crash"
	run_examples fz-mine.1 >out
	same "$(jq -r .title history.ndjson | sort)" $'enums.c\nunions.c'
	same "$(jq -s 'map(select(.verdict)) | length' out)" 20
	same "$(jq -r .verdict tried.ndjson)" $'rejected\nok\nok'
	same "$(codes crashes.ndjson)" "not C"
	same "$(codes reports.ndjson)" "int v6; int v5; int v4; - int said; -"
}
