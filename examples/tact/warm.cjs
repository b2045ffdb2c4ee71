// Spares Tact the work that is the same for every program. Load it before the compiler.
// Findings are replayed without it, so it cannot invent a bug.
"use strict";

/** @param {string} name */
const load = (name) => require(name);
const TACT = "@tact-lang/compiler/dist";

/**
 * @template Key, Value
 * @param {Map<Key, Value>} cache @param {Key} key @param {() => Value} make
 */
function remember(cache, key, make) {
  if (!cache.has(key)) cache.set(key, make());
  return /** @type {Value} */ (cache.get(key));
}

/** Tact parses its standard library for each program, and never changes the parser's result. */
function parseLibraryOnce() {
  const runtime = load("@tonstudio/parser-runtime");
  const { parse } = runtime;
  const stdlib = load(`${TACT}/stdlib/stdlib`);
  const parsed = new Map();
  for (const file of Object.values(stdlib.files ?? stdlib.default)) {
    parsed.set(Buffer.from(file, "base64").toString(), new Map());
  }
  runtime.parse = (/** @type {{text: string, grammar: unknown}} */ job) =>
    remember(parsed.get(job.text) ?? new Map(), job.grammar, () => parse(job));
}

/** It tries to fold each expression there, and formats an error for all that are not constant. */
function locateOnce() {
  const places = load(`${TACT}/grammar/src-info`);
  const { getSrcInfo } = places;
  const known = new Map();
  /** @param {[text: string, start: number, end: number, file: string, origin: string]} place */
  places.getSrcInfo = (...place) => {
    const [, start, end, file, origin] = place;
    if (origin !== "stdlib") return getSrcInfo(...place);
    return remember(known, `${file}:${start}:${end}`, () => {
      const info = getSrcInfo(...place);
      const answers = new Map();
      for (const name of ["getLineAndColumn", "getLineAndColumnMessage"]) {
        const compute = info.interval[name];
        info.interval[name] = () => remember(answers, name, compute);
      }
      return info;
    });
  };
}

/**
 * Most of FunC's calls go through a table, in which Node is slow to look.
 * @param {WebAssembly.Instance} instance
 */
function cacheTables(instance) {
  for (const table of Object.values(instance.exports)) {
    if (!(table instanceof WebAssembly.Table)) continue;
    const [get, set] = [table.get.bind(table), table.set.bind(table)];
    const entries = new Array(table.length);
    table.get = (index) => (entries[index] ??= get(index));
    table.set = (index, value) => set(index, (entries[index] = value));
  }
  return instance;
}

/** FunC is WebAssembly. Each program still gets a new instance, with clean memory. */
function compileFuncOnce() {
  const name = `${TACT}/func/funcfiftlib.js`;
  const start = load(name);
  /** @type {Map<BufferSource, WebAssembly.Module>} */
  const compiled = new Map();
  /** @param {{wasmBinary: BufferSource}} settings */
  const startWarm = (settings) => {
    const { wasmBinary } = settings;
    const module = remember(compiled, wasmBinary, () => new WebAssembly.Module(wasmBinary));
    // Its listeners would keep every instance alive.
    process.removeAllListeners("uncaughtException").removeAllListeners("unhandledRejection");
    return start({
      ...settings,
      /** @param {WebAssembly.Imports} imports @param {(made: WebAssembly.Instance) => void} done */
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(module, imports).then(cacheTables).then(done);
        return {};
      },
    });
  };
  /** @type {NodeJS.Module} */ (require.cache[require.resolve(name)]).exports = startWarm;
}

parseLibraryOnce();
locateOnce();
compileFuncOnce();
