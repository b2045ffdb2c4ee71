import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";

const EVERYTHING = [
  ...[new Date(1e12), new Date(NaN), undefined, -0, 7n, /a/g, new URL("https://example.com/")],
  ...[new Map([[1, new Set(["a"])]]), Buffer.of(255), Float64Array.of(1.5), { $Date: "no date" }],
];

fuzzTest("types", ({ value }) => {
  expect(value).toStrictEqual(Array.isArray(value) ? EVERYTHING : { $Date: "no date" });
});
