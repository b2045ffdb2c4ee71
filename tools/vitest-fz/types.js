// What TypeScript knows about a test's input, from annotations, JSDoc and packages' declarations.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import ts from "typescript";
import { ANY, either, isNothing } from "./kinds.js";
import { FORMS } from "./values.js";

/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {{from: number[], to: number[], own: boolean, direct: boolean}} Call each place is a line and column */

const ROOM = 20_000; // a type shares it among its parts, which ends the types that hold themselves
const NOTHING = either([]);
// What these return is still the input, and no more valid than it was.
const REPACKING = /^((Buffer|\w*Array)(\.from)?|Date|Set|Map|structuredClone)$/;
const NUMERALS = { is: "choice", values: ["0", "1", "2", "10", "-1", "4294967296"] };
const { TypeFlags: FLAG } = ts;

/**
 * @param {string} file
 * @param {(name: string) => Promise<string | undefined>} resolve Vite's, which knows its aliases
 */
export async function programOf(file, resolve) {
  const config = ts.findConfigFile(dirname(file), ts.sys.fileExists);
  const reader = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const options = {
    ...(config && ts.getParsedCommandLineOfConfigFile(config, {}, reader)?.options),
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    target: ts.ScriptTarget.ES2022,
    lib: ["lib.es2022.d.ts"],
    types: [],
    allowJs: true,
    maxNodeModuleJsDepth: 1,
    strictNullChecks: true,
  };
  const aliases = new Map();
  for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles) {
    aliases.set(fileName, await resolve(fileName));
  }
  const host = ts.createCompilerHost(options);
  host.resolveModuleNameLiterals = (names, from) =>
    names.map(({ text }) => {
      const find = (/** @type {string} */ name) => ts.resolveModuleName(name, from, options, host);
      // Their declarations are long, and say nothing about the input.
      if (/^(vitest|fast-check)(\/|$)/.test(text)) return { resolvedModule: undefined };
      const path = aliases.get(text);
      const found = find(text).resolvedModule ?? (path && find(path).resolvedModule);
      // With that flag, TypeScript insists on finding ".ts" in the name as it was written.
      return { resolvedModule: found ? { ...found, resolvedUsingTsExtension: false } : undefined };
    });
  return ts.createProgram([file], options, host);
}

/**
 * NOTHING if a case can hold no such value.
 * @param {ts.TypeChecker} checker
 * @param {ts.Type} type
 * @returns {Kind}
 */
function kindOf(checker, type, room = ROOM) {
  const inner = (/** @type {ts.Type} */ part, shares = 3) => kindOf(checker, part, room / shares);
  const has = (/** @type {number} */ flags) => type.flags & flags;
  // A name that is not declared, as Buffer is not here, remains as the alias of `any`.
  const name = (type.getSymbol() ?? type.aliasSymbol)?.name.replace(/^Readonly/, "") ?? "";

  if (type.isStringLiteral() || type.isNumberLiteral())
    return { is: "choice", values: [type.value] };
  if (has(FLAG.Boolean)) return { is: "boolean" };
  if (has(FLAG.BooleanLiteral))
    return { is: "choice", values: [checker.typeToString(type) === "true"] };
  if (has(FLAG.Null | FLAG.Undefined))
    return { is: "choice", values: [has(FLAG.Null) ? null : undefined] };
  if (type.isUnion()) return either(type.types.map((one) => inner(one, type.types.length)));
  if (has(FLAG.String | FLAG.Number | FLAG.BigInt)) return { is: checker.typeToString(type) };
  if (FORMS.has(name) && !["Set", "Map", "Object"].includes(name)) return { is: name };
  if (has(FLAG.Any | FLAG.Unknown)) return ANY;
  if (has(FLAG.TypeParameter))
    return kindOf(checker, type.getConstraint() ?? checker.getNumberType(), room);
  const branded = type.isIntersection() && type.types.find((one) => !(one.flags & FLAG.Object));
  if (branded) return kindOf(checker, branded, room);
  if (room < 1 || !has(FLAG.Object | FLAG.Intersection | FLAG.NonPrimitive)) return NOTHING;

  const parts = () =>
    checker.getTypeArguments(/** @type {ts.TypeReference} */ (type)).map((part) => inner(part));
  if (checker.isTupleType(type)) {
    const { elementFlags } = /** @type {ts.TupleTypeReference} */ (type).target;
    const rest = elementFlags.findIndex((flag) => flag & ts.ElementFlags.Variable);
    const items = parts();
    if (items.some(isNothing)) return NOTHING;
    const row = (/** @type {number} */ count) => ({
      is: "tuple",
      of: items.flatMap((item, at) => (at === rest ? Array(count).fill(item) : [item])),
    });
    return either((rest < 0 ? [1] : [1, 0, 2, 3, 4, 5]).map(row));
  }
  if (["Array", "ArrayLike", "Iterable"].includes(name))
    return { is: "Array", of: parts().slice(0, 1) };
  if (name === "Set" || name === "Map") return { is: name, of: parts() };
  if (type.getCallSignatures().length || type.isClass()) return NOTHING;

  const members = type.getProperties().map((member) => ({
    name: member.name,
    required: !(member.flags & ts.SymbolFlags.Optional),
    kind: inner(checker.getTypeOfSymbol(member), type.getProperties().length + 1),
  }));
  const [byText, byNumber] = [type.getStringIndexType(), type.getNumberIndexType()];
  if (!members.length && byNumber && !byText)
    return { is: "Object", of: [NUMERALS, inner(byNumber)] };
  if (!members.length)
    return { is: "Object", of: [{ is: "string" }, byText ? inner(byText) : ANY] };
  if (members.some((member) => member.required && isNothing(member.kind))) return NOTHING;
  return {
    is: "record",
    fields: Object.fromEntries(
      members.filter((m) => !isNothing(m.kind)).map((m) => [m.name, m.kind]),
    ),
    required: members.filter((member) => member.required).map((member) => member.name),
  };
}

