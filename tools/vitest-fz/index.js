// fuzzTest: in a plain vitest run, each saved case is a test.
import { relative } from "node:path";
import { expect, inject, test } from "vitest";
import { loadCases, parseCase } from "./cases.js";

/** @typedef {import("./index.d.ts").FuzzOptions} Options */
/** @typedef {(input: any) => unknown} Body */
/** @typedef {import("./cases.js").Request} Request */

/**
 * @param {string} id
 * @param {Options} options
 */
function check(id, { budgetUsd, params }) {
  if (!((budgetUsd ?? 1) > 0)) throw new Error(`${id}: budgetUsd must be more than 0`);
  if (!Array.isArray(params ?? [])) throw new Error(`${id}: params must be an array`);
}

/**
 * @param {string} id
 * @param {string} name
 * @param {Body} body
 */
function replay(id, name, body) {
  const cases = loadCases(process.cwd(), id);
  if (!cases && process.env.LLM_FUZZ_REQUIRE_CASES === "1") {
    test(`${name} [no-inputs]`, () => expect.unreachable(`${id} has no case file`));
  } else if (!cases?.length) {
    test.skip(`${name} [${cases ? "no-weakness-found" : "no-inputs"}]`, () => {});
  }
  cases?.forEach(({ input }, index) => {
    test(`${name} [${index + 1}/${cases.length}]`, async () => void (await body(input)));
  });
}

/**
 * @param {string} name
 * @param {[Body] | [Options, Body]} rest
 */
export function fuzzTest(name, ...rest) {
  const [options, body] = rest.length === 1 ? [{}, rest[0]] : rest;
  const id = `${relative(process.cwd(), expect.getState().testPath ?? "")}::${name}`;
  const request = /** @type {(key: string) => Request | undefined} */ (inject)("fz");

  check(id, options);
  if (!request) return replay(id, name, body);
  // The harness runs only the tests whose names hold this prefix.
  const given = request.list ? null : parseCase(request.line);
  test(`fz${given && given.testId !== id ? " other" : ""}: ${name}`, async ({ task }) => {
    Object.assign(task.meta, { fz: { ...options, id, name, body: String(body) } });
    if (given) await body(given.input);
  });
}

export default fuzzTest;
