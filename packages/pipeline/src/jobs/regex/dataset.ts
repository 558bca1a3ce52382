// Training data for PraX's models. The main thread lists the patterns and sets some apart for validation; any thread
// then chooses a pattern's examples, from a seed that depends only on its place in the list.
import { availableParallelism } from "node:os";
import { isProblem, notice, option, phrase } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Example } from "@x/regex-synth";
import { MAX_WORKERS } from "../../inputs/inputs.js";
import { OUTPUT_OPTIONS, type Output, type OutputOptions, openOutput, protectInputs } from "../../outputs/outputs.js";
import { optionError } from "../../pipeline-error.js";
import type { JobDefinition, RowContext, RowJob } from "../../run/job.js";
import { BOOLEAN, choice, count, isText, number, type OptionRules, TEXT, valueThat } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { RUN_OPTIONS, type Run, type RunOptions, withRun } from "../../run/run.js";
import { runRows } from "../../run/run-job.js";
import { readPatterns } from "./read-patterns.js";

/** How a pattern becomes rows. */
interface RowOptions {
  /** The same seed gives the same rows, on any number of threads. Default: 0. */
  readonly seed?: number;
  /** The most examples in a context. Default: 10. */
  readonly maxExamples?: number;
  /** `"literal"` examples are any that are true, and `"pragmatic"` ones are chosen to teach. Default: `"pragmatic"`. */
  readonly examples?: "literal" | "pragmatic";
  /** Choose pragmatic examples against the listener's guesses too, which is far slower. */
  readonly askListener?: boolean;
  /** Write this model's rows as PraX's trainer reads them, with `bos_token`. Default: `"listener"` for a `.tsv` file. */
  readonly role?: "listener" | "speaker";
  /** Give a row for the first example, for the first two, and so on. */
  readonly prefixes?: boolean;
  /** Where each example's label stands. Default: `"suffix"`, but `"prefix"` for a speaker. */
  readonly labelPosition?: "prefix" | "suffix";
  /** Open each example with an `<extra_id_N>` token, and use no separator. Default: only with a `role`. */
  readonly indexed?: boolean;
  /** What stands between examples, without a `role`. Default: a space. */
  readonly separator?: string;
}

/** Options of `generateRegexDataset`. Give `count`, `patterns` or both. */
export interface RegexDatasetOptions extends RunOptions, OutputOptions, RowOptions {
  /** The number of tasks, each a pattern with its examples. Default: one for each of `patterns`. */
  readonly count?: number;
  /** Your own patterns, taken in turn: a list, a file with one on each line, or rows with `pattern` or `target`. */
  readonly patterns?: string | readonly string[];
  /** Otherwise they are random: PraX's own, or a mix that also has formats with separators. Default: `"mixed"`. */
  readonly grammar?: "mixed" | "prax";
  /** The share or the number of tasks to set apart. They share no pattern with the rest, however it is spelt. */
  readonly validation?: number;
  /** Where those go. Default: beside the output, as `NAME.validation.EXTENSION`. */
  readonly validationOutput?: Output;
  /** The threads to use, the main one included. Default: all cores for a large dataset. */
  readonly workers?: number;
}

const ROW_RULES: OptionRules<RowOptions> = {
  seed: count(0),
  maxExamples: count(1, 100),
  examples: choice("literal", "pragmatic"),
  askListener: BOOLEAN,
  role: choice("listener", "speaker"),
  prefixes: BOOLEAN,
  labelPosition: choice("prefix", "suffix"),
  indexed: BOOLEAN,
  separator: TEXT,
};

const OPTIONS: OptionRules<RegexDatasetOptions> = {
  ...RUN_OPTIONS,
  ...OUTPUT_OPTIONS,
  ...ROW_RULES,
  count: count(1),
  patterns: valueThat((value) => [value].flat().every(isText), "a file, or a list of patterns"),
  grammar: choice("mixed", "prax"),
  validation: number(0),
  validationOutput: OUTPUT_OPTIONS.output,
  workers: count(1, MAX_WORKERS),
};

/** About a second's work, under which a worker would spend most of its life starting. */
const TASKS_WORTH_A_THREAD = { literal: 10_000, pragmatic: 100 };
const WRITTEN_AT_ONCE = 4096;

/**
 * Generates rows for training a ByT5 listener or speaker, as `tokenprep regex dataset` does. The report counts
 * `validation_rows`.
 *
 * @example
 * await generateRegexDataset({ count: 10000, grammar: "prax", examples: "literal", validation: 0.1, output: "listener.tsv" });
 */
export function generateRegexDataset(given: RegexDatasetOptions): Promise<Report> {
  return withRun(OPTIONS, given, async (run) => {
    const { output, validationOutput: _, patterns, validation, ...rest } = given;
    const validationOutput = validationOutputOf(given);
    const role = given.role ?? ([output, validationOutput].some(isTsv) ? "listener" : undefined);
    const options = { ...rest, role };
    protectInputs(isText(patterns) ? [patterns] : [], { output, validationOutput });
    const job = await REGEX_DATASET.setUp(options, run);
    const { total, tasks } = await planTasks(given, run);

    const types: ColumnTypes = { context: "string", ...(role && { bos_token: "string" }), target: "string" };
    const outputs = [await openSplit(output, types, run), await openSplit(validationOutput, types, run)];
    const write = ({ isApart, ...row }: Row): unknown => outputs[Number(isApart)].add(row);
    const worthwhile = Math.ceil(total / TASKS_WORTH_A_THREAD[given.examples ?? "pragmatic"]);
    const workers = given.workers ?? Math.min(availableParallelism(), worthwhile);
    const progress: Run["progress"] = ({ rows }) => run.progress({ rows, share: rows / total });
    const task = { job: REGEX_DATASET.name, options };
    const report = await runRows(job, { inputs: tasks, output: write, workers }, { ...run, progress }, task);
    // The output comes last, so that whoever sees it can count on the validation rows too.
    for (const split of outputs.toReversed()) await split.commit();
    return report;
  });
}

