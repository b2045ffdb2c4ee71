import queryString from "query-string";
import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";

fuzzTest("a list comes back", (/** @type {{list: string[]}} */ { list }) => {
  if (list.length < 2) return;
  const options = { arrayFormat: "comma" };
  expect(queryString.parse(queryString.stringify({ list }, options), options).list).toEqual(list);
});
