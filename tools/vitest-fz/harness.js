#!/usr/bin/env node
// The vitest-fz command, which fz-ci runs in the sandbox to list, search and try cases.
// fz-run looks for ##FZ_FORK_SERVER## here, and then has vitest started only once.
import { readFileSync, readSync, realpathSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { loadCases, parseCase } from "./cases.js";
import { isRefusal } from "./errors.js";
import { examples, badInput, keysOf } from "./shape.js";
import { gather, isInProject } from "./source.js";
import { sourceOf } from "./values.js";

/** @typedef {import("vitest/node").Vitest} Vitest */
/** @typedef {import("vitest/node").TestCase} TestCase */
/** @typedef {import("vitest/node").TestSpecification} Specification */
/** @typedef {import("vitest").TestError} TestError */
/** @typedef {import("./index.d.ts").FuzzOptions & {params?: string[], id: string, name: string, line: number, body: string}} Marked */

const [PASSED, FAILED, CANNOT_RUN, INVALID, SKIPPED] = [0, 1, 2, 3, 4];
const [CONTROL, STATUS] = [198, 199]; // AFL's fork server protocol
const USAGE = "usage: vitest-fz [-C DIR] (--list | --case FILE | --search FILE) [-- ARGUMENT...]";
// A link to this folder, which is how release 0.1.0 was installed, brings no dependencies.
const canSearch = ["fast-check", "typescript"].every((name) => {
  try {
    return createRequire(import.meta.url).resolve(name);
  } catch {
    return false;
  }
});

// Whatever vitest and the project print must not get among the records.
const stdout = process.stdout.write.bind(process.stdout);
const stderr = process.stderr.write.bind(process.stderr);
process.stdout.write = stderr;

/** @type {(write: typeof stdout, text: string) => Promise<unknown>} */
const send = (write, text) => new Promise((done) => write(text, done));

/** @type {(outcome: number, text: string) => Promise<number>} */
const say = (outcome, text) => send(stderr, `${text}\n`).then(() => outcome);

/** @type {(test: TestCase) => Marked | undefined} */
const markOf = (test) => /** @type {{fz?: Marked}} */ (test.meta()).fz;

/** @param {string[]} args */
async function start(args) {
  const root = process.cwd();
  const path = createRequire(join(root, "package.json")).resolve("vitest/node");
  /** @type {import("vitest/node")} */
  const { createVitest, parseCLI } = await import(pathToFileURL(path).href);
  const { filter, options } = parseCLI(["vitest", ...args]);

  // Vite's usual loader writes into the project, which is read-only. This one lacks __dirname.
  Object.assign(globalThis, { __dirname: root });
  const vitest = await createVitest(
    "test",
    {
      ...options,
      configLoader: "runner",
      watch: false,
      cache: false,
      reporters: [{}],
      coverage: { enabled: false },
      testNamePattern: /(?:^| )fz: /,
      testTimeout: 0, // fz-run has the only clock
      retry: 0,
      pool: "threads", // other pools keep files in the scratch folder, which each case empties
    },
    { cacheDir: join(tmpdir(), "vite"), logLevel: "error" },
  );
  const all = await vitest.globTestSpecifications(filter);
  const files = all.filter((file) => readFileSync(file.moduleId, "utf8").includes("fuzzTest"));
  return { vitest, files };
}

/**
 * @param {Vitest} vitest
 * @param {Specification[]} files
 * @param {import("./cases.js").Request} request
 */
async function run(vitest, files, request) {
  /** @type {(key: string, value: unknown) => void} */ (vitest.provide)("fz", request);
  vitest.state.clearErrors();
  const { testModules, unhandledErrors } = await vitest.runTestSpecifications(files);
  const modules = testModules.filter((one) => files.some((file) => file.moduleId === one.moduleId));
  const tests = modules.flatMap((module) => [...module.children.allTests()]);
  const suites = modules.flatMap((module) => [module, ...module.children.allSuites()]);
  const errorsOf = (/** @type {TestCase} */ test) => test.result().errors ?? [];
  return {
    tests: tests.filter(markOf),
    // A test has its mark as soon as it starts, so these come from imports and hooks.
    setupErrors: [
      ...suites.flatMap((suite) => suite.errors()),
      ...tests.filter((test) => !markOf(test)).flatMap(errorsOf),
    ],
    errors: [...tests.flatMap(errorsOf), .../** @type {TestError[]} */ (unhandledErrors)],
  };
}

/** @type {Map<string, import("typescript").Program>} by test file */
const programs = new Map();

/**
 * @param {TestCase} test
 * @param {Marked} marked
 */
async function typesOf({ module: { moduleId: file }, project }, marked) {
  if (!canSearch) return { kinds: {}, unmade: [], calls: [] };
  const { analyse, programOf } = await import("./types.js"); // here, since it takes a while
  const resolve = async (/** @type {string} */ name) =>
    (await project.vite.pluginContainer.resolveId(name, file).catch(() => null))?.id;
  const program = programs.get(file) ?? (await programOf(file, resolve));
  programs.set(file, program);
  return analyse(program, marked.line);
}

/**
 * @param {TestCase} test
 * @param {Marked} marked
 */
async function inspect(test, marked) {
  const file = test.module.moduleId;
  const modules = test.project.vite.moduleGraph.getModulesByFile(file) ?? [];
  const text = gather(file, marked.line, modules, process.cwd());
  const types = await typesOf(test, marked);
  const keys = marked.params ?? [...new Set([...keysOf(marked.body), ...Object.keys(types.kinds)])];
  return {
    text,
    shape: { keys, ...types },
    saved: loadCases(process.cwd(), marked.id) ?? [],
  };
}

/**
 * @param {Vitest} vitest
 * @param {Specification[]} files
 */
async function list(vitest, files) {
  const { tests, setupErrors, errors } = await run(vitest, files, {});
  const [error] = [...setupErrors, ...errors];
  if (error) return say(CANNOT_RUN, error.stack ?? error.message);

  // Under describe.each, or in several projects, one fuzzTest makes several tests.
  for (const each of new Map(tests.map((test) => [markOf(test)?.id, test])).values()) {
    const marked = /** @type {Marked} */ (markOf(each));
    const { text, shape, saved } = await inspect(each, marked);
    const path = relative(process.cwd(), each.module.moduleId);
    const test = {
      path,
      line: marked.line || 1,
      description: marked.description ?? null,
      budget_usd: marked.budgetUsd ?? null,
      params: shape.keys,
      examples: examples(shape),
      search: canSearch,
    };
    // The line stays as it was written. Of two members with one name, the last counts.
    const owner = `,"target_id":${JSON.stringify(marked.id)}}`;
    const lines = saved.map((one) =>
      one.testId === marked.id ? one.line : one.line.slice(0, -1) + owner,
    );
    const records = [
      { id: marked.id, lang: /tsx?$/.test(path) ? "typescript" : "javascript", text, test },
      ...lines.map((code) => ({ topic: marked.id, code })),
    ];
    await send(stdout, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }
  return PASSED;
}

/**
 * Holds neither line numbers nor the input, so it is the same for one bug in every run.
 * @param {TestError} error
 * @param {string} testId
 */
function signature(error, testId) {
  const frames = error.stacks?.filter((frame) => isInProject(frame.file, process.cwd())) ?? [];
  const name = error.name ?? "Error";
  if (!frames.length) return `${name} in ${testId}`;
  if (/Maximum call stack/.test(error.message)) {
    const [first] = frames
      .map((frame) => frame.method)
      .filter(Boolean)
      .sort();
    return `${name} in ${first}: stack overflow`; // where the stack runs out is chance
  }
  const [{ file, line, method }] = frames;
  const path = relative(process.cwd(), file);
  const text = readFileSync(file, "utf8").split("\n")[line - 1]?.trim();
  const where = testId.startsWith(`${path}::`)
    ? testId
    : [path, method.split(".").at(-1)].filter(Boolean).join(":");
  return `${name} in ${where}: ${text}`;
}

/** @type {(files: Specification[], testId: string) => Specification[]} */
const filesOf = (files, testId) =>
  files.filter((file) => testId.startsWith(`${relative(process.cwd(), file.moduleId)}::`));

/**
 * The test writes the answer itself. See search.js.
 * @param {Vitest} vitest
 * @param {Specification[]} files
 * @param {string} line
 */
async function search(vitest, files, line) {
  const request = JSON.parse(line);
  const testId = request.target_id;
  const own = filesOf(files, testId);
  const [test] = own.length ? (await run(vitest, own, { testId })).tests : [];
  const marked = test && markOf(test);
  if (!marked) return say(CANNOT_RUN, `fz-error: there is no marked test ${testId}`);
  const { text, shape, saved } = await inspect(test, marked);
  const about = { file: test.module.moduleId, body: marked.body, text, ...shape };

  // Nothing in the test's thread can end a promise that never settles, or a loop after an await.
  // Even process.exit would wait for a thread that is in a long native call.
  const watchdog = setTimeout(
    () => process.kill(process.pid, "SIGKILL"),
    (request.timeout + 5) * 1000,
  );
  const pulse = new BroadcastChannel("fz");
  pulse.onmessage = () => watchdog.refresh();
  await run(vitest, own, {
    testId,
    search: { ...request, ...about, saved: saved.map((one) => one.line) },
  });
  clearTimeout(watchdog);
  pulse.close();
  return PASSED;
}

/**
 * @param {Vitest} vitest
 * @param {Specification[]} files
 * @param {string} line
 */
async function tryCase(vitest, files, line) {
  let given;
  try {
    given = parseCase(line);
  } catch (error) {
    return say(INVALID, `invalid input: ${error}`);
  }
  const { testId, input } = given;
  const own = filesOf(files, testId);
  if (!own.length) return say(CANNOT_RUN, `there is no marked test ${testId}`);

  const { tests, setupErrors, errors } = await run(vitest, own, { testId, line });
  const [error] = errors;
  const marked = tests[0] && markOf(tests[0]);
  if (setupErrors.length) return say(CANNOT_RUN, setupErrors[0].stack ?? setupErrors[0].message);
  if (!error) {
    const passed = tests.some((test) => test.result().state === "passed");
    return passed ? PASSED : say(SKIPPED, `${testId} is skipped or gone`);
  }
  if (isRefusal(error)) {
    return say(CANNOT_RUN, `refused, as by the sandbox: ${error.message}`);
  }
  if (marked && error.name === "TypeError") {
    const { shape, saved } = await inspect(tests[0], marked);
    // A search has already judged the types that nothing declares.
    const why = badInput(input, shape, canSearch ? undefined : saved.map((one) => one.input));
    if (why) return say(INVALID, `invalid input: ${why}`);
  }
  const frames = (error.stacks ?? [])
    .filter((frame) => isInProject(frame.file, process.cwd()))
    .map(
      (frame) =>
        `\n    at ${frame.method || "<anonymous>"} (${relative(process.cwd(), frame.file)}:${frame.line})`,
    );
  const example = `fuzzTest.example(${sourceOf(marked?.name)}, ${sourceOf(input)});`;
  const told = `fz-signature: ${signature(error, testId)}\nfz-test: ${example}\n`;
  return say(FAILED, `${told}${error.name}: ${error.message}${frames.join("")}`);
}

/**
 * Node cannot fork, so each case gets a new worker thread and this process gives its own id.
 * @param {() => Promise<number>} tryNext
 */
async function serve(tryNext) {
  const tell = (/** @type {number} */ word) => writeSync(STATUS, Int32Array.of(word));
  tell(0);
  while (readSync(CONTROL, Buffer.alloc(4))) {
    tell(process.pid);
    tell((await tryNext()) << 8);
  }
  return PASSED;
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      root: { type: "string", short: "C", default: "." },
      list: { type: "boolean" },
      case: { type: "string" },
      search: { type: "string" },
      help: { type: "boolean", short: "h" },
      version: { type: "boolean" },
    },
  });
  if (values.help || values.version) {
    return send(stdout, `${values.help ? USAGE : "vitest-fz 0.2.0"}\n`).then(() => PASSED);
  }
  if ([values.list, values.case, values.search].filter(Boolean).length !== 1) {
    return say(CANNOT_RUN, USAGE);
  }

  const file = resolve(values.case ?? values.search ?? "");
  const serving = Boolean(process.env.FZ_FORK_SERVER);
  delete process.env.FZ_FORK_SERVER;
  process.chdir(realpathSync(values.root));
  const { vitest, files } = await start(positionals);
  const tryNext = () =>
    (values.search ? search : tryCase)(vitest, files, readFileSync(file, "utf8"));
  const outcome = await (values.list ? list(vitest, files) : serving ? serve(tryNext) : tryNext());
  await vitest.close();
  return outcome;
}

process.exit(await main().catch((error) => say(CANNOT_RUN, `vitest-fz: ${error?.stack ?? error}`)));
