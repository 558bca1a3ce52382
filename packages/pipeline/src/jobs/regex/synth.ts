import { option, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Candidate, Example, Interview } from "@x/regex-synth";
import { count, SWITCH } from "../../options/kinds.js";
import { optional, type Settled, withDefault } from "../../options/option.js";
import { ROW_OPTIONS } from "../../options/rows.js";
import { optionError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping } from "../../run/mapping.js";
import { emptyTally, type Report, toReport } from "../../run/report.js";
import type { Run } from "../../run/run.js";
import { runRows } from "../../run/run-rows.js";
import { formatShare, terminalSafe } from "../../text.js";
import {
  describeExplanation,
  EXAMPLE_OPTIONS,
  examplesOf,
  LIST_WARNING,
  openSpeller,
  SPELLING_OPTIONS,
  type SpeltPattern,
} from "./patterns.js";
import { describeAccuracy, openTaskReader, TASK_LAYOUT_OPTIONS, TASK_TYPES } from "./tasks.js";

const OPTIONS = {
  ...EXAMPLE_OPTIONS,
  top: withDefault(count(1, 100), 5, "the most patterns to give"),
  timeBudget: optional(count(0), "give the best patterns so far after this long", { placeholder: "ms" }),
  interactive: optional(SWITCH, "narrow the patterns by a few questions"),
  ...SPELLING_OPTIONS,
  ...TASK_LAYOUT_OPTIONS,
  ...ROW_OPTIONS,
  inputs: optional(
    ROW_OPTIONS.inputs,
    'rows of examples: [[text, "+" or "-"]] or a context, and perhaps id and target',
    {
      isArgument: false,
      flag: "tasks",
    },
  ),
};

type Options = Settled<typeof OPTIONS>;

/** What `synthesizeTasks` did. */
export interface SynthesisReport extends Report {
  /** Without `inputs`: the patterns for `match` and `reject`, best first. */
  readonly candidates?: readonly (Candidate & SpeltPattern)[];
  /** With `interactive`: the questions came to their end, and the user did not cut them short. */
  readonly isDone?: boolean;
}

/**
 * Finds the patterns that some examples most likely mean, as `tokenprep regex synth` does: those in `match` and `reject`,
 * or those in each row of `inputs`. Of the rows that have a `target`, the report counts all as `targets`, and
 * `targets_first` and `targets_found`.
 */
export const synthesizeTasks = defineJob({
  name: "regex synth",
  help: "Find the patterns that some examples most likely mean",
  details:
    "Patterns are printed best first, each with the chance that it is the one meant. They are unanchored, for a full match.",
  examples: [
    "tokenprep regex synth --match 2024-05 --match 1999-12 --reject 24-05",
    "tokenprep regex synth --tasks tasks.jsonl --top 10",
  ],
  options: OPTIONS,
  purpose: "other",
  map: mapTasks,

  async run(options, run): Promise<SynthesisReport> {
    const { inputs, interactive, top, timeBudget } = options;
    const examples = examplesOf(options);
    const [match, reject, tasks] = [option("match"), option("reject"), option("inputs")];
    if (inputs !== undefined) {
      if (examples.length > 0 || interactive) {
        throw optionError(phrase`${tasks} does not go with ${match}, ${reject} or ${option("interactive")}`);
      }
      return runRows(await mapTasks(options), { ...options, inputs }, run, { workerOptions: options });
    }
    if (examples.length === 0)
      throw optionError(phrase`give examples with ${match} and ${reject}, or a file of ${tasks}`);
    if (options.output !== undefined) throw optionError(phrase`${option("output")} needs ${tasks}`);
    const { synthesize } = await import("@x/regex-synth");
    const spell = await openSpeller(options);
    const interview = interactive ? await askUntilDone(examples, options, run) : undefined;
    const found = interview?.candidates ?? synthesize(examples, { top, timeBudget });
    const candidates = found.map((candidate) => ({ ...candidate, ...spell(candidate.pattern) }));
    return {
      ...toReport(emptyTally(), 0, run),
      candidates,
      ...(interview && { isDone: interview.question === undefined }),
    };
  },

  closingLines: (report) => (report.isDone ? ["No more questions."] : describeAccuracy(report)),
  print: ({ candidates = [] }) =>
    candidates
      .flatMap((each) => [
        `${formatShare(each.score, 1).padStart(6)}  ${each.pattern}${each.isList ? `  (${LIST_WARNING})` : ""}`,
        ...describeExplanation(each).map((line) => `          ${line}`),
      ])
      .map(terminalSafe)
      .join("\n"),
});

async function askUntilDone(
  examples: Example[],
  { top, timeBudget }: Options,
  { onQuestion }: Run,
): Promise<Interview> {
  if (!onQuestion) throw optionError(phrase`${option("interactive")} needs ${option("onQuestion")}`);
  const { startInterview } = await import("@x/regex-synth");
  let interview = startInterview(examples, { top, timeBudget });
  while (interview.question !== undefined) {
    const { question, candidates } = interview;
    const matches = await onQuestion(
      `Should ${JSON.stringify(question)} match?`,
      `Best so far: ${candidates[0].pattern}`,
    );
    if (matches === undefined) break;
    interview = interview.answer([question, matches ? "+" : "-"]);
  }
  return interview;
}

const TEXT_LISTS = { list: { list: "string" } } as const;
const EXPLANATION_TYPES = { readings: { list: "string" }, takes: TEXT_LISTS, refuses: TEXT_LISTS } as const;

async function mapTasks(options: Options): Promise<Mapping> {
  const { synthesize } = await import("@x/regex-synth");
  const { top, timeBudget, explain } = options;
  const [spell, tasks] = [await openSpeller(options), await openTaskReader(options)];
  return {
    input: { ...tasks.input, batchRows: 8 },
    output: {
      types: {
        ...TASK_TYPES,
        patterns: { list: "string" },
        scores: { list: "float64" },
        is_list: { list: "bool" },
        ms: "float64",
        ...(explain && EXPLANATION_TYPES),
      },
    },
    mapRow(row, context): Row {
      const task = tasks.read(row);
      const started = performance.now();
      const candidates = synthesize(task.examples, { top, timeBudget });
      const ms = Math.round(10 * (performance.now() - started)) / 10;
      const patterns = candidates.map(({ pattern }) => pattern);
      const spelt = patterns.map(spell);
      const explanations = spelt.flatMap(({ explanation }) => explanation ?? []);
      return {
        id: task.id,
        rank: tasks.rankTarget(task, patterns, context),
        patterns: spelt.map(({ pattern }) => pattern),
        scores: candidates.map(({ score }) => Math.round(1e4 * score) / 1e4),
        is_list: candidates.map(({ isList = false }) => isList),
        ms,
        ...(explain && {
          readings: explanations.map(({ reading }) => reading),
          takes: explanations.map(({ matches }) => matches),
          refuses: explanations.map(({ rejects }) => rejects),
        }),
      };
    },
  };
}
