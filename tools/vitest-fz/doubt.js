// Signs that a failure is the fault of an input which the code was never meant for.
import { existsSync, readFileSync } from "node:fs";
import { alternatives, fits, isNumberOrText, pairsOf } from "./kinds.js";
import { leaves } from "./values.js";

/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {Record<string, any>} Values */
/** @typedef {{file: string, line: number, column: number}} Frame */

const LARGE = 10_000;
const NOT_FINITE = /NaN|Infinity|isFinite|Invalid Date/;
const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d\d?)?$/;
// JavaScript has no type for integers, so only a name can say that one is meant.
const WHOLE =
  /^[ijkn]$|(^|[_a-z])(count|index|length|size|width|digits|places|precision|decimals|limit|offset|page|radix|depth|times|year|month|day)s?$/i;
const PLAIN_TEXTS = ["abc", "Some plain words with nothing odd in them"];

/** @param {any} value */
export function isExtreme(value) {
  if (value instanceof Date) return Math.abs(value.getUTCFullYear() - 5000) > 4000;
  const size = ["number", "bigint"].includes(typeof value) ? Math.abs(Number(value)) : 0;
  return Number.isFinite(size) && (size > LARGE || (size > 0 && size < 1 / LARGE));
}

/** @param {any} value */
const isNotFinite = (value) =>
  (typeof value === "number" || value instanceof Date) && !Number.isFinite(Number(value));

/** @type {(value: any, kind: Kind) => string[]} the strings in it that stand where a number may */
function spelledNumbers(value, kind) {
  if (typeof value === "string") return isNumberOrText(kind) ? [value] : [];
  const own = alternatives(kind).find((one) => fits(value, one));
  return (own && pairsOf(value, own))?.flatMap((pair) => spelledNumbers(...pair)) ?? [];
}

/** @type {(error: any) => Frame[]} innermost first */
export function framesOf(error) {
  const places = String(error?.stack).matchAll(
    /^ +at .*?(?:file:\/\/)?(\/(?!\/).*):(\d+):(\d+)\)?$/gm,
  );
  return [...places]
    .filter(([all]) => !/\bnode:/.test(all))
    .map(([all, file, line, column]) => ({
      file: all.includes("file://") ? decodeURIComponent(file) : file,
      line: Number(line),
      column: Number(column),
    }));
}

/** @type {Map<string, {lines: string[], namesNotFinite: boolean}>} */
const files = new Map();

/** @param {string} path */
function fileAt(path) {
  const read = () => {
    const text = existsSync(path) ? readFileSync(path, "utf8") : "";
    return { lines: text.split("\n"), namesNotFinite: NOT_FINITE.test(text) };
  };
  return files.get(path) ?? files.set(path, read()).get(path) ?? read();
}

/** @param {any} error */
const isAssertion = (error) => /Assertion/.test(error?.name) || "matcherResult" in Object(error);

export class Doubts {
  /**
   * @param {Record<string, Kind>} kinds as declared, of the keys that have no arbitrary of the test's own
   * @param {{file: string, body: string, calls: import("./types.js").Call[]}} test
   */
  constructor(kinds, test) {
    this.kinds = kinds;
    this.test = test;
  }

  /** @type {(values: Values) => [string, any, Kind][]} */
  entries = (values) => Object.entries(this.kinds).map(([key, kind]) => [key, values[key], kind]);

  /**
   * @param {Values} values
   * @param {string} [file] which raised the error. If it names odd values, it is meant to take them.
   */
  ofInput(values, file) {
    const expectsOdd = NOT_FINITE.test(this.test.body) || (file && fileAt(file).namesNotFinite);
    for (const [key, value, kind] of this.entries(values)) {
      if (!spelledNumbers(value, kind).every((text) => NUMERAL.test(text))) {
        return `"${key}" is text that is no plain number`;
      }
      if (!expectsOdd && leaves(value).some(isNotFinite)) {
        return `"${key}" holds NaN, an infinity or an invalid date`;
      }
      if (WHOLE.test(key) && Number.isFinite(value) && !Number.isSafeInteger(value)) {
        return `"${key}" is named like an integer, and is no safe one`;
      }
    }
    return undefined;
  }

  /** @param {any} error Not so in parse(format(x)), where parse has no right to refuse. */
  passedInputOn(error) {
    /** @type {(a: number[], b: number[]) => boolean} */
    const inOrder = (a, b) => (a[0] - b[0] || a[1] - b[1]) <= 0;
    const { file, calls } = this.test;
    const around = framesOf(error)
      .filter((frame) => frame.file === file)
      .map(({ line, column }) =>
        calls.filter(
          ({ from, to }) => inOrder(from, [line, column]) && inOrder([line, column], to),
        ),
      );
    return around.find((found) => found.length)?.at(-1)?.direct ?? false;
  }

  /**
   * @param {Values} values
   * @param {any} error
   */
  ofFailure(values, error) {
    if (!Object.keys(this.kinds).length) return undefined;
    if (isAssertion(error)) return this.ofInput(values);
    const [top] = framesOf(error);
    const inTest = top?.file === this.test.file;
    const reason = this.ofInput(values, inTest ? undefined : top?.file);
    if (reason) return reason;
    for (const [key, value, kind] of this.entries(values)) {
      if (error instanceof RangeError && leaves(value).some(isExtreme)) {
        return `"${key}" is very large or very small`;
      }
      if (error instanceof RangeError && WHOLE.test(key) && value < 0) {
        return `"${key}" is named like a count, and is negative`;
      }
      const named = error instanceof TypeError && [
        key,
        `of ${value === null ? null : typeof value}`,
      ];
      if (
        inTest &&
        kind.is === "either" &&
        named &&
        named.some((word) => error.message.includes(word))
      ) {
        return `the test itself cannot take this type of "${key}"`;
      }
    }
    // An error of the engine's points at the expression that failed, and not at its own making.
    const text = top ? (fileAt(top.file).lines[top.line - 1] ?? "") : "";
    const isOwnClass = !(error instanceof Error) || !(error.constructor.name in globalThis);
    const thrown = isOwnClass || /^(throw |new )*[\w$.]*Error\(/.test(text.slice(top?.column - 1));
    const direct = top ? this.passedInputOn(error) : this.test.calls.every((call) => call.direct);
    return thrown && direct ? "the function refuses it on purpose" : undefined;
  }

  /**
   * A parameter wants text of some form if plain words fail alike, and other texts do not.
   * @param {Values} values
   * @param {any} error
   * @param {string[]} texts
   * @param {(values: Values) => Promise<boolean>} fails
   */
  async byTrial(values, error, texts, fails) {
    if (isAssertion(error) || !this.passedInputOn(error)) return undefined;
    for (const [key, value] of this.entries(values)) {
      const allFail = async (/** @type {string[]} */ others) => {
        for (const text of others) if (!(await fails({ ...values, [key]: text }))) return false;
        return true;
      };
      if (typeof value !== "string" || !(await allFail(PLAIN_TEXTS))) continue;
      if (!(await allFail(["1", "https://example.com/", "2001-02-03", ...texts]))) {
        return `"${key}" has to be text of some form, and plain words fail too`;
      }
    }
    return undefined;
  }
}
