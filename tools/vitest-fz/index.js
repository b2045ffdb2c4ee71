// fuzzTest: in a plain vitest run, each saved case is a test.
import { getEventListeners } from "node:events";
import { relative } from "node:path";
import { afterEach, expect, inject, test } from "vitest";
import { loadCases, parseCase } from "./cases.js";
import { framesOf, isUnmetPrecondition } from "./errors.js";

/** @typedef {import("./index.d.ts").FuzzOptions} Options */
/** @typedef {(input: any) => unknown} Body */
/** @typedef {import("./cases.js").Request} Request */

/** @type {Map<string, {body: Body, line: number}>} by id */
const marked = new Map();

/** @param {string} name */
const idOf = (name) => `${relative(process.cwd(), expect.getState().testPath ?? "")}::${name}`;

/** Where the test file calls us from, or 0. */
function callingLine() {
  const file = expect.getState().testPath;
  return framesOf(new Error()).find((frame) => frame.file === file)?.line ?? 0;
}

/**
 * Two tests may have one name, as in two describe blocks, but must not share their cases.
 * @param {string} name
 * @param {number} line
 */
function ownName(name, line) {
  for (let count = 1; ; count++) {
    const tried = count > 1 ? `${name} (${count})` : name;
    if ((marked.get(idOf(tried))?.line ?? line) === line) return tried;
  }
}

/** @type {(body: Body, input: unknown, skip: () => void) => Promise<void>} */
async function call(body, input, skip) {
  try {
    await body(input);
  } catch (error) {
    if (!isUnmetPrecondition(error)) throw error;
    skip();
  }
}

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
    test(`${name} [${index + 1}/${cases.length}]`, ({ skip }) => call(body, input, skip));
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
 * @param {string} written the name
 * @param {[Body] | [Options, Body]} rest
 */
export function fuzzTest(written, ...rest) {
  const [options, body] = rest.length === 1 ? [{}, rest[0]] : rest;
  const line = callingLine();
  const name = ownName(written, line);
  const id = idOf(name);
  const request = /** @type {(key: string) => Request | undefined} */ (inject)("fz");

  check(id, options);
  marked.set(id, { body, line });
  if (!request) return replay(id, name, body);
  Error.stackTraceLimit = 200; // a failure is named for a line of the project, however far out
  // The harness runs only the tests whose names hold this prefix.
  const isOther = request.testId && request.testId !== id;
  const title = `fz${isOther ? " other" : ""}: ${name}`;
  const arbitraries = Array.isArray(options.params) ? undefined : options.params;
  const params = arbitraries ? Object.keys(arbitraries) : options.params;
  if (request.search && !isOther) return search(title, body, arbitraries ?? {}, request.search);
  test(title, async ({ task, skip }) => {
    Object.assign(task.meta, { fz: { ...options, params, id, name, line, body: String(body) } });
    if (request.line) await call(body, parseCase(request.line).input, skip);
  });
}

/** @type {(name: string, input: object) => void} */
fuzzTest.example = (name, input) => {
  const above = marked.get(idOf(name));
  test(`${name} [example]`, ({ skip }) => {
    const own = above ?? marked.get(idOf(name)); // vitest reads describe blocks last
    if (!own) throw new Error(`there is no fuzzTest "${name}" in this file`);
    return call(own.body, input, skip);
  });
};

export default fuzzTest;
