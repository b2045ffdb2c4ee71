import { parse, stringify } from "devalue";
import { expect } from "vitest";
import { fuzzTest } from "vitest-fz";

fuzzTest("dates come back", (/** @type {{dates: Map<string, Date>}} */ { dates }) => {
  expect(parse(stringify(dates))).toEqual(dates);
});
