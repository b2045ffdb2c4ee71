// The search for failing inputs, all in one test. fz-ci then runs each find again on its own.
import { writeSync } from "node:fs";
import { Script, createContext } from "node:vm";
import fc from "fast-check";
import { arbitraryOf } from "./arbitraries.js";
import { caseLine, parseCase } from "./cases.js";
import { Doubts, isExtreme } from "./doubt.js";
import { framesOf, isRefusal, isUnmetPrecondition } from "./errors.js";
import { ANY, converted, either, examplesOf, fits, kindLike } from "./kinds.js";
import { isInProject } from "./source.js";
import { copyOf, leaves, mapValues, typeOf } from "./values.js";
import { Variations } from "./vary.js";

/** @typedef {import("./kinds.js").Kind} Kind */
/** @typedef {import("./doubt.js").Values} Values */
/** @typedef {{error: any} | "passed" | "slow"} Outcome */
/** @typedef {{signature: string, doubt?: string, values: Values, shown?: boolean}} Failure */

const DRAWS_A_ROUND = 200;
const MOST_GUESSES = 300;
const LONGEST_TO_KEEP = 300;
const GUESSES = [1, "abc", [1], ["abc"], { a: 1 }, new Date(0), Uint8Array.of(1), 1n].map(kindLike);

const now = process.uptime; // fake timers leave this one alone
const CALL = new Script("call()");
const caller = createContext();

/**
 * At once, so that fz-ci has it even if this thread never yields again.
 * @param {number} fd
 * @param {string} line
 */
function write(fd, line) {
  for (let rest = Buffer.from(`${line}\n`); rest.length;) {
    try {
      rest = rest.subarray(writeSync(fd, rest));
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
    }
  }
}

/** @param {object} record */
export const send = (record) => write(1, JSON.stringify(record));

/** @param {any} error */
export const giveUp = (error) => write(2, `fz-error: ${error?.message ?? error}`);

/**
 * Only vm can end a loop that never yields.
 * @param {() => unknown} call
 * @param {number} seconds
 * @returns {Promise<Outcome>}
 */
export async function attempt(call, seconds) {
  try {
    caller.call = call;
    await CALL.runInContext(caller, { timeout: Math.ceil(seconds * 1000), displayErrors: false });
    return "passed";
  } catch (error) {
    return Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? "slow" : { error };
  }
}

/** @param {Values} values */
const largeKeys = (values) =>
  Object.keys(values).filter((key) => leaves(values[key]).some(isExtreme));

export class Search {
  /** @type {Record<string, Kind>} the likeliest type of each key that has none */
  assumed = {};
  /** @type {Map<string, Failure>} by signature and doubt */
  found = new Map();
  /** @type {Map<string, Failure | undefined>} by line */
  seen = new Map();
  /** @type {Values[]} */
  passed = [];
  passes = 0;
  /** The test could take none of the types that were tried. */
  guessesFail = false;
  pulse = new BroadcastChannel("fz");
  lastPulse = 0;

  /**
   * @param {import("./cases.js").SearchRequest} request
   * @param {Record<string, fc.Arbitrary<any>>} given the test's own arbitraries
   * @param {(input: Values, seconds: number) => Promise<Outcome>} call
   */
  constructor(request, given, call) {
    this.request = request;
    this.given = given;
    this.call = call;
    const open = request.keys.filter((key) => !given[key]);
    /** @type {Record<string, Kind>} */
    this.kinds = Object.fromEntries(open.map((key) => [key, request.kinds[key] ?? ANY]));
    this.doubts = new Doubts(
      { ...this.kinds },
      request,
      async (values) => !(await this.rank(values)),
    );
    this.variations = new Variations(request.seed, request.text);
    this.seeds = request.saved.map((line) => parseCase(line).input);
    this.slowKeys = new Set(request.large?.flatMap((line) => largeKeys(parseCase(line).input)));
    this.patience = request.timeout;
    this.deadline = now() + request.seconds;
  }

  /** @param {Values} values */
  line = (values, why = "Drawn from the input's types.") =>
    caseLine(this.request.target_id, values, why);

  /** @param {Values} values */
  async run(values, line = this.line(values)) {
    const start = now();
    // fz-ci reads the last of these if the process dies.
    write(2, `fz-trying: ${largeKeys(values).length ? "large " : ""}${line}`);
    if (start > this.lastPulse + 1) this.pulse.postMessage((this.lastPulse = start));
    const call = () => this.call(copyOf(values), this.patience / 2);
    const first = await call();
    const outcome = first === "slow" ? await call() : first; // the machine may have been busy
    if (outcome !== "slow")
      this.patience = Math.min(this.patience, Math.max(1, 40 * (now() - start)));
    return outcome;
  }

  /** @param {any} error */
  signature(error) {
    const frame = framesOf(error).find(({ file }) => isInProject(file, process.cwd()));
    return `${error?.name} ${frame?.file}:${frame?.line}`;
  }

