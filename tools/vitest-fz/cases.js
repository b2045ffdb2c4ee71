// Case files: one for each test, with a JSON object on each line.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decode, encode } from "./values.js";

/** @typedef {{testId: string, input: Record<string, unknown>, rationale: string, line: string}} Case */
/** @typedef {{testId?: string, line?: string, search?: SearchRequest}} Request from the harness */
/**
 * @typedef {{target_id: string, guess: string, cases: string[], large?: string[]}
 *   & Record<"seed" | "count" | "seconds" | "timeout" | "keep", number>
 *   & {file: string, body: string, text: string, keys: string[], saved: string[]}
 *   & ReturnType<typeof import("./types.js").analyse>} SearchRequest fz-ci's, and the test's shape
 */

const UTF8 = new TextDecoder("utf-8", { fatal: true });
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
  return {
    testId: String(members.target_id),
    input: members.typed === true ? decode(members.input) : members.input,
    rationale: String(members.rationale ?? ""),
    line: line.trim(),
  };
}

/**
 * Without the mark "typed", a key with a dollar is an ordinary key.
 * @param {string} testId
 * @param {Record<string, unknown>} input
 * @param {string} rationale
 */
export function caseLine(testId, input, rationale) {
  const { json, typed } = encode(input);
  const [id, why] = [testId, rationale].map((text) => encode(text).json);
  return `{"target_id":${id},"input":${json},"rationale":${why}${typed ? ',"typed":true' : ""}}`;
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
  const cases = readFileSync(path, "latin1")
    .split(/\r\n?|\n/)
    .flatMap((bytes, index) => {
      try {
        const line = UTF8.decode(Buffer.from(bytes, "latin1"));
        return line.trim() ? [parseCase(line)] : [];
      } catch (cause) {
        const rule = "each line must be one JSON object, in UTF-8";
        throw new Error(`${path}:${index + 1}: ${rule}: ${cause}`, { cause });
      }
    });
  // Tests whose names differ only in punctuation or non-ASCII letters share a file.
  return cases.filter((saved) => saved.testId === testId || fileStem(saved.testId) !== stem);
}
