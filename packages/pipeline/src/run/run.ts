// What every function of this package does around its own work: it checks the options, collects notices, stops at the
// signal, and leaves no unfinished file behind.
import { type Notice, type OptionMention, type Problem, spell } from "@x/contracts";
import type { OutputOwner } from "../outputs/outputs.js";
import { jobOption, PipelineError, problemOf, withJobOptions } from "../pipeline-error.js";
import type { JobThread } from "./job.js";
import { CALLBACK, checkOptions, isRecord, type OptionRules, valueThat } from "./option-rules.js";

/** How far a job has come. */
export interface Progress {
  /** The rows that are done. */
  readonly rows: number;
  /** From 0 to 1. It is unknown for a pipe or an iterable. */
  readonly share?: number;
}

/** The options of every job. */
export interface RunOptions {
  /** Stops the job, which then throws the signal's reason and leaves no output. */
  readonly signal?: AbortSignal;
  /** Called after each batch of rows, and at least once before the output appears. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called at once with each notice about the whole run. The report has them too. */
  readonly onNotice?: (notice: Notice) => void;
  /** How messages name an option, for a program that calls it something else. Default: as a script gives it. */
  readonly spellOption?: (mention: OptionMention) => string;
}

export const RUN_OPTIONS: OptionRules<RunOptions> = {
  signal: valueThat((value) => isRecord(value) && "aborted" in value, "an AbortSignal"),
  onProgress: CALLBACK,
  onNotice: CALLBACK,
  spellOption: CALLBACK,
};

/** One call of a job, on the main thread. */
export interface Run extends JobThread, OutputOwner {
  readonly notices: readonly Notice[];
  progress(progress: Progress): void;
  /** A library's error or notice, with its options named as this run's caller knows them. */
  worded<Kind extends Problem>(problem: Kind): Kind;
  /** The values of `handOver`. */
  handed(): Record<string, unknown>;
}

/** Does `work` as a run. */
export async function withRun<Options extends RunOptions, Result>(
  rules: OptionRules<Options>,
  options: Options,
  work: (run: Run) => Promise<Result>,
): Promise<Result> {
  const cleanUps: (() => void)[] = [];
  function cleanUp(): void {
    for (const step of cleanUps.splice(0).reverse()) step();
  }
  const run = createRun(options ?? {}, cleanUps);
  try {
    checkOptions(rules, options);
    const { signal } = options;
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
    return await Promise.race([work(run).finally(cleanUp), stopped]);
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    const { code, phrase, message, place, option } = run.worded(problem);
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

function createRun(options: RunOptions, cleanUps: (() => void)[]): Run {
  const notices: Notice[] = [];

  function worded<Kind extends Problem>(problem: Kind): Kind {
    const phrase = withJobOptions(problem.phrase);
    const option = problem.option && jobOption(problem.option);
    return { ...problem, phrase, message: spell(phrase, options.spellOption), option };
  }

  return {
    isMain: true,
    notices,
    worded,
    notify(found: Notice): void {
      const notice = worded(found);
      if (notices.some(({ message }) => message === notice.message)) return;
      notices.push(notice);
      options.onNotice?.(notice);
    },
    ...createOffers(),
    received: () => undefined,
    checkSignal: () => options.signal?.throwIfAborted(),
    progress(progress: Progress): void {
      options.onProgress?.(progress);
      options.signal?.throwIfAborted();
    },
    defer: (step) => void cleanUps.push(step),
  };
}
