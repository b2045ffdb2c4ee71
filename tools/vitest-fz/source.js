// A test's source, with that of the project's declarations that it uses.
import { readFileSync } from "node:fs";
import { relative } from "node:path";

/** @typedef {{file: string | null, importedModules: Set<Module>}} Module a node of Vite's graph */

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

/** @param {string} file */
function read(file) {
  return `${readFileSync(file, "utf8").replace(/^\uFEFF|\r/g, "")}\n`;
}

/**
 * The statement that calls fuzzTest on this line, or else the whole file.
 * @param {string} file
 * @param {number} line
 */
function callAt(file, line) {
  const text = read(file);
  const rest = text
    .split("\n")
    .slice(line - 1)
    .join("\n");
  return /^([ \t]*)fuzzTest\b[^]*?\n(?:\1[})].*\n|(?=\1[\w$/]|$))/.exec(rest)?.[0] ?? text;
}

/**
 * The nearest declarations come first, so that cutting the text loses the least.
 * @param {string} file
 * @param {number} line of the test
 * @param {Iterable<Module>} start the test file's modules
 * @param {string} root
 */
export function gather(file, line, start, root) {
  const modules = new Set(start);
  for (const module of modules) module.importedModules.forEach((other) => modules.add(other));
  const files = new Set([file, ...[...modules].map((module) => module.file ?? "")]);
  const declarations = [...files]
    .filter((path) => isInProject(path, root) && /\.[cm]?[jt]sx?$/.test(path))
    .flatMap((path) => (read(path).match(STATEMENT) ?? []).map((code) => ({ path, code })))
    .map((statement) => ({ ...statement, name: DECLARED.exec(statement.code)?.[1] }));

  const call = callAt(file, line);
  const words = new Set(call.match(/[\w$]+/g));
  let text = `${call.trimEnd()}\n`;
  let shown = "";
  for (const word of words) {
    if (text.length > MOST_CHARACTERS) break;
    for (const { path, code } of declarations.filter((each) => each.name === word)) {
      text += `\n${path === shown ? "" : `// ${relative(root, path)}\n`}${code.trimEnd()}\n`;
      shown = path;
      code.match(/[\w$]+/g)?.forEach((used) => words.add(used));
    }
  }
  return text.slice(0, MOST_CHARACTERS).replace(/\p{Surrogate}/gu, "");
}
