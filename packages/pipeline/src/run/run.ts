// What every job does around its own work: it checks the options and their paths, collects notices, stops at the signal,
// and leaves no unfinished file behind.
import { isRecord, type Notice, type OptionMention, type Problem } from "@x/contracts";
import { callback, inScript } from "../options/kinds.js";
import { type OptionTable, optional, pathsOfOptions, type Settled, settleOptions } from "../options/option.js";
import type { OutputOwner } from "../outputs/outputs.js";
import { protectInputs } from "../outputs/paths.js";
import { PipelineError, problemOf, wordedForJob } from "../pipeline-error.js";
import type { JobThread } from "./mapping.js";

/** How far a job has come. */
export interface Progress {
  /** The rows that are done. */
  readonly rows: number;
  /** From 0 to 1. It is unknown for a pipe or an iterable. */
  readonly share?: number;
}

/** What the program that calls a job may give it, beside the job's own options. */
export interface RunOptions {
  /** Stops the job, which then throws the signal's reason and leaves no output. */
  readonly signal?: AbortSignal;
  /** Called after each batch of rows, and at least once before the output appears. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called at once with each notice about the whole run. The report has them too. */
  readonly onNotice?: (notice: Notice) => void;
  /** Puts a job's yes-or-no question to the user. No answer ends the questions. */
  readonly onQuestion?: (question: string, progress: string) => Promise<boolean | undefined>;
  /** How messages name an option, for a program that calls it something else. Default: as a script gives it. */
  readonly spellOption?: (mention: OptionMention) => string;
  /** Runs each step on a very long row, during which no signal is heard. The command lets Ctrl-C break in here. */
  readonly runLongStep?: <Result>(step: () => Result) => Promise<Result>;
}

const CALLBACK = optional(callback(), "a function of the calling program");

export const RUN_OPTIONS: Readonly<Record<keyof RunOptions, OptionTable[string]>> = {
  signal: optional(
    inScript((value) => isRecord(value) && "aborted" in value, "an AbortSignal"),
    "stops the job",
  ),
  onProgress: CALLBACK,
  onNotice: CALLBACK,
  onQuestion: CALLBACK,
  spellOption: CALLBACK,
  runLongStep: CALLBACK,
};

/** What a job's output is for. */
export type Purpose = "training" | "other";

/** The workers that a run has started, and how many loops they have joined. */
export interface Crew {
  /** The library's own type would fail an app's type check. */
  piscina?: { readonly maxThreads: number; run(order: object): Promise<unknown> };
  loops: number;
}

/** One call of a job, on the main thread. */
export interface Run extends JobThread, OutputOwner, Pick<RunOptions, "signal" | "onQuestion" | "runLongStep"> {
  /** The name by which workers find the job. */
  readonly job: string;
  readonly purpose: Purpose;
  readonly notices: readonly Notice[];
  readonly crew: Crew;
  progress(progress: Progress): void;
  /** Refuses the run if it would write over one of these inputs. `more` has outputs that no option names. */
  protect(inputs: readonly string[], more?: Parameters<typeof protectInputs>[1]): void;
  /** A library's error or notice, with its options named as this run's caller knows them. */
  worded<Kind extends Problem>(problem: Kind): Kind;
  /** From now on, messages name options in another way, given the way so far. */
  respell(spelling: (mention: OptionMention, former?: RunOptions["spellOption"]) => string): void;
  /** The values of `handOver`. */
  handed(): Record<string, unknown>;
}

interface Declared<Table> {
  readonly name: string;
  readonly options: Table;
  readonly purpose: Purpose | ((options: Settled<Table>) => Purpose);
}

/** Does `work` as a run. */
export async function withRun<Table extends OptionTable, Result>(
  job: Declared<Table>,
  given: RunOptions,
  work: (options: Settled<Table>, run: Run) => Promise<Result>,
): Promise<Result> {
  const { signal, onProgress, onNotice, onQuestion, runLongStep } = given ?? {};
  let spellOption = typeof given?.spellOption === "function" ? given.spellOption : undefined;
  const notices: Notice[] = [];
  const cleanUps: (() => void)[] = [];
  const lastWrites: (() => void | Promise<void>)[] = [];

  function cleanUp(): void {
    for (const step of cleanUps.splice(0).reverse()) step();
  }

  const worded = <Kind extends Problem>(problem: Kind): Kind => wordedForJob(problem, spellOption);

  try {
    const options = settleOptions({ ...job.options, ...RUN_OPTIONS }, given) as Settled<Table>;
    const { reads, writes } = pathsOfOptions(job.options, options);
    protectInputs(reads, writes);
    const run: Run = {
      ...{ job: job.name, notices, signal, onQuestion, runLongStep, worded, ...createOffers() },
      crew: { loops: 0 },
      purpose: typeof job.purpose === "string" ? job.purpose : job.purpose(options),
      notify(found: Notice): void {
        const notice = worded(found);
        if (notices.some(({ message }) => message === notice.message)) return;
        notices.push(notice);
        onNotice?.(notice);
      },
      progress(progress: Progress): void {
        onProgress?.(progress);
        signal?.throwIfAborted();
      },
      respell(spelling): void {
        const former = spellOption;
        spellOption = (mention): string => spelling(mention, former);
      },
      protect: (inputs, more) => protectInputs([...reads, ...inputs], { ...writes, ...more }),
      received: () => undefined,
      checkSignal: () => signal?.throwIfAborted(),
      defer: (step) => void cleanUps.push(step),
      onSuccess: (write) => void lastWrites.push(write),
    };
    run.checkSignal();
    // The work may be waiting for a pipe that never ends, so the signal does not wait for it.
    const stopped = new Promise<never>((_, reject) => {
      function stop(): void {
        cleanUp();
        reject(signal?.reason);
      }
      signal?.addEventListener("abort", stop);
      run.defer(() => signal?.removeEventListener("abort", stop));
    });
    const result = await Promise.race([work(options, run).finally(cleanUp), stopped]);
    for (const write of lastWrites) await write();
    return result;
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    const { code, phrase, message, place, option } = worded(problem);
    throw Object.assign(new PipelineError(code, phrase, { place, option, cause: error }), { message });
  }
}

/** An empty set of values to hand to workers. */
export function createOffers(): Pick<Run, "handOver" | "handed"> {
  const offers = new Map<string, () => unknown>();
  return {
    handOver: (name, make) => void offers.set(name, make),
    handed: () => Object.fromEntries(Array.from(offers, ([name, make]) => [name, make()])),
  };
}
