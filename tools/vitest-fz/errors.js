// What a test threw, and from where.

/** @typedef {{file: string, line: number, column: number}} Frame */

const REFUSALS = ["EROFS", "EPERM", "EACCES", "EAI_AGAIN", "ERR_WORKER_UNSUPPORTED_OPERATION"];

/** @type {(error: any) => Frame[]} innermost first */
export function framesOf(error) {
  const places = String(error?.stack).matchAll(
    /^ +at .*?(?:file:\/\/)?(\/(?!\/).*):(\d+):(\d+)\)?$/gm,
  );
  return [...places]
    .filter(([all]) => !/\bnode:/.test(all))
    .map(([all, file, line, column]) => ({
      file: all.includes("file://") ? decodeURIComponent(file) : file,
      line: Number(line),
      column: Number(column),
    }));
}

/** @param {any} error */
export const isAssertion = (error) =>
  /Assertion/.test(error?.name) || "matcherResult" in Object(error);

/** @param {any} error Whether it is the sandbox's. */
export const isRefusal = (error) =>
  [error?.code, error?.cause?.code].some((code) => REFUSALS.includes(String(code)));

/** @param {any} error Whether it is from fc.pre, in any copy of fast-check. */
export const isUnmetPrecondition = (error) =>
  error?.footprint === Symbol.for("fast-check/PreconditionFailure");
