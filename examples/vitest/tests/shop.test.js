// @ts-nocheck: vitest-fz is not installed in the checkout.
import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";
import { cheapest, initials, pageCount } from "../src/shop.js";

fuzzTest("the last page is not empty", { budgetUsd: 0.05 }, ({ count }) => {
  if (!Number.isSafeInteger(count) || count < 1) return;
  expect((pageCount(count) - 1) * 20).toBeLessThan(count);
});

fuzzTest("no price is below the cheapest", { budgetUsd: 0.05 }, (input) => {
  const lowest = cheapest(input.prices);
  for (const price of input.prices.filter(Number.isFinite)) {
    expect(price).toBeGreaterThanOrEqual(lowest);
  }
});

fuzzTest("initials hold no space", { budgetUsd: 0.05, params: ["name"] }, (input) => {
  expect(initials(input.name)).not.toContain(" ");
});
