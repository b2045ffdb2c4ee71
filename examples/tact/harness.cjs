// harness.cjs FILE: compile a Tact program in memory, and print its contracts' interfaces.
// The compiler is the one installed beside this file. Under fz-run it is loaded only once.
"use strict";
const fs = require("node:fs");

// fz-run looks for the text ##FZ_FORK_SERVER##, and then talks on these descriptors.
const [CONTROL, STATUS] = [198, 199];
const [REJECTED, CRASHED] = [30, 70]; // tact itself exits 30 for both

/** @param {string} name */
const load = (name) => require(`@tact-lang/compiler/dist/${name}`);
if (process.env.FZ_FORK_SERVER) require("./warm.cjs");
const { createSingleFileConfig, run } = load("cli/tact");
const { Logger, LogLevel } = load("context/logger");
const { TactCompilationError } = load("error/errors");
const { createVirtualFileSystem } = load("vfs/createVirtualFileSystem");
const stdlib = load("stdlib/stdlib");

/** @param {number} fd @param {string} line */
const say = (fd, line) => fs.writeFileSync(fd, `${line}\n`);

/**
 * What every version must agree on. The code is left out, since optimizers change.
 * @param {Record<string, string>} files
 */
function describe(files) {
  const abis = Object.keys(files).filter((name) => name.endsWith(".abi"));
  for (const name of abis.sort()) {
    const abi = JSON.parse(Buffer.from(files[name], "base64").toString());
    say(1, `contract ${abi.name}`);
    for (const part of ["receivers", "getters"]) {
      for (const item of abi[part]) say(1, `${part} ${JSON.stringify(item)}`);
    }
  }
}

/**
 * Any error but a diagnostic is a bug, as when FunC refuses what Tact generated.
 * @param {Error[]} errors
 */
function explain(errors) {
  const bug = errors.find((error) => !(error instanceof TactCompilationError));
  if (!bug) {
    for (const error of errors) say(2, error.message);
    return REJECTED;
  }
  say(2, `tact failed: ${bug.stack ?? bug}`);
  return CRASHED;
}

/** @param {string} path */
async function compile(path) {
  const files = { "prog.tact": fs.readFileSync(path, "base64") };
  const result = await run({
    config: createSingleFileConfig("prog.tact", "./"),
    project: createVirtualFileSystem(process.cwd(), files, false),
    stdlib: createVirtualFileSystem("@stdlib", stdlib.files ?? stdlib.default),
    logger: new Logger(LogLevel.NONE),
  }).catch((/** @type {Error} */ error) => ({ ok: false, error: [error] }));
  if (!result.ok) return explain(result.error);
  describe(files);
  return 0;
}

/** @param {number} word */
const tell = (word) => fs.writeSync(STATUS, Int32Array.of(word));

/**
 * Node cannot fork, so this process poses as each child. fz-run replays findings in a new one.
 * @param {string} path
 */
async function serve(path) {
  tell(0);
  while (fs.readSync(CONTROL, Buffer.alloc(4))) {
    tell(process.pid);
    tell((await compile(path)) << 8);
  }
  return 0;
}

Error.stackTraceLimit = 50; // enough to show what recurs in a stack overflow
(process.env.FZ_FORK_SERVER ? serve : compile)(process.argv[2]).then(process.exit);
