#!/usr/bin/env bats
# A real model writes the inputs. What a small one catches is chance, so only their use is checked.
load live
kept=("FZ_MODEL=$FZ_MODEL" "FZ_BASE_URL=$FZ_BASE_URL" "FZ_API_KEY=$FZ_API_KEY")
load ../extra/adapters
export "${kept[@]}"

mended_project_passes() {
	project "$1"
	patch -s -p1 <fixed.patch
	run -0 fz-ci --ask 3 -n 1
	jq -se 'any(.gen.model == env.FZ_MODEL and .verdict == "ok")' "$REPORTS/results.ndjson"
}

@test "a real model's inputs run under pytest" {
	install_pytest_fz
	mended_project_passes pytest
}

@test "a real model's inputs run under vitest" {
	install_vitest_fz
	mended_project_passes vitest
}
