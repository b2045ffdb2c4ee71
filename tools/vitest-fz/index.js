// fuzzTest: in a plain vitest run, each saved case is a test.
import { getEventListeners } from "node:events";
import { relative } from "node:path";
import { afterEach, expect, inject, test } from "vitest";
import { loadCases, parseCase } from "./cases.js";

/** @typedef {import("./index.d.ts").FuzzOptions} Options */
/** @typedef {(input: any) => unknown} Body */
/** @typedef {import("./cases.js").Request} Request */

/** @type {Map<string, Body>} by id */
const bodies = new Map();

/** @param {string} name */
const idOf = (name) => `${relative(process.cwd(), expect.getState().testPath ?? "")}::${name}`;

/**
 * @param {string} id
 * @param {Options} options
 */
function check(id, { budgetUsd, params }) {
  if (!((budgetUsd ?? 1) > 0)) throw new Error(`${id}: budgetUsd must be more than 0`);
  if (typeof (params ?? []) !== "object")
    throw new Error(`${id}: params must be an array or object`);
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
 * Each input is one repeat of the test, so that its hooks run around each.
 * @param {string} title
 * @param {Body} body
 * @param {any} arbitraries
 * @param {import("./cases.js").SearchRequest} request
 */
function search(title, body, arbitraries, request) {
  /** @type {((library: typeof import("./search.js"), errors: unknown[]) => Promise<void>) | null} */
  let job = null;
  /** @type {typeof import("./search.js") | undefined} */
  let library;
  let [over, wake] = [false, () => {}];

  afterEach(({ task, skip }) => void (task.result?.errors?.length && skip())); // a hook has failed
  test(title, { repeats: Number.MAX_SAFE_INTEGER }, async ({ task, skip, signal }) => {
    // Vitest adds one for each repeat, and each makes adding the next slower.
    for (const old of getEventListeners(signal, "abort")) {
      signal.removeEventListener("abort", /** @type {() => void} */ (old));
    }
    if (!library) {
      library = await import("./search.js");
      const searcher = new library.Search(
        request,
        arbitraries,
        (input, seconds) =>
          new Promise((resolve) => {
            job = async ({ attempt }, errors) => {
              const outcome = await attempt(() => body(input), seconds);
              const [error] = errors.splice(0); // from expect.soft
              resolve(error ? { error } : outcome);
            };
            wake();
          }),
      );
      searcher
        .start()
        .catch(library.giveUp)
        .finally(() => {
          searcher.pulse.close();
          over = true;
          wake();
        });
    }
    if (!job && !over) await new Promise((resolve) => (wake = () => resolve(null)));
    const [next, result] = [job, /** @type {any} */ (task.result)];
    job = null;
    await (next ? next(library, (result.errors = [])) : skip());
    result.state = "run";
  });
}

/**
 * @param {string} name
 * @param {[Body] | [Options, Body]} rest
 */
export function fuzzTest(name, ...rest) {
  const [options, body] = rest.length === 1 ? [{}, rest[0]] : rest;
  const id = idOf(name);
  const request = /** @type {(key: string) => Request | undefined} */ (inject)("fz");

  check(id, options);
  bodies.set(id, body);
  if (!request) return replay(id, name, body);
  // The harness runs only the tests whose names hold this prefix.
  const isOther = request.testId && request.testId !== id;
  const title = `fz${isOther ? " other" : ""}: ${name}`;
  const arbitraries = Array.isArray(options.params) ? undefined : options.params;
  const params = arbitraries ? Object.keys(arbitraries) : options.params;
  if (request.search && !isOther) return search(title, body, arbitraries ?? {}, request.search);
  test(title, async ({ task }) => {
    Object.assign(task.meta, { fz: { ...options, params, id, name, body: String(body) } });
    if (request.line) await body(parseCase(request.line).input);
  });
}

/** @type {(name: string, input: object) => void} */
fuzzTest.example = (name, input) => {
  const body = bodies.get(idOf(name));
  if (!body) throw new Error(`there is no fuzzTest "${name}" above this example`);
  test(`${name} [example]`, async () => void (await body(input)));
};

export default fuzzTest;
