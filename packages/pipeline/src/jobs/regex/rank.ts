// PraX's last step: a model proposes many candidates, and those that are true are put in a pragmatic order.
import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Example, ScoredPattern } from "@x/regex-synth";
import { dataError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import type { JobDefinition, RowJob } from "../../run/job.js";
import { choice, count, isText } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { openTaskReader, TASK_LAYOUT_OPTIONS, TASK_TYPES, type TaskLayoutOptions, type TaskReader } from "./tasks.js";

/** Options of `rankRegexCandidates`. Each row of its `inputs` is a task with a model's `candidates`. */
export interface RankCandidatesOptions extends RowOptions, TaskLayoutOptions {
  /** A listener's candidates are patterns, and a speaker's are next examples of the `target`. Default: `"listener"`. */
  readonly role?: "listener" | "speaker";
  /** The most candidates to keep. Default: 5. */
  readonly top?: number;
}

/**
 * Filters and ranks a model's candidates, as `tokenprep regex rank` does. The report counts `candidates` and `kept`,
 * and the accuracy as that of `synthesizeTasks` does.
 *
 * @example
 * const inputs = [{ examples: [["12", "+"]], candidates: [".+", "[0-9]+", "("], scores: [-1, -2, -3] }];
 * await rankRegexCandidates({ inputs, output: "ranked.jsonl" });
 */
export function rankRegexCandidates(options: RankCandidatesOptions): Promise<Report> {
  return runJob(REGEX_RANK, options);
}

export const REGEX_RANK: JobDefinition<RankCandidatesOptions> = {
  name: "regex rank",
  options: { ...ROW_OPTIONS, ...TASK_LAYOUT_OPTIONS, role: choice("listener", "speaker"), top: count(1) },

  async setUp(options: RankCandidatesOptions): Promise<RowJob> {
    const tasks = await openTaskReader(options);
    const job = await (options.role === "speaker" ? speakerJob : listenerJob)(tasks, options);
    const input = { ...tasks.input, jsonColumns: ["examples", "candidates", "scores", "rivals"] };
    return { ...job, input, batchRows: 16 };
  },
};

async function listenerJob(tasks: TaskReader, { top = 5 }: RankCandidatesOptions): Promise<RowJob> {
  const { rankPatterns } = await import("@x/regex-synth");
  return {
    types: { ...TASK_TYPES, patterns: { list: "string" }, scores: { list: "float64" } },
    run(row, context): Row {
      const task = tasks.read(row);
      const candidates = scoredPatterns(row);
      const ranked = rankPatterns(candidates, task.examples).slice(0, top);
      const patterns = ranked.map(({ pattern }) => pattern);
      context.count("candidates", candidates.length);
      context.count("kept", ranked.length);
      const rank = tasks.rankTarget(task, patterns, context);
      return { id: task.id, rank, patterns, scores: ranked.map(({ score }) => score) };
    },
  };
}

/** `scores` are logs of probabilities, as `sequences_scores` of `generate()`. */
function scoredPatterns(row: Row): (string | ScoredPattern)[] {
  const patterns = listColumn(row, "candidates", isText, "patterns");
  if ((row.scores ?? "") === "") return patterns;
  const scores = listColumn(row, "scores", (score) => typeof score === "number", "numbers");
  if (scores.length !== patterns.length) {
    throw dataError(phrase`there are ${patterns.length} candidates but ${scores.length} scores`);
  }
  if (scores.some((score) => score > 0)) {
    throw dataError(`"scores" must be logs of probabilities, but one is over 0. Take the log of each`);
  }
  return patterns.map((pattern, at) => ({ pattern, logProbability: scores[at] }));
}

async function speakerJob(tasks: TaskReader, options: RankCandidatesOptions): Promise<RowJob> {
  const { rankExamples, stringToExamples } = await import("@x/regex-synth");
  const { top = 5, labelPosition = "prefix" } = options;
  const isCandidate = (value: unknown): value is string | Example =>
    isText(value) || (Array.isArray(value) && value.length === 2 && value.every(isText));
  return {
    types: { id: "string", examples: { list: { list: "string" } }, scores: { list: "float64" } },
    run(row, context): Row {
      const {
        id,
        examples: given,
        target = textColumn(row, "target"),
      } = tasks.read("context" in row ? row : { examples: [], ...row });
      const beams = listColumn(row, "candidates", isCandidate, 'examples, each as "+text" or [text, "+"]');
      const candidates = beams.flatMap((beam) =>
        isText(beam)
          ? stringToExamples(beam, { labelPosition, indexed: true, skipMalformed: true }).slice(0, 1)
          : [beam],
      );
      const rivals = (row.rivals ?? "") === "" ? undefined : listColumn(row, "rivals", isText, "patterns");
      const ranked = rankExamples(target, candidates, { given, rivals }).slice(0, top);
      context.count("candidates", beams.length);
      context.count("kept", ranked.length);
      return { id, examples: ranked.map(({ example }) => example), scores: ranked.map(({ score }) => score) };
    },
  };
}

function listColumn<Item>(row: Row, name: string, holds: (item: unknown) => item is Item, items: string): Item[] {
  const value = row[name];
  const list = ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
  if (Array.isArray(list) && list.every(holds)) return list;
  const wrong = Array.isArray(list)
    ? phrase`it holds ${quote(list.find((item) => !holds(item)))}`
    : phrase`it is ${quote(value)}`;
  throw dataError(
    phrase`${quote(name)} must be a list of ${items}, but ${value === undefined ? "the row has none" : wrong}`,
  );
}
