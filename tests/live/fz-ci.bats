#!/usr/bin/env bats
# A real model writes the inputs. What a small one catches alone is chance, so they are varied too.
load live
load ../extra/adapters
# shellcheck disable=SC2154 # from live.bash; the adapters' common.bash has cleared them again
export "${models[@]}"

whole_flow() {
	project "$1"
	run -3 fz-ci --seed 1 --ask 3 -n 40
	jq -se 'any(.gen.model == env.FZ_MODEL and .verdict != "rejected")' "$REPORTS/results.ndjson"
	jq -r 'select(.run.signature) | "# \(.gen.model): \(.run.signature)"' "$REPORTS/findings.ndjson" | sort -u >&3
	patch -s -p1 <fixed.patch
	run -0 fz-ci --seed 2 --ask 3 -n 10
	contains "$output" 'No findings'
}

@test "a real model's inputs run under pytest" {
	use_pytest
	whole_flow pytest
}

@test "a real model's inputs run under vitest" {
	use_vitest
	whole_flow vitest
}
