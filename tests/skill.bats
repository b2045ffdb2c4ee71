# The skill for coding agents.
load common

@test "the skill's commands run as written, and end in a report" {
	# Only the length of the hunt is cut.
	sed -n '/^```sh/,/^```$/{/^```/d;s/--time 5m/--rounds 1 --round-programs 5 -j 1/;p}' \
		"$ROOT/tools/skills/fz-hunt/SKILL.md" >script
	run -0 bash -e -o pipefail script
	same "$(jq -c '[.verdict, .flags]' tried.ndjson)" '["ok",["-O2"]]'
	same "$(jq -sc 'map(.programs)' hunt/rounds.ndjson)" '[1,6]'
	[ -s report.txt ]
	[ -s bugs.md ]
}
