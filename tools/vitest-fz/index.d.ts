export interface FuzzOptions {
  /** The most that a model may be paid for this test in one run. */
  budgetUsd?: number;
  /** The keys of the input. Without it they are read from the test. */
  params?: string[];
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

export default fuzzTest;
