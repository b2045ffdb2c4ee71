// The keys that a test takes from its input, and whether an input has what it needs.
import { examplesOf, fits, kindLike } from "./kinds.js";
import { encode, typeOf } from "./values.js";

/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {{keys: string[], kinds: Record<string, Kind>}} Shape a key's type may be unknown */

/** @param {string} word */
const escaped = (word) => word.replace(/[^\w]/g, "\\$&");

/** @param {string} list parameters or arguments, without the outer brackets */
const split = (list) =>
  list
    .replace(/[<({[][^]*?[>)}\]]/g, "")
    .split(",")
    .map((one) => one.trim());

/** @param {string} body the test's function */
export function keysOf(body) {
  const [, pattern, name] =
    /^(?:async\s*)?(?:function[^(]*)?\(?\s*(?:\{([^}]*)\}|([\w$]+))/.exec(body) ?? [];
  const input = `(?<![\\w$.])${escaped(name ?? "\0")}`;
  const patterns = [...body.matchAll(RegExp(`\\{([^{}]*)\\}\\s*=\\s*${input}\\b(?![.[])`, "g"))];
  const members = [
    ...body.matchAll(RegExp(`${input}(?:\\??\\.([\\w$]+)|\\[["']([^"']+)["']\\])`, "g")),
  ];
  return [
    ...[pattern ?? "", ...patterns.map((match) => match[1])]
      .flatMap(split)
      .flatMap((entry) => /^[\w$]+/.exec(entry) ?? []),
    ...members.map((match) => match[1] ?? match[2]),
  ];
}

/**
 * Plain inputs as JSON, which leave out the keys whose type is unknown.
 * @param {Shape} shape
 */
export function examples({ keys, kinds }) {
  const choices = keys
    .filter((key) => kinds[key])
    .map((key) => ({ key, values: examplesOf(kinds[key]) }));
  const plain = Object.fromEntries(choices.map(({ key, values }) => [key, values[0]]));
  const others = choices.flatMap(({ key, values }) =>
    values.slice(1).map((value) => ({ ...plain, [key]: value })),
  );
  return [plain, ...others].map((example) => encode(example).json);
}

/**
 * Why a TypeError is the fault of the input's keys or types, if it is.
 * @param {Record<string, unknown>} input
 * @param {Shape} shape
 * @param {Record<string, unknown>[]} [models] the only inputs whose types an untyped key may have
 */
export function badInput(input, { keys, kinds }, models) {
  for (const key of keys) {
    const allowed = kinds[key] ? [kinds[key]] : models?.map((model) => kindLike(model[key]));
    if (allowed?.some((kind) => fits(input[key], kind)) ?? key in input) continue;
    return key in input
      ? `no annotation or saved case says that "${key}" may be this ${typeOf(input[key])}`
      : `"${key}" is missing`;
  }
  return undefined;
}
