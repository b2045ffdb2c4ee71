// Signs that a failure is the fault of an input which the code was never meant for.
import { existsSync, readFileSync } from "node:fs";
import { framesOf, isAssertion } from "./errors.js";
import { alternatives, fits, isNumberOrText, pairsOf } from "./kinds.js";
import { leaves, mapValues, partsOf, withParts } from "./values.js";

/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {Record<string, any>} Values */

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

/** @type {(value: any, kind: Kind) => [any, Kind][]} it and all that it holds, with their types */
function typedParts(value, kind) {
  const own = alternatives(kind).find((one) => fits(value, one));
  const inner = (own && pairsOf(value, own))?.flatMap((pair) => typedParts(...pair)) ?? [];
  return [[value, kind], ...inner];
}

/** @type {(value: any, kind: Kind) => string[]} the texts that stand for a number, and spell none */
const oddTexts = (value, kind) =>
  typedParts(value, kind)
    .filter(([part, its]) => typeof part === "string" && isNumberOrText(its) && !NUMERAL.test(part))
    .map(([part]) => part);

/** @param {Kind} kind So is `number | string`. Beside other types, text may be meant as text. */
const isOnlyNumber = (kind) =>
  alternatives(kind).every((one) => ["string", "number", "bigint", "choice"].includes(one.is));

/** @type {(value: any, texts: string[]) => any} with a plain word for each of these texts */
function reworded(value, texts) {
  const parts = partsOf(value)?.map((part) => reworded(part, texts));
  return parts ? withParts(value, parts) : texts.includes(value) ? PLAIN_TEXTS[0] : value;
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

export class Doubts {
  /**
   * @param {Record<string, Kind>} kinds as declared, of the keys that have no arbitrary of the test's own
   * @param {{file: string, body: string, calls: import("./types.js").Call[]}} test
   * @param {(values: Values) => Promise<boolean>} passes
   */
  constructor(kinds, test, passes) {
    this.passes = passes;
    this.kinds = kinds;
    this.test = test;
  }

  /** @type {(values: Values) => [string, any, Kind][]} */
  entries = (values) => Object.entries(this.kinds).map(([key, kind]) => [key, values[key], kind]);

  /**
   * @param {Values} values
   * @param {string} [file] which raised the error. If it names odd values, it is meant to take them.
   */
  async ofInput(values, file) {
    const expectsOdd = NOT_FINITE.test(this.test.body) || (file && fileAt(file).namesNotFinite);
    for (const [key, value, kind] of this.entries(values)) {
      const odd = oddTexts(value, kind);
      const takesWords = () => this.passes({ ...values, [key]: reworded(value, odd) });
      if (odd.length && (isOnlyNumber(kind) || !(await takesWords()))) {
        return `"${key}" is text that is no plain number`;
      }
      if (!expectsOdd && leaves(value).some(isNotFinite)) {
        return `"${key}" holds NaN, an infinity or an invalid date`;
      }
      if (leaves(value).some((one) => Object.is(one, -0)) && !/-0\b/.test(this.test.body)) {
        return `"${key}" holds -0`;
      }
      const isWhole = WHOLE.test(key) && (key !== "n" || Number.isInteger(value)); // n is any number
      if (isWhole && Number.isFinite(value) && !Number.isSafeInteger(value)) {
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
    const innermost = around.flatMap((found) => found.slice(-1));
    return innermost.length > 0 && innermost.every((call) => call.direct);
  }

  /** @param {Values} values The test wants integers if no plain fraction will do in their place. */
  async ofFractions(values) {
    const keys = Object.keys(this.kinds).filter(
      (key) => typeof values[key] === "number" && values[key] % 1,
    );
    const passesWith = (/** @type {number} */ rest) =>
      this.passes(mapValues(values, (v, key) => (keys.includes(key) ? Math.floor(v) + rest : v)));
    if (!keys.length) return undefined;
    for (const rest of [0.25, 0.5, 0.75]) if (await passesWith(rest)) return undefined;
    const takesWhole = (await passesWith(0)) || (await passesWith(1));
    return takesWhole ? `"${keys[0]}" has to be an integer, since any fraction fails` : undefined;
  }

  /**
   * @param {Values} values
   * @param {any} error
   */
  async ofFailure(values, error) {
    if (!Object.keys(this.kinds).length) return undefined;
    if (isAssertion(error)) return (await this.ofInput(values)) ?? this.ofFractions(values);
    const [top] = framesOf(error);
    return (
      (await this.ofInput(values, top?.file === this.test.file ? undefined : top?.file)) ??
      this.ofError(values, error, top) ??
      this.ofFractions(values)
    );
  }

  /**
   * @param {Values} values
   * @param {any} error which is no assertion's
   * @param {import("./errors.js").Frame} top its innermost frame
   */
  ofError(values, error, top) {
    const inTest = top?.file === this.test.file;
    for (const [key, value, kind] of this.entries(values)) {
      if (error instanceof RangeError && leaves(value).some(isExtreme)) {
        return `"${key}" is very large or very small`;
      }
      if (error instanceof RangeError && WHOLE.test(key) && value < 0) {
        return `"${key}" is named like a count, and is negative`;
      }
      const parts = error instanceof TypeError ? typedParts(value, kind).slice(1) : [];
      if (parts.some(([, its]) => its.is === "any")) {
        return `the type of "${key}" does not say what it holds`;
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
    const own = this.test.calls.filter((call) => call.own);
    const direct = top ? this.passedInputOn(error) : own.every((call) => call.direct);
    return thrown && direct && !inTest ? "the function refuses it on purpose" : undefined;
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