  /** @param {Values} values */
  guessed(values) {
    if (this.guessesFail)
      return `no type that was tried for "${Object.keys(this.assumed)[0]}" suits the test`;
    const [key] = Object.entries(this.assumed).find(([k, kind]) => !fits(values[k], kind)) ?? [];
    return key && `nothing says that "${key}" may be this ${typeOf(values[key])}`;
  }

  /**
   * Runs an input unless that has been done, and notes a failure that is new.
   * @param {Values} values
   */
  async judge(values) {
    const line = this.line(values);
    if (this.seen.has(line)) return this.seen.get(line);
    const extreme = largeKeys(values);
    const outcome = extreme.some((key) => this.slowKeys.has(key))
      ? "slow"
      : await this.run(values, line);
    let failure;
    if (outcome === "passed") {
      this.passes++;
      if (line.length < LONGEST_TO_KEEP) this.passed.push(values);
    } else if (outcome === "slow" && extreme.length) {
      extreme.forEach((key) => this.slowKeys.add(key)); // much work for a large number is no hang
    } else if (
      outcome === "slow" ||
      !(isRefusal(outcome.error) || isUnmetPrecondition(outcome.error))
    ) {
      const signature = outcome === "slow" ? outcome : this.signature(outcome.error);
      const doubt =
        outcome === "slow"
          ? undefined
          : (this.guessed(values) ?? (await this.doubts.ofFailure(values, outcome.error)));
      failure = this.found.get(signature + doubt) ?? { signature, doubt, values };
      this.found.set(signature + doubt, failure);
    }
    this.seen.set(line, failure);
    return failure;
  }

  /** @param {Values} values 0 if the test passes, and 2 if it cannot take these types. */
  async rank(values) {
    const outcome = await this.run(values);
    return outcome === "passed"
      ? 0
      : outcome !== "slow" && outcome.error instanceof TypeError
        ? 2
        : 1;
  }

  /** A key with no annotation has the type of its known values, or one that the test takes. */
  async guessKinds() {
    const { kinds, request, seeds } = this;
    if (!request.keys.length) seeds.flatMap(Object.keys).forEach((key) => (kinds[key] = ANY));
    const unknown = Object.keys(kinds).filter((key) => kinds[key] === ANY);
    if (!unknown.length) return;
    const first = request.guess ? parseCase(request.guess).input : {};
    const drawn = mapValues(this.given, (one) => fc.sample(one, { seed: 1, numRuns: 1 })[0]);
    const rank = (/** @type {Record<string, Kind>} */ tried) =>
      this.rank({ ...drawn, ...mapValues({ ...kinds, ...tried }, (kind) => examplesOf(kind)[0]) });

    /** @type {Record<string, Kind>[]} */
    let choices = [{}];
    for (const key of unknown) {
      const known = seeds.filter((seed) => key in seed).map((seed) => kindLike(seed[key]));
      const options = known.length ? [either(known)] : [kindLike(first[key] ?? "abc"), ...GUESSES];
      choices = options
        .flatMap((kind) => choices.map((one) => ({ ...one, [key]: kind })))
        .slice(0, 1e4);
    }
    const variety = (/** @type {object} */ one) => new Set(Object.values(one)).size;
    choices = [choices[0], ...choices.sort((a, b) => variety(a) - variety(b))];
    let [best, bestRank] = [choices[0], 3];
    for (const choice of choices.slice(0, MOST_GUESSES)) {
      const its = await rank(choice);
      if (its < bestRank) [best, bestRank] = [choice, its];
      if (!bestRank || now() > this.deadline) break;
    }
    this.guessesFail = bestRank === 2 && !seeds.length;
    for (const key of unknown) kinds[key] = this.assumed[key] = best[key];
    for (const key of unknown) {
      for (const other of GUESSES.slice(0, 2)) {
        if (!(await rank({ ...best, [key]: other }))) kinds[key] = either([kinds[key], other]);
      }
    }
  }

  /** @param {Values} values */
  fit = (values) => Object.entries(this.kinds).every(([key, kind]) => fits(values[key], kind));

  /** A model's inputs get their types, are judged like any other, and then are varied. */
  async readProposals() {
    const cases = this.request.cases.map((was) => {
      const { input, rationale } = parseCase(was);
      return {
        was,
        rationale,
        values: mapValues(input, (v, key) => converted(v, this.kinds[key] ?? ANY)),
      };
    });
    const fitting = cases.filter(({ values }) => this.fit(values));
    for (const { values } of fitting) if ((await this.rank(values)) < 2) this.seeds.push(values);
    this.variations.learn(this.seeds.map(Object.values));
    await this.guessKinds();
    for (const one of cases) {
      /** @type {string | undefined} */
      let doubt = "it does not fit the types";
      if (Object.keys(this.given).length) {
        doubt = "it does not come from the test's arbitrary";
      } else if (fitting.includes(one)) {
        const failure = await this.judge(one.values);
        doubt = failure && (failure.doubt ?? (await this.doubtByTrial(failure, one.values)));
      }
      send({ code: this.line(one.values, one.rationale), was: one.was, doubt });
    }
  }

