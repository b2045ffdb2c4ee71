// A test's source, with that of the project's declarations that it uses.
import { readFileSync } from "node:fs";
import { relative } from "node:path";

/** @typedef {{file: string | null, importedModules: Set<Module>}} Module a node of Vite's graph */

const REFUSALS = ["EROFS", "EPERM", "EACCES", "EAI_AGAIN", "ERR_WORKER_UNSUPPORTED_OPERATION"];
const MOST_CHARACTERS = 60_000;
// Formatted code starts each top-level statement, and nothing else but closers, in column one.
const STATEMENT = /^(?:\/[/*].*\n(?:[ \t]+\*.*\n)*)*[\w$@].*\n(?:(?![\w$@/]).*\n)*/gm;
const DECLARED =
  /^(?:export |default |async )*(?:function\*?|class|const|let|var|type|interface|enum) +([\w$]+)/m;

/**
 * @param {string} file
 * @param {string} root
 */
export function isInProject(file, root) {
  return (
    file.startsWith(`${root}/`) && !/\/node_modules\/|\/vitest-fz\//.test(file.slice(root.length))
  );
}

/** @param {any} error Whether it is the sandbox's. */
export const isRefusal = (error) =>
  [error?.code, error?.cause?.code].some((code) => REFUSALS.includes(String(code)));

/** @param {string} file */
function read(file) {
  return `${readFileSync(file, "utf8").replace(/^\uFEFF|\r/g, "")}\n`;
}

/**
 * The statement that calls fuzzTest, and its line. A computed name gives the whole file.
 * @param {string} file
 * @param {string} name
 */
function callOf(file, name) {
  const text = read(file);
  for (const match of text.matchAll(
    /^([ \t]*)fuzzTest\b[^]*?\n(?:\1[})].*\n|(?=\1[\w$/]|$(?![^])))/gm,
  )) {
    if (/(["'`])(.*?)\1/.exec(match[0])?.[2] === name) {
      return { text: match[0], line: text.slice(0, match.index).split("\n").length };
    }
  }
  return { text, line: 1 };
}

/**
 * The nearest declarations come first, so that cutting the text loses the least.
 * @param {string} file
 * @param {string} name
 * @param {Iterable<Module>} start the test file's modules
 * @param {string} root
 */
export function gather(file, name, start, root) {
  const modules = new Set(start);
  for (const module of modules) module.importedModules.forEach((other) => modules.add(other));
  const files = new Set([file, ...[...modules].map((module) => module.file ?? "")]);
  const declarations = [...files]
    .filter((path) => isInProject(path, root) && /\.[cm]?[jt]sx?$/.test(path))
    .flatMap((path) => (read(path).match(STATEMENT) ?? []).map((code) => ({ path, code })))
    .map((statement) => ({ ...statement, name: DECLARED.exec(statement.code)?.[1] }));

  const call = callOf(file, name);
  const words = new Set(call.text.match(/[\w$]+/g));
  let text = `${call.text.trimEnd()}\n`;
  let shown = "";
  for (const word of words) {
    if (text.length > MOST_CHARACTERS) break;
    for (const { path, code } of declarations.filter((each) => each.name === word)) {
      text += `\n${path === shown ? "" : `// ${relative(root, path)}\n`}${code.trimEnd()}\n`;
      shown = path;
      code.match(/[\w$]+/g)?.forEach((used) => words.add(used));
    }
  }
  return { text: text.slice(0, MOST_CHARACTERS).replace(/\p{Surrogate}/gu, ""), line: call.line };
}
