// Case files: one for each test, with a JSON object on each line.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{testId: string, input: Record<string, unknown>, line: string}} Case */
/** @typedef {{list: true} | {list?: false, line: string}} Request from the harness to fuzzTest */

const STRING_OR_EXTRA = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity|-?\d+n)/g;

/** @param {string} testId */
function fileStem(testId) {
  return testId.replace(/[^A-Za-z0-9_.-]+/g, "-").replace(/^-+|-+$/g, "") || "target";
}

/**
 * JSON, and also NaN, Infinity and BigInts such as 12n.
 * @param {string} text
 */
function parse(text) {
  const tag = randomUUID();
  const json = text.replace(STRING_OR_EXTRA, (all, extra) => (extra ? `"${tag}${extra}"` : all));
  return JSON.parse(json, (_, value) => {
    if (typeof value !== "string" || !value.startsWith(tag)) return value;
    const extra = value.slice(tag.length);
    return extra.endsWith("n") ? BigInt(extra.slice(0, -1)) : Number(extra);
  });
}

/**
 * @param {string} line
 * @returns {Case}
 */
export function parseCase(line) {
  const members = parse(line.trim());
  if (typeof members?.input !== "object" || !members.input) {
    throw new Error('expected an object with "target_id" and "input"');
  }
  return { testId: String(members.target_id), input: members.input, line: line.trim() };
}

/**
 * @param {string} root
 * @param {string} testId
 * @returns {Case[] | null} null if the test has no file
 */
export function loadCases(root, testId) {
  const stem = fileStem(testId);
  const folder = process.env.LLM_FUZZ_CORPUS_DIR ?? join(root, ".llm-fuzz/cases");
  const path = join(folder, `${stem}.jsonl`);
  if (!existsSync(path)) return null;
  const cases = readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line, index) => {
      try {
        return line.trim() ? [parseCase(line)] : [];
      } catch (cause) {
        throw new Error(`${path}:${index + 1}: ${cause}`, { cause });
      }
    });
  // Tests whose names differ only in punctuation or non-ASCII letters share a file.
  return cases.filter((saved) => saved.testId === testId || fileStem(saved.testId) !== stem);
}
