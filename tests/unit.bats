#!/usr/bin/env bats

load common

@test "the unit and property tests in tests/unit hold" {
	shopt -s nullglob
	for source in "$ROOT"/tests/unit/*.c "$ROOT"/tests/unit/*/*.c; do
		source=${source#"$ROOT"/}
		"${FZ_BUILD:-$ROOT/.build}/${source%.c}"
	done
}
