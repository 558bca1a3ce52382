// Training data for PraX's models. The main thread lists the patterns and sets some apart for validation; any thread
// then chooses a pattern's examples, from a seed that depends only on its place in the list.
import { availableParallelism } from "node:os";
import { isProblem, notice, option, phrase } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Example } from "@x/regex-synth";
import * as v from "valibot";
import { choice, count, isText, kind, number, SWITCH, TEXT, TEXTS } from "../../options/kinds.js";
import { optional, type Settled, valuesOf, withDefault } from "../../options/option.js";
import { INPUT_OPTIONS, OUTPUT, OUTPUT_OPTIONS, type Output } from "../../options/rows.js";
import { openOutput } from "../../outputs/outputs.js";
import { optionError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping, RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import type { Run } from "../../run/run.js";
import { runRows } from "../../run/run-rows.js";
import { formatCount } from "../../text.js";
import { readPatterns } from "./read-patterns.js";

/** How a pattern gets its examples. These go to `sampleTask` under the same names. */
const TASK_OPTIONS = {
  seed: withDefault(count(0), 0, "the same seed gives the same rows"),
  examples: withDefault(choice("literal", "pragmatic"), "pragmatic", "any that are true, or those that teach"),
  askListener: optional(SWITCH, "also teach against the listener's guesses, which is far slower"),
  maxExamples: withDefault(count(1, 100), 10, "the most examples in a context"),
};

const OPTIONS = {
  count: optional(count(1), "the number of tasks, each a pattern with its examples", { letter: "n" }),
  grammar: optional(choice("mixed", "prax"), "the source of random patterns", { otherwise: "mixed" }),
  patterns: optional(
    kind<string | readonly string[]>(v.union([TEXT.schema, TEXTS.schema]), "a file, or a list of patterns"),
    "your own patterns: one on each line, or rows with pattern or target",
    { path: "read" },
  ),
  ...TASK_OPTIONS,
  role: optional(choice("listener", "speaker"), "write this model's rows for PraX", {
    otherwise: "listener for a .tsv file",
  }),
  prefixes: optional(SWITCH, "give a row for the first example, for the first two, and so on"),
  labelPosition: optional(choice("prefix", "suffix"), "where labels stand", {
    otherwise: "suffix; prefix for a speaker",
  }),
  indexed: optional(SWITCH, "open each example with an <extra_id_N> token", {
    otherwise: "only in PraX's rows",
    whenOff: "put a separator between examples",
  }),
  separator: optional(TEXT, "what stands between examples", { otherwise: "a space" }),
  validation: optional(number(0), "the share or number of tasks to set apart, with patterns of their own"),
  validationOutput: optional(OUTPUT, "where those go", {
    otherwise: "NAME.validation.EXTENSION beside the output",
    path: "written",
  }),
  workers: INPUT_OPTIONS.workers,
  ...OUTPUT_OPTIONS,
};

type RegexDatasetOptions = Settled<typeof OPTIONS>;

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
export const generateRegexDataset = defineJob({
  name: "regex dataset",
  help: "Generate rows for training a ByT5 listener or speaker",
  details: "An output whose name ends in .tsv is the file that PraX's own trainer reads.",
  examples: [
    "tokenprep regex dataset --count 10000 --seed 1 -o listener.parquet",
    "tokenprep regex dataset --count 100000 --grammar prax --examples literal --validation 1000 -o listener.tsv",
    "tokenprep regex dataset --patterns mine.txt --role speaker --prefixes -o speaker.tsv",
  ],
  options: OPTIONS,
  purpose: "training",
  map: mapPatterns,

  async run(given, run): Promise<Report> {
    const { output, validationOutput: _, patterns, validation, ...rest } = given;
    const validationOutput = validationOutputOf(given);
    const role = given.role ?? ([output, validationOutput].some(isTsv) ? "listener" : undefined);
    const options = { ...rest, role };
    run.protect([], { validationOutput });
    const mapping = await mapPatterns(options);
    const { total, tasks } = await planTasks(given, run);

    const types: ColumnTypes = { context: "string", ...(role && { bos_token: "string" }), target: "string" };
    const outputs = [await openSplit(output, types, run), await openSplit(validationOutput, types, run)];
    const write = ({ isApart, ...row }: Row): unknown => outputs[Number(isApart)].add(row);
    const worthwhile = Math.ceil(total / TASKS_WORTH_A_THREAD[given.examples]);
    const workers = given.workers ?? Math.min(availableParallelism(), worthwhile);
    const progress: Run["progress"] = ({ rows }) => run.progress({ rows, share: rows / total });
    const report = await runRows(
      mapping,
      { inputs: tasks, output: write, workers },
      { ...run, progress },
      { workerOptions: options },
    );
    // The output comes last, so that whoever sees it can count on the validation rows too.
    for (const split of outputs.toReversed()) await split.commit();
    return report;
  },

  closingLines: ({ counts }, { validation }) =>
    validation ? [`${formatCount(counts.validation_rows ?? 0)} of them went to the validation file`] : [],
});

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

async function mapPatterns(options: RegexDatasetOptions): Promise<Mapping> {
  const { examplesToString, sampleTask, trainingRows } = await import("@x/regex-synth");
  const { role, prefixes, labelPosition, indexed, separator } = options;
  const [sampling, layout] = [valuesOf(TASK_OPTIONS, options), { labelPosition, indexed, separator }];
  if (role && separator !== undefined) {
    throw optionError(
      phrase`PraX's rows have separators of their own, so ${option("separator")} does not go with them`,
    );
  }
  // A wrong layout is a fault of the options, and not of the first row.
  examplesToString([], layout);

  function canBeWritten(example: Example): boolean {
    try {
      return examplesToString([example], layout) !== "";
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
    return contexts.map((told) => ({ context: examplesToString(told, layout), target }));
  }

  return {
    input: { batchRows: options.examples === "literal" ? undefined : 8 },
    output: { addsPlace: false },
    mapRow(row, context): Row[] {
      const { pattern, isApart } = row as PlannedTask;
      const task = sampleTask(pattern, { ...sampling, index: context.place.row });
      const rows = role
        ? trainingRows(task, { role, prefixes, labelPosition, indexed })
        : plainRows(pattern, task.examples, context);
      if (isApart) context.count("validation_rows", rows.length);
      return rows.map((each) => ({ ...each, isApart }));
    },
  };
}
