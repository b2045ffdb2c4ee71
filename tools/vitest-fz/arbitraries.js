// The fast-check arbitrary for a type. Each can also shrink values that it did not draw.
import fc from "fast-check";
import { isNothing, isNumberOrText } from "./kinds.js";
import { FORMS, mapValues, typeOf } from "./values.js";

/** @typedef {fc.Arbitrary<any>} Arbitrary */

const NESTED = { depthIdentifier: "fz" }; // so that the deeper arrays are the shorter
const INTEGERS = fc.maxSafeInteger();
const NUMBERS = fc.oneof(fc.integer(), fc.double(), INTEGERS, fc.double({ min: -1e4, max: 1e4 }));
const TEXTS = fc.oneof(
  { arbitrary: fc.string(), weight: 3 },
  { arbitrary: fc.string({ unit: "binary" }), weight: 1 },
);

/**
 * fc.double shrinks towards 5e-324, and people read 1.5 more easily.
 * @extends {fc.Arbitrary<number>}
 */
class Numbers extends fc.Arbitrary {
  /** @type {fc.Arbitrary<number>["generate"]} */
  generate = (random, bias) => new fc.Value(NUMBERS.generate(random, bias).value, undefined);

  /** @type {fc.Arbitrary<number>["canShrinkWithoutContext"]} */
  canShrinkWithoutContext = (value) => typeof value === "number";

  /** @type {fc.Arbitrary<number>["shrink"]} */
  shrink = (number) => {
    const [digits] = number.toExponential().split("e");
    const upTo = (/** @type {number} */ count) => [...Array(count).keys()];
    const candidates = [
      ...upTo(101),
      ...[-1, 0.5, Math.abs(number), Math.trunc(number)],
      ...upTo(13).map((power) => Number(`${digits}e${power - 3}`)),
      ...upTo(16).map((count) => Number(number.toPrecision(count + 1))),
      ...(INTEGERS.canShrinkWithoutContext(number) ? INTEGERS.shrink(number, undefined) : []),
    ].map((one) => (typeof one === "number" ? one : one.value));
    const length = (/** @type {number} */ one) =>
      Number.isFinite(one) ? `${one}`.replace("e", "eeee").length + Number(Object.is(one, -0)) : 99;
    /** @type {(a: number, b: number) => number} */
    const compare = (a, b) => length(a) - length(b) || Math.abs(a) - Math.abs(b);
    const simpler = [...new Set(candidates)].filter((one) => compare(one, number) < 0);
    return fc.Stream.of(...simpler.sort(compare).map((one) => new fc.Value(one, undefined)));
  };
}

/** @type {(type: string, parts: Arbitrary) => Arbitrary} */
function made(type, parts) {
  const { read, write } = /** @type {import("./values.js").Form} */ (FORMS.get(type));
  return parts.map(read, (value) => {
    if (typeOf(value) !== type) throw new TypeError(`not a ${type}`);
    return write(value);
  });
}

/** @type {Record<string, () => Arbitrary>} */
const SINGLE = {
  any: () => fc.jsonValue({ maxDepth: 3 }),
  string: () => TEXTS,
  number: () => new Numbers(),
  bigint: () => fc.bigInt(),
  boolean: fc.boolean,
  Date: () => fc.oneof(fc.date(), fc.date({ min: new Date("1900"), max: new Date("2100") })),
  URL: () => made("URL", fc.webUrl({ withQueryParameters: true, withFragments: true })),
  RegExp: () => fc.constantFrom(/a/, /(?:)/, /\s+/g, /^a.*$/im, /(.)\1/u, /[/\\]/y),
  Buffer: () => made("Buffer", fc.array(fc.nat(255))),
};

/** @type {(kind: import("./kinds.js").Kind) => Arbitrary} */
export function arbitraryOf(kind) {
  const { is, values, of = [], fields, required } = kind;
  if (values) return fc.constantFrom(...values);
  if (is === "either") {
    const spelled = isNumberOrText(kind) ? [new Numbers().map(String)] : [];
    return fc.oneof(...of.map(arbitraryOf), ...spelled);
  }
  if (is === "tuple") return fc.tuple(...of.map(arbitraryOf));
  if (fields) {
    return fc.record(mapValues(fields, arbitraryOf), {
      requiredKeys: required,
      noNullPrototype: true,
    });
  }
  if (is in SINGLE) return SINGLE[is]();
  // The typed arrays: fc.uint8Array and its like.
  if (!of.length) return /** @type {any} */ (fc)[is[0].toLowerCase() + is.slice(1)]();
  const parts = of.some(isNothing)
    ? fc.constant([])
    : fc.array(of.length === 1 ? arbitraryOf(of[0]) : fc.tuple(...of.map(arbitraryOf)), NESTED);
  return is === "Array" ? parts : made(is, parts);
}
