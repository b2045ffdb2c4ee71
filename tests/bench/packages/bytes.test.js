import bytes from "bytes";
import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";

fuzzTest("decimals have no separator", (/** @type {{size: number}} */ { size }) => {
  const text = bytes.format(size, { thousandsSeparator: ",", decimalPlaces: 4 });
  expect(String(text)).not.toMatch(/\.\d*,/);
});