  /**
   * @param {Failure} failure
   * @param {Values} values
   */
  async doubtByTrial({ signature }, values) {
    const outcome = signature === "slow" ? signature : await this.run(values);
    if (typeof outcome === "string") return undefined;
    return this.doubts.byTrial(
      values,
      outcome.error,
      this.variations.texts.slice(0, 50),
      async (other) => {
        const its = await this.run(other);
        return typeof its !== "string" && this.signature(its.error) === signature;
      },
    );
  }

  /** @param {Values} drawn */
  async vary(drawn) {
    const { pick } = this.variations;
    const base = pick([drawn, pick(this.seeds) ?? drawn]);
    const values = { ...drawn };
    const keys = Object.keys(this.kinds);
    /** @type {(key: string, value: any) => void} */
    const set = (key, value) => void (fits(value, this.kinds[key]) && (values[key] = value));
    keys.forEach((key) => set(key, base[key]));
    for (let count = keys.length && 1 + this.variations.below(keys.length); count; count--) {
      const [key, other] = [pick(keys), pick(keys)];
      const copies = key !== other && !this.variations.below(5);
      set(key, copies ? values[other] : this.variations.of(values[key]));
    }
    await this.judge(values);
  }

  /**
   * Draws until an input fails in a new way, or else starts from `target`; and then shrinks.
   * @param {fc.Arbitrary<Values>} inputs
   * @param {Failure} [target]
   */
  async check(inputs, target) {
    let stop = this.endOfShrinking();
    const examples = target ? [/** @type {[Values]} */ ([target.values])] : [];
    const property = fc.asyncProperty(inputs, async (values) => {
      if (target ? now() > stop : this.isOver()) return true;
      const failure = await this.judge(values);
      if (!target && failure && !failure.shown) [target, stop] = [failure, this.endOfShrinking()];
      if (!target) await this.vary(values);
      if (!target || failure !== target) return true;
      target.values = values; // each failure that fast-check meets is simpler than the last
      return false;
    });
    const seed = this.variations.below(2 ** 31);
    const { errorInstance } = await fc.check(property, {
      seed,
      examples,
      numRuns: target ? 1 : DRAWS_A_ROUND,
    });
    if (errorInstance instanceof Error && !/returning false/.test(errorInstance.message))
      throw errorInstance;
  }

  /** One failure gets as long as a case, and all of them three times that past the end. */
  endOfShrinking = () =>
    Math.min(now(), this.deadline + 2 * this.request.timeout) + this.request.timeout;

  isOver = () => this.seen.size >= this.request.count || now() > this.deadline;

  async start() {
    await this.readProposals();
    const model = { ...mapValues(this.kinds, arbitraryOf), ...this.given };
    const inputs = fc.record(model, { noNullPrototype: true });
    const hasKeys = Object.keys(model).length > 0;
    const unmade = this.seeds.length ? [] : this.request.unmade.filter((key) => !this.given[key]);
    for (let before = -1; hasKeys && !unmade.length && this.seen.size > before;) {
      before = this.seen.size;
      if (!this.isOver()) await this.check(inputs);
      // Shrinking one failure can turn up another, which the loop then reaches too.
      for (const failure of this.found.values()) {
        if (failure.shown) continue;
        // One that cannot shrink a value which it did not just draw would stop the others.
        const able = mapValues(model, (one, key) => {
          const value = failure.values[key];
          return one.canShrinkWithoutContext(value) ? one : fc.constant(value);
        });
        await this.check(fc.record(able, { noNullPrototype: true }), failure);
        failure.shown = true;
        const doubt = failure.doubt ?? (await this.doubtByTrial(failure, failure.values));
        send({ code: this.line(failure.values, "Shrunk."), doubt });
      }
    }
    await this.sendPassing();
    const [first] = this.seen.keys();
    if (first && !this.passes && !this.found.size) send({ code: first }); // run alone, it shows why
    const notes = [...this.slowKeys].map(
      (key) => `a large value of "${key}" took too long or too much memory, so no more were tried`,
    );
    if (!hasKeys) notes.push("the keys of its input are unknown; give it params, or save one case");
    for (const key of unmade) {
      notes.push(
        `values of the type of "${key}" cannot be drawn; give it an arbitrary in params, or make it in the test from simpler keys`,
      );
    }
    send({ searched: this.seen.size, passed: this.passes, notes });
  }

  async sendPassing() {
    const saved = new Set(this.seeds.map((seed) => this.line(seed)));
    let wanted = Math.min(this.request.keep - this.request.saved.length, this.request.count);
    while (wanted > 0 && this.passed.length) {
      const [values] = this.passed.splice(this.variations.below(this.passed.length), 1);
      if (
        saved.has(this.line(values)) ||
        this.guessed(values) ||
        (await this.doubts.ofInput(values))
      )
        continue;
      send({ code: this.line(values) });
      wanted--;
    }
  }
}
