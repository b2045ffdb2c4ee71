// What random values seldom are: next to a constant of the code, a round number or a known input.
import { leaves, partsOf, typeOf, withParts } from "./values.js";

const UNITS = [2, 10, 60, 1000, 1024];
const PERIODS = [1, 1, 1, 1000, 60_000, 3_600_000, 86_400_000];
const PIECES = [
  ..." \t\n\r\0\x1b\x7f\"'\\/.,:;=&#%+-_*$<>()[]{}0aAéßİ\xa0²٣\u0301\u2028\ufeff😀",
  ...["", "\r\n", "..", "$&", "%20", "&amp;", "-1", "007", "1.5", "1e3", "true", "null"],
  ...["__proto__", "constructor"],
];
const CONSTANT = /\/\/.*|\/\*[^]*?\*\/|(["'`])((?:\\.|(?!\1).){1,40})\1|\b(\d[\d_.]*(?:e\d+)?)/g;

export class Variations {
  /** @type {number[]} */
  numbers = [];
  /** @type {string[]} */
  texts = [];

  /**
   * @param {number} seed
   * @param {string} source
   */
  constructor(seed, source) {
    this.state = (seed % 2147483646) + 1;
    for (const [, , text, number] of source.matchAll(CONSTANT)) {
      this.learn(number ? Number(number.replaceAll("_", "")) : text);
    }
  }

  /** @param {any} constants */
  learn(constants) {
    for (const value of leaves(constants)) {
      if (Number.isFinite(value) && !this.numbers.includes(value)) this.numbers.push(value);
      if (typeof value === "string" && !this.texts.includes(value)) this.texts.push(value);
    }
  }

  /** @param {number} limit Park and Miller's generator, since Math.random takes no seed. */
  below(limit) {
    this.state = (this.state * 48271) % 2147483647;
    return this.state % limit;
  }

  /** @type {<T>(items: T[]) => T} */
  pick = (items) => items[this.below(items.length)];

  /** @param {number} old At or beside a limit: just below one, rounding carries. */
  number(old) {
    const { pick } = this;
    const constant = pick(this.numbers.length ? this.numbers : UNITS);
    const limit = pick([
      constant,
      constant * pick([...UNITS, ...this.numbers]),
      pick(UNITS) ** pick([-this.below(5), 1 + this.below(4), 1 + this.below(11)]),
      2 ** pick([7, 8, 15, 16, 31, 32, 53]),
      this.below(2001) / pick([1, 2, 10, 100, 1000]),
      this.below(13) * pick(PERIODS),
      Number.isFinite(old) ? old : 0,
    ]);
    const tiny = pick([1, 4, 5]) / 10 ** (1 + this.below(16));
    const step = pick([0, 0, 1, -1, -tiny, tiny, -tiny * limit, -tiny * limit]);
    return (limit + step) * pick([1, 1, 1, 1, -1]);
  }

  /** @param {string} old */
  text(old) {
    const { pick } = this;
    const any = () => pick(pick([this.texts.length ? this.texts : PIECES, PIECES]));
    const [base, piece] = [pick([old, any()]), any()];
    const characters = [...base];
    const cut = this.below(characters.length + 1);
    const [start, end] = [characters.slice(0, cut).join(""), characters.slice(cut)];
    const length = Math.min(Math.abs(pick([...UNITS, ...this.numbers]) + pick([-1, 0, 1])), 1100);
    return pick([
      piece,
      piece + base,
      base + piece,
      piece + base + any(),
      start + pick([piece, base]) + end.join(""),
      start + pick(["", end.slice(1).join("")]),
      pick([base.toUpperCase(), start.toUpperCase() + end.join("")]),
      (characters[0] ?? "").repeat(length),
    ]);
  }

  /** @param {Date} old The turn of a day, a month or a year. */
  date(old) {
    const { pick } = this;
    const year = pick([old.getUTCFullYear(), 1900, 1970, 2000, 2038, 2020 + this.below(9)]);
    const start = Date.UTC(year, pick([0, 2, this.below(12)]), pick([1, 1, 1 + this.below(31)]));
    return new Date(start + pick([0, -1, -86_400_000, 43_200_000]));
  }

  /**
   * Changes one part. The result may not fit the type.
   * @param {any} old
   * @returns {any}
   */
  of(old) {
    const [type, parts] = [typeOf(old), partsOf(old)];
    if (type === "boolean") return !old;
    if (type === "number") return this.number(old);
    if (type === "bigint")
      return BigInt(Math.trunc(this.number(0))) + this.pick([0n, 1n, -1n, old]);
    if (type === "string") return this.text(old);
    if (type === "Date") return this.date(old);
    if (!parts?.length) return old;
    const at = this.below(parts.length);
    const part = parts[at];
    const isPair = type === "Object" || type === "Map";
    parts[at] = isPair
      ? this.pick([
          [this.of(part[0]), part[1]],
          [part[0], this.of(part[1])],
        ])
      : this.of(part);
    if (!isPair && !this.below(3)) parts.splice(this.below(parts.length + 1), 0, part);
    return withParts(old, parts);
  }
}