/** @type {(node: ts.Node) => ts.Node[]} it and all below it, outermost first */
function nodesOf(node) {
  const nodes = [node];
  for (const one of nodes) one.forEachChild((child) => void nodes.push(child));
  return nodes;
}

/** @type {(file: ts.SourceFile, at: number) => number[]} the line and column */
function placeOf(file, at) {
  const { line, character } = file.getLineAndCharacterOfPosition(at);
  return [line + 1, character + 1];
}

/**
 * @param {ts.SourceFile} file
 * @param {number} line
 */
const fuzzTestAt = (file, line) =>
  nodesOf(file)
    .filter(ts.isCallExpression)
    .filter((call) => /\bfuzzTest$/.test(call.expression.getText()) && call.arguments.length > 1)
    .find((call) => placeOf(file, call.expression.end)[0] === line);

/** Follows the input through the function of one test. */
class Reader {
  /**
   * @param {ts.TypeChecker} checker
   * @param {ts.ParameterDeclaration} input
   */
  constructor(checker, input) {
    this.checker = checker;
    this.input = input;
  }

  /** @param {ts.Node} node */
  declarationOf(node) {
    if (!ts.isIdentifier(node)) return undefined;
    const symbol = ts.isShorthandPropertyAssignment(node.parent)
      ? this.checker.getShorthandAssignmentValueSymbol(node.parent)
      : this.checker.getSymbolAtLocation(node);
    const declaration = symbol?.valueDeclaration;
    const isOwn = ts.findAncestor(declaration, (above) => above === this.input.parent);
    return isOwn && ts.getNameOfDeclaration(declaration) !== node ? declaration : undefined;
  }

  /** @type {(node: ts.Node | undefined) => ts.Node | undefined} what a variable was set to */
  sourceOf(node) {
    const declaration = node && ts.findAncestor(this.declarationOf(node), ts.isVariableDeclaration);
    return declaration?.initializer && declaration.end <= (node?.pos ?? 0)
      ? declaration.initializer
      : undefined;
  }

  /** @type {(node: ts.Node | undefined) => boolean} */
  isInput = (node) =>
    Boolean(node) && this.declarationOf(/** @type {ts.Node} */ (node)) === this.input;

  /** @type {(node: ts.Node) => string | undefined} */
  keyOf(node) {
    if (ts.isPropertyAccessExpression(node) && this.isInput(node.expression)) return node.name.text;
    if (ts.isElementAccessExpression(node) && this.isInput(node.expression)) {
      return ts.isStringLiteralLike(node.argumentExpression)
        ? node.argumentExpression.text
        : undefined;
    }
    const declaration = this.declarationOf(node);
    if (declaration && ts.isBindingElement(declaration)) {
      const owner = declaration.parent.parent;
      const isKey = owner === this.input || this.isInput(owner.initializer);
      return isKey ? (declaration.propertyName ?? declaration.name).getText() : undefined;
    }
    const source = this.sourceOf(node);
    return source && this.keyOf(source);
  }

  /** @type {(node: ts.Node) => boolean} */
  usesInput = (node) =>
    nodesOf(node).some((part) => {
      const source = this.sourceOf(part);
      return this.keyOf(part) || this.isInput(part) || (source && this.usesInput(source));
    });

