// Types in one form, whether TypeScript or a value gave them, and which values fit them.
import { FORMS, mapValues, typeOf } from "./values.js";

/**
 * @typedef {object} Kind
 * @property {string} is what typeOf gives, or "any", "choice", "either", "tuple" or "record"
 * @property {any[]} [values] of a choice
 * @property {Kind[]} [of] the alternatives; a tuple's items; an item's type; a key's and a value's
 * @property {Record<string, Kind>} [fields] of a record
 * @property {string[]} [required] of a record
 */

/** @type {Kind} */
export const ANY = { is: "any" };
/** @type {Record<string, any[]>} */
const PLAIN = {
  string: ["abc"],
  number: [1, 1.5],
  bigint: [1n],
  boolean: [true],
  Date: [new Date("2001-02-03T04:05:06Z")],
  URL: [new URL("https://example.com/abc")],
  RegExp: [/abc/],
};

/** @param {Kind} kind */
export const alternatives = (kind) => (kind.is === "either" ? (kind.of ?? []) : [kind]);

/** @param {Kind} kind */
export const isNothing = (kind) => !alternatives(kind).length;

/** @type {(kinds: Kind[]) => Kind} */
export function either(kinds) {
  const key = (/** @type {Kind} */ kind) =>
    JSON.stringify(kind, (_, value) =>
      typeof value === "bigint" ? `${value}n` : (value ?? `${value}`),
    );
  const of = [...new Map(kinds.flatMap(alternatives).map((kind) => [key(kind), kind])).values()];
  return of.length === 1 ? of[0] : { is: "either", of };
}

/** @param {Kind} kind as in `number | string`, where the text is meant to spell a number */
export function isNumberOrText(kind) {
  const types = alternatives(kind).map((one) => one.is);
  return types.includes("string") && (types.includes("number") || types.includes("bigint"));
}

/** @type {(value: any) => Kind} the type that one value suggests */
export function kindLike(value) {
  const is = typeOf(value);
  const like = (/** @type {Iterable<any>} */ items) => either(Array.from(items, kindLike));
  if (value === null || value === undefined) return { is: "choice", values: [value] };
  if (is === "Array" || is === "Set") return { is, of: [like(value)] };
  if (is === "Map") return { is, of: [like(value.keys()), like(value.values())] };
  if (is !== "Object") return { is };
  return { is: "record", fields: mapValues(value, kindLike), required: Object.keys(value) };
}

/**
 * Each part of a container with the type that it should have; null if the container is wrong.
 * @param {any} value
 * @param {Kind} kind
 * @returns {[any, Kind][] | null}
 */
export function pairsOf(value, { is, of = [], fields = {}, required = [] }) {
  if (typeOf(value) !== ({ tuple: "Array", record: "Object" }[is] ?? is)) return null;
  if (is === "tuple") return value.length === of.length ? of.map((k, at) => [value[at], k]) : null;
  if (is === "record") {
    const keys = Object.keys(value);
    const whole = required.every((key) => keys.includes(key));
    if (!whole || !keys.every((key) => Object.hasOwn(fields, key))) return null;
    return keys.map((key) => [value[key], fields[key]]);
  }
  const items = is === "Object" ? Object.entries(value) : of.length ? [...value] : [];
  return (of.length === 2 ? items.flat() : items).map((item, at) => [item, of[at % of.length]]);
}

/** @type {(value: any, kind: Kind) => boolean} */
export function fits(value, kind) {
  if (kind.is === "any") return true;
  if (kind.values) return kind.values.includes(value);
  if (kind.is === "either") return alternatives(kind).some((one) => fits(value, one));
  return pairsOf(value, kind)?.every((pair) => fits(...pair)) ?? false;
}

/**
 * A model writes JSON: a string for a Date, an array for a Set. What cannot fit stays.
 * @param {any} value
 * @param {Kind} kind
 * @returns {any}
 */
export function converted(value, kind) {
  if (fits(value, kind)) return value;
  const { is, of = [], fields = {} } = kind;
  const [tag] = typeOf(value) === "Object" ? Object.keys(value) : [];
  const plain = tag === `$${is}` ? value[tag] : value; // it has copied the form of a saved case
  const attempt = () => {
    if (is === "either") return of.map((k) => converted(value, k)).find((one) => fits(one, kind));
    if (is === "bigint") return BigInt(plain);
    if (is === "tuple") return of.map((item, at) => converted(plain[at], item));
    if (is === "record")
      return mapValues(plain, (item, key) => converted(item, fields[key] ?? ANY));
    if (is === "RegExp" && typeof plain === "string") return RegExp(plain);
    const form = FORMS.get(is) ?? { read: (/** @type {any} */ items) => items };
    if (of.length === 1) return form.read(plain.map((/** @type {any} */ v) => converted(v, of[0])));
    if (!of.length)
      return form.read(/Array$/.test(is) && typeof plain === "string" ? Buffer.from(plain) : plain);
    const pairs = Array.isArray(plain) ? plain : Object.entries(plain);
    return form.read(pairs.map((pair) => of.map((part, at) => converted(pair[at], part))));
  };
  try {
    const made = attempt();
    return made !== undefined && fits(made, kind) ? made : value;
  } catch {
    return value;
  }
}

/** @type {(kind: Kind) => any[]} a plain value for each alternative */
export function examplesOf({ is, values, of = [], fields }) {
  const first = (/** @type {Kind} */ kind) => examplesOf(kind)[0] ?? null;
  const read = FORMS.get(is)?.read ?? ((items) => items);
  if (values) return values;
  if (is === "either") return of.flatMap(examplesOf);
  if (is === "tuple") return [of.map(first)];
  if (fields) return [mapValues(fields, first)];
  if (is === "any" || is in PLAIN) return PLAIN[is] ?? [];
  if (!of.length) return [read(/^Big/.test(is) ? [1n, 2n] : [1, 2])];
  const items = examplesOf(of[of.length - 1]);
  const made = items.map((item) => (of.length === 2 ? [[first(of[0]), item]] : [item, item]));
  return (made.length ? made : [[]]).map((parts) => read(parts));
}
