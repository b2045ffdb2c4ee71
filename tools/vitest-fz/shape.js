// The keys that a test takes from its input, and the types that the source gives them.

/** @typedef {Map<string, unknown[]>} Shape plain values for each key; none if its type is unknown */

/** @type {Record<string, unknown[]>} */
const PLAIN = { string: ["abc"], number: [1, 1.5], boolean: [true], null: [null] };

/** @param {string} word */
const escaped = (word) => word.replace(/[^\w]/g, "\\$&");

/** @param {string} list parameters or arguments, without the outer brackets */
const split = (list) =>
  list
    .replace(/[<({[][^]*?[>)}\]]/g, "")
    .split(",")
    .map((one) => one.trim());

/** @param {unknown} value */
const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** @param {string} body the test's function */
function keysOf(body) {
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
 * @param {string} type as in JSDoc or TypeScript
 * @returns {unknown[]}
 */
function examplesOf(type) {
  return type.split("|").flatMap((/** @type {string} */ choice) => {
    const [, item, generic] =
      /^(?:readonly )?(.+)\[\]$|^(?:Readonly)?Array<(.+)>$/.exec(choice.trim()) ?? [];
    if (item ?? generic) return examplesOf(item ?? generic).map((value) => [value, value]);
    const literal = /^["'](.*)["']$/.exec(choice.trim());
    return literal ? [literal[1]] : Object.hasOwn(PLAIN, choice.trim()) ? PLAIN[choice.trim()] : [];
  });
}

/**
 * The type that the text first gives this name.
 * @param {string} name
 * @param {string} text
 */
function declared(name, text) {
  const word = escaped(name);
  const forms = `@(?:param|property) \\{([^}]*)\\} \\[?${word}\\b|(?<![\\w$.])${word}\\??: ([^,;=)}\\n]+)`;
  const types = [...text.matchAll(RegExp(forms, "g"))].map((match) => match[1] ?? match[2]);
  // Where it starts with a quote, `name: "text"` is more likely a value than a type.
  return types
    .filter((type) => !/^["'][^|]*$/.test(type))
    .map(examplesOf)
    .find((values) => values.length);
}

/**
 * The type of a parameter that the test passes this key to.
 * @param {string} key
 * @param {string} source the test, and then the declarations that it uses
 */
function passedAs(key, source) {
  const [test, ...declarations] = source.split(/\n\n(?=\S)/);
  for (const [, callee, list] of test.matchAll(/([\w$]+)\((?=([^()]*)\))/g)) {
    const position = split(list).findIndex((argument) => argument.split(".").at(-1) === key);
    const header = RegExp(`(?:function |const )${escaped(callee)}\\b[^(]*\\(([^)]*)\\)`);
    const declaration = declarations.find((text) => header.test(text)) ?? "";
    const parameter = /^[\w$]+/.exec(split(header.exec(declaration)?.[1] ?? "")[position] ?? "");
    const values = parameter && declared(parameter[0], declaration);
    if (values) return values;
  }
  return undefined;
}

/**
 * @param {{body: string, params?: string[]}} test
 * @param {string} source
 * @returns {Shape}
 */
export function shapeOf({ body, params }, source) {
  const keys = params ?? keysOf(body);
  return new Map(keys.map((key) => [key, passedAs(key, source) ?? declared(key, source) ?? []]));
}

/**
 * Plain inputs as JSON, which leave out the keys whose type is unknown.
 * @param {Shape} shape
 */
export function examples(shape) {
  const plain = Object.fromEntries([...shape].map(([key, values]) => [key, values[0]]));
  const others = [...shape].flatMap(([key, values]) =>
    values.slice(1).map((value) => ({ ...plain, [key]: value })),
  );
  return [plain, ...others].map((example) => JSON.stringify(example));
}

/**
 * Why a TypeError is the fault of the input's keys or types, if it is.
 * @param {Record<string, unknown>} input
 * @param {Shape} shape
 * @param {Record<string, unknown>[]} saved
 */
export function badInput(input, shape, saved) {
  /** @type {(value: unknown, model: unknown) => boolean} */
  const isLike = (value, model) =>
    kindOf(value) === kindOf(model) &&
    (!Array.isArray(value) ||
      !Array.isArray(model) ||
      !model.length ||
      value.every((item) => model.some((other) => isLike(item, other))));

  for (const [key, values] of shape) {
    const models = values.length ? values : saved.map((other) => other[key]);
    if (models.some((model) => isLike(input[key], model))) continue;
    return key in input
      ? `no annotation or saved case says that "${key}" may be this ${kindOf(input[key])}`
      : `"${key}" is missing`;
  }
  return undefined;
}
