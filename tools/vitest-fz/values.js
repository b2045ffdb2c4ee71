// The values of an input: as JSON that keeps their types, and as JavaScript source.

const ARRAYS = [
  ...[Buffer, Uint8Array, Uint8ClampedArray, Uint16Array, Uint32Array, Int8Array, Int16Array],
  ...[Int32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array],
];

/** @typedef {{write: (value: any) => any, read: (json: any) => any}} Form */

/** The types that JSON lacks, each saved as {"$Name": ...}. */
export const FORMS = new Map(
  /** @type {[string, Form][]} */ ([
    ["undefined", { write: () => true, read: () => undefined }],
    ["Date", { write: (date) => date.toJSON(), read: (text) => new Date(text ?? NaN) }],
    ["URL", { write: String, read: (text) => new URL(text) }],
    ["RegExp", { write: (it) => [it.source, it.flags], read: (it) => RegExp(it[0], it[1]) }],
    ["Set", { write: Array.from, read: (items) => new Set(items) }],
    ["Map", { write: Array.from, read: (pairs) => new Map(pairs) }],
    ["Object", { write: Object.entries, read: Object.fromEntries }],
  ]),
);
for (const type of ARRAYS) {
  FORMS.set(type.name, {
    write: Array.from,
    read: (items) => /** @type {any} */ (type).from(items),
  });
}

/**
 * As in "number", "null", "Array" or "Date".
 * @param {any} value
 * @returns {string}
 */
export function typeOf(value) {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  return Object.getPrototypeOf(value)?.constructor.name ?? "Object";
}

/** @type {(object: object, change: (value: any, key: string) => any) => Record<string, any>} */
export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** @type {(text: string) => string} */
const quoted = (text) =>
  JSON.stringify(text).replace(
    /[^ -~]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/**
 * JSON in ASCII, but for NaN, Infinity and BigInts. The last function spells the other types.
 * @param {any} value
 * @param {(type: string, value: any, inner: string) => string} other
 * @returns {string}
 */
function spell(value, other) {
  const type = typeOf(value);
  if (type === "string") return quoted(value);
  if (type === "bigint") return `${value}n`;
  if (["number", "boolean", "null"].includes(type)) return Object.is(value, -0) ? "-0" : `${value}`;
  if (type === "Array") return `[${Array.from(value, (item) => spell(item, other))}]`;
  if (type === "Object" && !Object.keys(value).some((key) => /^\$|^__proto__$/.test(key))) {
    return `{${Object.entries(value).map(([key, item]) => `${quoted(key)}:${spell(item, other)}`)}}`;
  }
  const form = FORMS.get(type);
  if (!form) throw new Error(`a case cannot hold a ${type}`);
  return other(type, value, spell(form.write(value), other));
}

/** @param {any} value */
export function encode(value) {
  let typed = false;
  const json = spell(value, (type, _, inner) => ((typed = true), `{"$${type}":${inner}}`));
  return { json, typed };
}

/** @type {(json: any) => any} */
export function decode(json) {
  if (Array.isArray(json)) return json.map(decode);
  if (typeOf(json) !== "Object") return json;
  const tag = Object.keys(json).find((key) => key.startsWith("$"));
  if (!tag) return mapValues(json, decode);
  const form = FORMS.get(tag.slice(1));
  if (!form) throw new Error(`there is no type ${tag}`);
  return form.read(decode(json[tag]));
}

/** @type {(value: any) => string} */
export const sourceOf = (value) =>
  spell(value, (type, it, inner) => {
    if (type === "undefined") return type;
    if (type === "Date") return `new Date(${it.toJSON() ? inner : NaN})`;
    if (type === "RegExp") return `new RegExp(...${inner})`;
    if (type === "Object") return `Object.fromEntries(${inner})`;
    return type === "Buffer" ? `Buffer.from(${inner})` : `new ${type}(${inner})`;
  });

/**
 * What a container holds, with each key and its value as a pair; null for a single value.
 * @param {any} value
 * @returns {any[] | null}
 */
export function partsOf(value) {
  if (typeOf(value) === "Object") return Object.entries(value);
  return typeof value === "object" && value?.[Symbol.iterator] ? [...value] : null;
}

/** @type {(value: any, parts: any[]) => any} */
export const withParts = (value, parts) => FORMS.get(typeOf(value))?.read(parts) ?? parts;

/** @type {(value: any) => any[]} */
export const leaves = (value) => partsOf(value)?.flatMap(leaves) ?? [value];

/** @type {(value: any) => any} a copy that a test may change */
export function copyOf(value) {
  const [parts, form] = [partsOf(value), FORMS.get(typeOf(value))];
  return parts ? withParts(value, parts.map(copyOf)) : form ? form.read(form.write(value)) : value;
}
