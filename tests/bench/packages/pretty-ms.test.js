import prettyMs from "pretty-ms";
import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";

fuzzTest("sixty seconds are a minute", ({ time }) => {
  if (time >= 0 && time < 1e12) expect(prettyMs(time)).not.toMatch(/\b60s/);
});
