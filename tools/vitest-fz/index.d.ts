export interface FuzzOptions {
  /** The most that a model may be paid for this test in one run. */
  budgetUsd?: number;
  /** The keys of the input, or a fast-check arbitrary for each. By default the test shows them. */
  params?: string[] | Record<string, unknown>;
  /** What a model should know about the test. */
  description?: string;
}

/** A test that runs once for each saved input, and for which fz-ci writes more. */
export function fuzzTest<Input = any>(name: string, body: (input: Input) => unknown): void;
export function fuzzTest<Input = any>(
  name: string,
  options: FuzzOptions,
  body: (input: Input) => unknown,
): void;

export namespace fuzzTest {
  /** An ordinary test, which gives this input to the fuzzTest of that name in its file. */
  function example(name: string, input: object): void;
}

export default fuzzTest;
