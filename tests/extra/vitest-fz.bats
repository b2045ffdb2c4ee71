#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars are those of typed cases
load adapters

setup_file() {
	export NO_COLOR=1
	use_vitest
}

@test "vitest: the sample's bugs are caught and replay without fz, and the fixed one has none" {
	project vitest
	run -3 fz-ci --seed 1 -n 300 --keep 2
	same "$(signatures | cut -d: -f1-3)" "$(cat <<-'END'
		AssertionError in tests/shop.test.js::no price is below the cheapest
		AssertionError in tests/shop.test.js::the last page is not empty
		TypeError in src/shop.js: return words.map((word) => word[0].toUpperCase()).join("");
	END
	)"
	run -1 node_modules/.bin/vitest run
	contains "$output" '3 failed | 3 passed'

	patch -s -p1 <fixed.patch
	run -0 fz-ci --seed 2 -n 100 --keep 2
	contains "$output" 'No findings'
}

@test "vitest: a test written for llm-fuzz-ci gets its cases exactly" {
	project
	cat >old.test.js <<-'END'
		import { expect } from "vitest";
		import { fuzzTest } from "llm-fuzz-ci";
		fuzzTest("is exact!", (input) => {
		  expect(input.v).toEqual([2 ** 63, 2n ** 63n + 1n, NaN, -Infinity, -0, "\0\ud800", "NaN 1n"]);
		});
		fuzzTest("empty", { budgetUsd: 1 }, () => {});
		fuzzTest("absent", {}, () => {});
	END
	cases 'old.test.js::is exact!' '{"v": 1}' \
		'{"v": [9223372036854775808, 9223372036854775809n, NaN, -Infinity, -0.0, "\u0000\ud800", "NaN 1n"]}'
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' .llm-fuzz/cases/*
	cases old.test.js::empty
	run -1 --separate-stderr node_modules/.bin/vitest run --reporter json
	same "$(jq -r '.testResults[].assertionResults[] | "\(.title) \(.status)"' <<<"$output")" "$(cat <<-'END'
		is exact! [1/2] failed
		is exact! [2/2] passed
		empty [no-weakness-found] skipped
		absent [no-inputs] skipped
	END
	)"
	run -3 fz-ci -n 0
	same "$(outcomes)" 'failed passed'
	printf '\r{"input": {"v": "\xe9"}}' >>.llm-fuzz/cases/old.test.js-empty.jsonl
	run -2 fz-ci
	contains "$output" 'old.test.js-empty.jsonl:2: each line must be one JSON object, in UTF-8'
}

@test "vitest: TypeScript, aliases and hooks work, and only a failure of the test is a finding" {
	project
	mkdir src
	cat >vitest.config.ts <<-'END'
		import { defineConfig } from "vitest/config";
		export default defineConfig({ resolve: { alias: { "@": `${__dirname}/src` } } });
	END
	cat >src/act.ts <<-'END'
		import { writeFileSync } from "node:fs";
		export async function act(what: string, sizes: number[]) {
		  if (what === "write") writeFileSync("written", "");
		  if (what === "throw") throw new RangeError(`no ${sizes}`);
		  return sizes.map(String);
		}
	END
	cat >act.test.ts <<-'END'
		import { beforeEach, describe, expect, test } from "vitest";
		import { fuzzTest } from "vitest-fz";
		import { act } from "@/act";
		let ready = false;
		describe("acting", () => {
		  beforeEach(() => void (ready = true));
		  fuzzTest("acts", async ({ kind, list }) => {
		    console.log("noise");
		    expect(ready).toBe(true);
		    await act(kind, list);
		  });
		  test("ordinary", () => expect.unreachable());
		});
	END
	cases act.test.ts::acts '{"kind": "'{throw,write,fine}'", "list": []}' '{"kind": "", "list": 1}' '{"kind": ""}'
	run -3 fz-ci -n 0
	same "$(outcomes)" 'failed not-run passed invalid invalid'
	contains "$(signatures)" 'RangeError in src/act.ts:act: if (what === "throw")'
	same "$(jq -r '.test // empty | "\(.line) \(.examples[0])"' "$REPORTS/tests.ndjson")" '7 {"kind":"abc","list":[1,1]}'
	[ ! -e written ]
}

