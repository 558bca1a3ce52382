import { option, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Dialect } from "@x/regex-synth";
import { optionError } from "../../pipeline-error.js";
import type { JobDefinition, RowJob } from "../../run/job.js";
import { BOOLEAN, choice, count } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { openTaskReader, TASK_LAYOUT_OPTIONS, TASK_TYPES, type TaskLayoutOptions } from "./tasks.js";

/** Options of `synthesizeTasks`. Each row of its `inputs` has `examples`: `[[text, "+" or "-"]]`, or a `context`. */
export interface SynthesizeTasksOptions extends RowOptions, TaskLayoutOptions {
  /** The most patterns to give. Default: 5. */
  readonly top?: number;
  /** For each task, in milliseconds. Default: none. */
  readonly timeBudget?: number;
  /** Spell the patterns for this engine. */
  readonly dialect?: Dialect;
  /** With `dialect`, patterns match only a whole text. */
  readonly anchored?: boolean;
  /** Add each pattern's `readings`, and the texts that it `takes` and `refuses`. */
  readonly explain?: boolean;
}

/**
 * Finds the patterns that each row's examples most likely mean, as `tokenprep regex synth --tasks` does. Of the rows that
 * have a `target`, the report counts all as `targets`, and `targets_first` and `targets_found`.
 */
export function synthesizeTasks(options: SynthesizeTasksOptions): Promise<Report> {
  return runJob(REGEX_SYNTH, options);
}

const TEXT_LISTS = { list: { list: "string" } } as const;
const EXPLANATION_TYPES = { readings: { list: "string" }, takes: TEXT_LISTS, refuses: TEXT_LISTS } as const;

export const REGEX_SYNTH: JobDefinition<SynthesizeTasksOptions> = {
  name: "regex synth",
  options: {
    ...ROW_OPTIONS,
    ...TASK_LAYOUT_OPTIONS,
    top: count(1, 100),
    timeBudget: count(0),
    dialect: choice("javascript", "python", "re2"),
    anchored: BOOLEAN,
    explain: BOOLEAN,
  },

  async setUp({ top = 5, timeBudget, dialect, anchored, explain, ...layout }: SynthesizeTasksOptions): Promise<RowJob> {
    if (anchored && !dialect) throw optionError(phrase`${option("anchored")} needs ${option("dialect")}`);
    const { explainPattern, printPattern, synthesize } = await import("@x/regex-synth");
    const tasks = await openTaskReader(layout);
    return {
      input: tasks.input,
      types: {
        ...TASK_TYPES,
        patterns: { list: "string" },
        scores: { list: "float64" },
        is_list: { list: "bool" },
        ms: "float64",
        ...(explain && EXPLANATION_TYPES),
      },
      batchRows: 8,
      run(row, context): Row {
        const task = tasks.read(row);
        const started = performance.now();
        const candidates = synthesize(task.examples, { top, timeBudget });
        const ms = Math.round(10 * (performance.now() - started)) / 10;
        const patterns = candidates.map(({ pattern }) => pattern);
        const explanations = explain ? patterns.map(explainPattern) : undefined;
        return {
          id: task.id,
          rank: tasks.rankTarget(task, patterns, context),
          patterns: dialect ? patterns.map((pattern) => printPattern(pattern, { dialect, anchored })) : patterns,
          scores: candidates.map(({ score }) => Math.round(1e4 * score) / 1e4),
          is_list: candidates.map(({ isList = false }) => isList),
          ms,
          ...(explanations && {
            readings: explanations.map(({ reading }) => reading),
            takes: explanations.map(({ matches }) => matches),
            refuses: explanations.map(({ rejects }) => rejects),
          }),
        };
      },
    };
  },
};
