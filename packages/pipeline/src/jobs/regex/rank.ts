// PraX's last step: a model proposes many candidates, and those that are true are put in a pragmatic order.

import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Example, ScoredPattern } from "@x/regex-synth";
import { choice, count, isText } from "../../options/kinds.js";
import { type Settled, withDefault } from "../../options/option.js";
import { ROW_OPTIONS } from "../../options/rows.js";
import { dataError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping } from "../../run/mapping.js";
import { formatCount } from "../../text.js";
import { describeAccuracy, openTaskReader, TASK_LAYOUT_OPTIONS, TASK_TYPES, type TaskReader } from "./tasks.js";

const OPTIONS = {
  role: withDefault(
    choice("listener", "speaker"),
    "listener",
    "a listener's candidates are patterns, and a speaker's are examples",
  ),
  top: withDefault(count(1), 5, "the most candidates to keep"),
  ...TASK_LAYOUT_OPTIONS,
  ...ROW_OPTIONS,
};

type Options = Settled<typeof OPTIONS>;

/**
 * Filters and ranks a model's candidates, as `tokenprep regex rank` does. The report counts `candidates` and `kept`,
 * and the accuracy as that of `synthesizeTasks` does.
 *
 * @example
 * const inputs = [{ examples: [["12", "+"]], candidates: [".+", "[0-9]+", "("], scores: [-1, -2, -3] }];
 * await rankRegexCandidates({ inputs, output: "ranked.jsonl" });
 */
export const rankRegexCandidates = defineJob({
  name: "regex rank",
  help: "Filter a model's patterns or examples, and rank them pragmatically",
  details: "Each row has examples or a context, and candidates. It may have their scores, as logs of probabilities.",
  examples: ["tokenprep regex rank beams.jsonl", "tokenprep regex rank spoken.jsonl --role speaker --top 1"],
  options: OPTIONS,
  purpose: "other",

  async map(options): Promise<Mapping> {
    const tasks = await openTaskReader(options);
    const mapping = await (options.role === "speaker" ? mapSpeaker : mapListener)(tasks, options);
    const jsonColumns = ["examples", "candidates", "scores", "rivals"];
    return { ...mapping, input: { ...tasks.input, jsonColumns, batchRows: 16 } };
  },

  closingLines: (report) => [
    `${formatCount(report.counts.kept ?? 0)} of ${formatCount(report.counts.candidates ?? 0, "candidate")} kept`,
    ...describeAccuracy(report),
  ],
});

async function mapListener(tasks: TaskReader, { top }: Options): Promise<Mapping> {
  const { rankPatterns } = await import("@x/regex-synth");
  return {
    output: { types: { ...TASK_TYPES, patterns: { list: "string" }, scores: { list: "float64" } } },
    mapRow(row, context): Row {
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

async function mapSpeaker(tasks: TaskReader, options: Options): Promise<Mapping> {
  const { rankExamples, stringToExamples } = await import("@x/regex-synth");
  const { top, labelPosition = "prefix" } = options;
  const isCandidate = (value: unknown): value is string | Example =>
    isText(value) || (Array.isArray(value) && value.length === 2 && value.every(isText));
  return {
    output: { types: { id: "string", examples: { list: { list: "string" } }, scores: { list: "float64" } } },
    mapRow(row, context): Row {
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
