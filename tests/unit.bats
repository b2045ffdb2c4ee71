#!/usr/bin/env bats

load common

@test "the unit and property tests in tests/unit hold" {
	for source in "$ROOT"/tests/unit/*.c; do
		"${FZ_BUILD:-$ROOT/.build}/tests/unit/$(basename "$source" .c)"
	done
}