  /** @type {(node: ts.Node) => boolean} whether the test computed this from the input */
  isMadeByTest = (node) =>
    nodesOf(node).some((part) => {
      const computes = [ts.isCallLikeExpression, ts.isTemplateExpression, ts.isBinaryExpression];
      const source = this.sourceOf(part);
      if (ts.isCallOrNewExpression(part) && REPACKING.test(part.expression.getText())) return false;
      return source
        ? this.isMadeByTest(source)
        : computes.some((is) => is(part)) && this.usesInput(part);
    });
}

/** @param {ts.Node} node Whether it is in a block that says which errors it expects. */
const isGuarded = (node) =>
  Boolean(
    ts.findAncestor(
      node,
      (above) =>
        above.parent &&
        ts.isTryStatement(above.parent) &&
        above === above.parent.tryBlock &&
        Boolean(above.parent.catchClause),
    ),
  );

/**
 * A direct call passes the input on as it is, unlike the outer call of parse(format(x)). In the
 * file's other functions, which may be the test's helpers, each parameter counts as input.
 * @param {ts.SourceFile} file
 * @param {Reader} own the test's
 * @returns {Call[]}
 */
function callsOf(file, own) {
  return nodesOf(file)
    .filter(ts.isCallOrNewExpression)
    .flatMap((call) => {
      const readers = ts.findAncestor(call, (above) => above === own.input.parent)
        ? [own]
        : ts
            .findAncestor(call, ts.isFunctionLike)
            ?.parameters.map((one) => new Reader(own.checker, one));
      if (!readers?.length) return [];
      return {
        from: placeOf(file, (ts.isAwaitExpression(call.parent) ? call.parent : call).getStart()),
        to: placeOf(file, call.end),
        own: readers[0] === own,
        direct:
          readers.some((reader) => reader.usesInput(call)) &&
          !readers.some((reader) => call.arguments?.some(reader.isMadeByTest)) &&
          !isGuarded(call),
      };
    });
}

/**
 * The types of the input's keys; the keys for which the test asks what no case can hold; its calls.
 * @param {ts.Program} program
 * @param {number} line of the test
 * @returns {{kinds: Record<string, Kind>, unmade: string[], calls: Call[]}}
 */
export function analyse(program, line) {
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(program.getRootFileNames()[0]);
  const call = file && fuzzTestAt(file, line);
  const given = call?.arguments.at(-1);
  const body = given && checker.getTypeAtLocation(given).getCallSignatures()[0]?.declaration;
  const input = body?.parameters[0];
  if (!file || !call || !body || !input || !ts.isParameter(input))
    return { kinds: {}, unmade: [], calls: [] };

  const reader = new Reader(checker, input);
  const nodes = nodesOf(body).filter(ts.isExpression);
  /** @type {Record<string, Kind>} */
  const kinds = {};
  /** @type {(key: string | undefined, kind: Kind) => void} what is said first of a key holds */
  const add = (key, kind) =>
    void (key && kind !== ANY && !isNothing(kind) && (kinds[key] ??= kind));
  /** @type {(type: ts.Type) => void} */
  const addMembers = (type) =>
    type
      .getProperties()
      .forEach((one) => add(one.name, kindOf(checker, checker.getTypeOfSymbol(one))));
  /** @type {(node: ts.Node) => number} JavaScript's own functions take much, and so say little */
  const isBuiltIn = (node) => {
    const user = ts.findAncestor(node.parent, ts.isCallLikeExpression);
    const home = user && checker.getResolvedSignature(user)?.declaration?.getSourceFile();
    return Number(Boolean(home && program.isSourceFileDefaultLibrary(home)));
  };

  const declared = checker.getTypeAtLocation(call.typeArguments?.[0] ?? input);
  const unmade = declared
    .getProperties()
    .filter((one) => isNothing(kindOf(checker, checker.getTypeOfSymbol(one))))
    .map((one) => one.name);
  // From the test itself, `any` and `unknown` mean any value, and not a type to guess.
  for (const { name, valueDeclaration: member } of declared.getProperties()) {
    const written = member && ts.isPropertySignature(member) && member.type?.getText();
    if (written === "any" || written === "unknown") kinds[name] = { is: "any" };
  }
  addMembers(declared);
  const uses = nodes.filter((node) => reader.keyOf(node) || reader.isInput(node));
  for (const node of uses.sort((a, b) => isBuiltIn(a) - isBuiltIn(b))) {
    const type = checker.getContextualType(node);
    if (type && reader.isInput(node)) addMembers(type);
    else if (type) add(reader.keyOf(node), kindOf(checker, type));
  }

  return { kinds, unmade, calls: callsOf(file, reader) };
}