const isTsv = (output: Output | undefined): boolean => isText(output) && /\.tsv$/i.test(output);

function validationOutputOf({ validation, validationOutput, output }: RegexDatasetOptions): Output | undefined {
  if (!validation && validationOutput === undefined) return undefined;
  if (!validation) throw optionError(phrase`${option("validationOutput")} needs ${option("validation")}`);
  const beside = isText(output) ? output.replace(/\.\w+(\.gz)?$/, ".validation$&") : output;
  if (validationOutput !== undefined || beside !== output) return validationOutput ?? beside;
  throw optionError(
    phrase`${option("validation")} needs a file as ${option("output")}, or a ${option("validationOutput")}`,
  );
}

/** A task before it has its examples. */
type PlannedTask = { readonly pattern: string; readonly isApart: boolean };

async function planTasks(
  options: RegexDatasetOptions,
  run: Run,
): Promise<{ total: number; tasks: Iterable<PlannedTask> }> {
  const { samplePatterns, splitPatterns } = await import("@x/regex-synth");
  const { patterns: source, grammar, validation, seed } = options;
  if (source !== undefined && grammar)
    throw optionError(phrase`give ${option("patterns")} or ${option("grammar")}, not both`);
  const own = source === undefined ? undefined : await readPatterns(source);
  const total = options.count ?? own?.length;
  if (total === undefined) throw optionError(phrase`give ${option("count")}, or ${option("patterns")} of your own`);
  if (own && total < own.length) {
    const message = phrase`${option("count")} takes only the first ${total} of the ${own.length} patterns`;
    run.notify(notice("patterns-unused", message));
  }
  const patterns = (): Iterable<string> =>
    own
      ? Array.from({ length: total }, (_, at) => own[at % own.length])
      : samplePatterns({ count: total, grammar, seed });

  const apart = new Set(validation ? splitPatterns([...patterns()], { validation, seed }).validation : []);
  if (validation && apart.size === 0) {
    throw optionError(
      phrase`${option("validation", validation)} is too small to hold all the tasks of any one pattern`,
    );
  }
  if (apart.size > 0 && [...patterns()].every((pattern) => apart.has(pattern))) {
    throw optionError(phrase`${option("validation", validation)} leaves no task to train on`);
  }
  function* tasks(): Generator<PlannedTask> {
    for (const pattern of patterns()) yield { pattern, isApart: apart.has(pattern) };
  }
  return { total, tasks: tasks() };
}

async function openSplit(
  target: Output | undefined,
  types: ColumnTypes,
  run: Run,
): Promise<{ add(row: Row): Promise<void> | undefined; commit(): Promise<void> }> {
  const output = await openOutput(target, { types, format: isTsv(target) ? "bare_tsv" : undefined }, run);
  const waiting: Row[] = [];
  return {
    add: (row) => (waiting.push(row) < WRITTEN_AT_ONCE ? undefined : output.write(waiting.splice(0))),
    async commit(): Promise<void> {
      await output.write(waiting);
      await output.commit();
    },
  };
}

const EXAMPLE_LEFT_OUT = notice(
  "example-left-out",
  phrase`an example that holds the separator was left out; ${option("indexed", true)} keeps it`,
);

export const REGEX_DATASET: JobDefinition<RowOptions> = {
  name: "regex dataset",
  options: ROW_RULES,

  async setUp(options: RowOptions): Promise<RowJob> {
    const { examplesToString, sampleTask, trainingRows } = await import("@x/regex-synth");
    const { role, prefixes, separator } = options;
    if (role && separator !== undefined) {
      throw optionError(
        phrase`PraX's rows have separators of their own, so ${option("separator")} does not go with them`,
      );
    }
    // A wrong layout is a fault of the options, and not of the first row.
    examplesToString([], options);

    function canBeWritten(example: Example): boolean {
      try {
        return examplesToString([example], options) !== "";
      } catch (error) {
        if (isProblem(error, "invalid-example")) return false;
        throw error;
      }
    }

    function plainRows(target: string, all: readonly Example[], { warn }: RowContext): Row[] {
      const writable = all.filter(canBeWritten);
      // Where every match holds the separator, another layout is the only remedy, and the error names it.
      const losesMatches = all.some(([, label]) => label === "+") && !writable.some(([, label]) => label === "+");
      const examples = losesMatches ? all : writable;
      if (examples.length < all.length) warn(EXAMPLE_LEFT_OUT);
      const contexts = prefixes ? examples.map((_, last) => examples.slice(0, last + 1)) : [examples];
      return contexts.map((told) => ({ context: examplesToString(told, options), target }));
    }

    return {
      addsPlace: false,
      batchRows: options.examples === "literal" ? undefined : 8,
      run(row, context): Row[] {
        const { pattern, isApart } = row as PlannedTask;
        const task = sampleTask(pattern, { ...options, index: context.place.row });
        const rows = role ? trainingRows(task, options) : plainRows(pattern, task.examples, context);
        if (isApart) context.count("validation_rows", rows.length);
        return rows.map((each) => ({ ...each, isApart }));
      },
    };
  },
};
