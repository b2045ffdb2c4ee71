// Takes the place of vitest-fz: the same test under plain fast-check.
import fc from "fast-check";
import { test } from "vitest";

const { ARBITRARIES, SECONDS, SEED } = process.env;

/** @type {(name: string, body: (input: any) => void) => void} */
export function fuzzTest(name, body) {
  test(name, { timeout: 0 }, () => {
    const inputs = fc.record(new Function("fc", `return {${ARBITRARIES}}`)(fc));
    const start = process.cpuUsage().user;
    for (let round = 0; process.cpuUsage().user - start < Number(SECONDS) * 1e6; round++) {
      fc.assert(fc.property(inputs, body), { seed: Number(SEED) * 1e6 + round, numRuns: 1000 });
    }
  });
}