@test "vitest: typed failures are shrunk and can be pasted, and doubtful ones are apart" {
	project
	cat >lib.ts <<-'END'
		export interface Order { cents: bigint; due: Date; tags: Map<string, "a" | "b"> }
		export const isPlain = (order: Order) => ![...order.tags.values()].includes("b");
		export const twice = (value: number | string) => typeof value === "string" && BigInt(value.split(/[.e]/)[0]);
		export function unquote(text: string) {
		  if (text.split("'").length !== 3) throw new Error("badly quoted");
		}
	END
	cat >typed.test.ts <<-'END'
		import fc from "fast-check";
		import { beforeEach, expect } from "vitest";
		import { fuzzTest } from "vitest-fz";
		import * as lib from "./lib";
		let runs = 0;
		beforeEach(() => void (runs = 0));
		fuzzTest("order", ({ order }) => expect(lib.isPlain(order)).toBe(true));
		fuzzTest("twice", (input) => lib.twice(input.value));
		fuzzTest("refusal", ({ text }) => lib.unquote(text));
		fuzzTest("round-trip", ({ text }: { text: string }) => lib.unquote(`'${text}'`));
		fuzzTest("own", { params: { even: fc.nat(99).map((n) => 2 * n) } }, ({ even }) => {
		  expect(++runs).toBe(1);
		  expect(even).toBeLessThan(51);
		});
	END
	run -3 fz-ci --seed 1 -n 200 --keep 0
	same "$(inputs | grep -v ^order)" $'own {"even":52}\nround-trip {"text":"\'"}'
	[[ $(inputs) == 'order {"order":{"cents":0n,"due":{"$Date":"19'*'"},"tags":{"$Map":[["","b"]]}}}'* ]]
	same "$(inputs doubts | cut -d ' ' -f 1 | xargs)" 'refusal twice'
	jq -r 'select(.verdict == "violation").as_test' "$REPORTS/findings.ndjson" >>typed.test.ts
	run -1 node_modules/.bin/vitest run
	contains "$output" '6 failed | 2 skipped'
	same "$(grep -c 'FAIL.*\[example\]' <<<"$output")" 3
}

@test "vitest: namesakes, helpers and preconditions hide no bug, and make none" {
	project
	cat >lib.ts <<-'END'
		export class Money { cents = 0; twice() { return 2 * this.cents; } }
		export function small(size: number) { if (size > 9) throw new Error("too much"); }
	END
	cat >judge.test.ts <<-'END'
		import fc from "fast-check";
		import { describe, expect } from "vitest";
		import { fuzzTest } from "vitest-fz";
		import { Money, small } from "./lib";
		function check(v: unknown) { if (Array.isArray(v)) throw new Error("mismatch"); }
		describe("one", () => {
		  fuzzTest("same", ({ m }: { m: Record<number, string> }) => {
		    fc.pre(Object.keys(m).length > 0);
		    expect(Number(Object.keys(m)[0])).not.toBeNaN();
		  });
		});
		describe("two", () => {
		  fuzzTest("same", ({ v }: { v: unknown }) => check(v));
		});
		fuzzTest("expects", ({ size }) => {
		  try { small(size); } catch (error) { if (!(error instanceof TypeError)) throw error; }
		});
		fuzzTest("whole", ({ step }: { step: number }) => expect(Math.trunc(step) + 0).toBe(step));
		fuzzTest("class", ({ money }: { money: Money }) => money.twice());
	END
	run -3 fz-ci --seed 1 -n 100 --keep 0
	same "$(inputs)" $'expects {"size":10}\nsame (2) {"v":[]}'
	contains "$output" '"step" has to be an integer'
	contains "$output" 'values of the type of "money" cannot be drawn'
	jq -r 'select(.verdict == "violation").as_test' "$REPORTS/findings.ndjson" >>judge.test.ts
	rm -r .llm-fuzz
	run -1 node_modules/.bin/vitest run
	contains "$output" '2 failed | 5 skipped'
	contains "$output" 'Error: mismatch'
}

@test "vitest: the typed cases of 0.2.0 open" {
	project
	cp -R "$ROOT/tests/formats/0.2.0/project/." .
	run -0 node_modules/.bin/vitest run
	contains "$output" '2 passed'
}

@test "vitest: installed as a link, without its dependencies, it still runs fz-inputs' variations" {
	project
	cat >linked.test.js <<-'END'
		import { expect } from "vitest";
		import { fuzzTest } from "vitest-fz";
		fuzzTest("linked", ({ count }) => expect(count * 2).not.toBe(2));
	END
	run -3 fz-ci --adapter node_modules/linked/harness.js --seed 1 -n 1
	same "$(inputs)" 'linked {"count":1}'
}
