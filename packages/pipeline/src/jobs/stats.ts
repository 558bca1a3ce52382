// How long a dataset's rows are, and what each maximum length would cost. The costs are not estimates: a row that is
// over a limit is encoded again with that limit, by the same rules as in `chat`.
import { isDeepStrictEqual } from "node:util";
import type { ChatEncoder, Conversation } from "@x/chat-formats";
import * as v from "valibot";
import { measure, type SampleSize, tokensOf } from "../chat/sample.js";
import { describeSplits } from "../chat/split-rows.js";
import { LABEL_OPTIONS, SAMPLE_OPTIONS } from "../options/chat.js";
import { count, kind, splitAtCommas } from "../options/kinds.js";
import { optional, type Settled } from "../options/option.js";
import { JSON_OPTIONS } from "../options/printing.js";
import { INPUT_OPTIONS } from "../options/rows.js";
import { dataError, problemOf } from "../pipeline-error.js";
import { defineJob } from "../run/define-job.js";
import type { JobThread, Mapping } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { runRows } from "../run/run-rows.js";
import { loadChat, openChatMapping } from "../setup/chat.js";
import { openPictureFiles } from "../setup/pictures.js";
import { formatCount, formatShare, formatTable } from "../text.js";

/** What one maximum length would do. */
interface LimitCost {
  readonly maxLength: number;
  /** The rows that would be shortened, and those of which nothing could be trained. */
  readonly cutRows: number;
  readonly droppedRows: number;
  /** What would be left. */
  readonly tokens: number;
  readonly trainedTokens: number;
}

/** The sizes of a dataset's rows under one tokenizer and template. */
export interface ChatStatistics {
  readonly tokens: number;
  readonly trainedTokens: number;
  /** The rows that give several samples, and how many of `tokens` those have beyond each row's longest. */
  readonly split: { readonly rows: number; readonly samples: number; readonly extraTokens: number };
  /** The turns that are not trained as they are served, where `splitTurns` is off. */
  readonly unservedTurns: number;
  /** Of the samples, in tokens. A preference pair is as long as its longer side. */
  readonly lengths: Readonly<Record<"min" | "median" | "p90" | "p99" | "max" | "mean", number>>;
  readonly limits: readonly LimitCost[];
}

const DEFAULT_LIMITS = Array.from({ length: 10 }, (_, power) => 256 * 2 ** power);
const MAX_LIMITS = 32;

const LIMIT = count(1);
const LIMITS = kind<number | readonly number[]>(
  v.union([LIMIT.schema, v.pipe(v.array(LIMIT.schema), v.minLength(1), v.maxLength(MAX_LIMITS))]),
  `${LIMIT.wanted}, or a list of up to ${MAX_LIMITS}`,
  { placeholder: "n,…", parse: (text, earlier = []) => [earlier, splitAtCommas(text).map(Number)].flat() },
);

const OPTIONS = {
  ...SAMPLE_OPTIONS,
  maxLength: optional(LIMITS, "the limits to try", {
    otherwise: "powers of two",
    heading: LABEL_OPTIONS.maxLength.heading,
  }),
  ...INPUT_OPTIONS,
};

type Options = Settled<typeof OPTIONS>;

/** A row's samples without a limit, and under each of the limits that shorten it. */
interface MeasuredRow {
  readonly whole: readonly SampleSize[];
  readonly shortened: readonly (readonly SampleSize[])[];
}

/**
 * Measures raw conversations without writing them, as `tokenprep stats` does.
 *
 * @example
 * const { statistics } = await measureChat({ inputs: ["train.json"], tokenizer: "Qwen/Qwen3-8B" });
 * statistics.limits; // [{ maxLength: 256, cutRows: 12, droppedRows: 3, … }, …]
 */
export const measureChat = defineJob({
  name: "stats",
  help: "Measure raw conversations, and what each length limit would cost",
  examples: [
    "tokenprep stats train.json --tokenizer Qwen/Qwen3-8B",
    "tokenprep stats train.json --tokenizer Qwen/Qwen3-8B --max-length 3000,6000 --overflow drop",
  ],
  options: OPTIONS,
  purpose: "training",
  map: mapSizes,

  async run(options, run): Promise<Report & { readonly statistics: ChatStatistics }> {
    const samplesByLength = new Map<number, number>();
    const costs = limitsOf(options).map((maxLength) => ({
      maxLength,
      cutRows: 0,
      droppedRows: 0,
      tokens: 0,
      trainedTokens: 0,
    }));
    function push({ whole, shortened }: MeasuredRow): [] {
      for (const { length } of whole) samplesByLength.set(length, (samplesByLength.get(length) ?? 0) + 1);
      for (const [at, cost] of costs.entries()) {
        if (shortened[at]) cost[shortened[at].length > 0 ? "cutRows" : "droppedRows"]++;
        for (const { tokens, trained } of shortened[at] ?? whole) {
          cost.tokens += tokens;
          cost.trainedTokens += trained;
        }
      }
      return [];
    }
    const mapping = { ...(await mapSizes(options, run)), gatherer: { push } };
    const report = await runRows(mapping, options, run, { workerOptions: options });
    if (samplesByLength.size === 0 && !options.shard) throw dataError("there are no rows to measure");

    const lengths = summarize(samplesByLength);
    const isOfInterest = ({ maxLength }: LimitCost, at: number): boolean => at === 0 || maxLength / 2 < lengths.max;
    const limits = options.maxLength === undefined ? costs.filter(isOfInterest) : costs;
    const { tokens = 0, trained_tokens: trainedTokens = 0, unserved_turns: unservedTurns = 0 } = report.counts;
    const { split_rows: rows = 0, split_samples: samples = 0, split_tokens: extraTokens = 0 } = report.counts;
    const split = { rows, samples, extraTokens };
    return { ...report, statistics: { tokens, trainedTokens, split, unservedTurns, lengths, limits } };
  },

  printOptions: JSON_OPTIONS,
  print: ({ rows: { written: rows }, counts, statistics }, { json }) =>
    json ? JSON.stringify({ rows, ...statistics }) : describe(rows, statistics, describeSplits(counts)),
});

function limitsOf({ maxLength = DEFAULT_LIMITS }: Options): number[] {
  return [...new Set([maxLength].flat())].sort((first, second) => first - second);
}

async function mapSizes(options: Options, thread: JobThread): Promise<Mapping<MeasuredRow>> {
  const unlimited = { ...options, maxLength: undefined };
  const { input, tokenizer, read, samplesOf } = await openChatMapping({ ...unlimited, overflow: undefined }, thread);
  const { chat, loaded } = await loadChat(unlimited, thread);
  const pictures = chat.createPictures(tokenizer, options.pictureFamilies, openPictureFiles(options));
  const limits = limitsOf(options);
  const encoders = limits.map((maxLength) => chat.createEncoder(tokenizer, { ...loaded, maxLength }, pictures));
  return {
    input,
    mapRow(row, context): MeasuredRow {
      const conversation = read(row, context);
      const whole = samplesOf(conversation, context).map(measure);
      const longest = Math.max(...whole.map(({ length }) => length));
      // The limits rise, so these are the first few.
      // A window moves before it is full, to leave room for a reply.
      const reach = options.overflow === "window" ? (longest * 4) / 3 : longest;
      const shortened = encoders
        .filter((_, at) => limits[at] < reach)
        .map((encoder) => measureShortened(encoder, conversation));
      while (shortened.length > 0 && isDeepStrictEqual(shortened.at(-1), whole)) shortened.pop();
      return { whole, shortened };
    },
  };
}

function measureShortened(encoder: ChatEncoder, conversation: Conversation): SampleSize[] {
  try {
    return tokensOf(encoder.encodeAny(conversation)).map(measure);
  } catch (error) {
    // The row is good without the limit, so the limit is what `chat` would refuse it for.
    if (problemOf(error)) return [];
    throw error;
  }
}

function summarize(samplesByLength: ReadonlyMap<number, number>): ChatStatistics["lengths"] {
  const sorted = [...samplesByLength].sort(([first], [second]) => first - second);
  const samples = sorted.reduce((sum, [, count]) => sum + count, 0);
  /** The least length that holds this share of the samples. */
  function holding(share: number): number {
    let held = 0;
    for (const [length, count] of sorted) {
      held += count;
      if (held >= share * samples) return length;
    }
    return 0;
  }
  const mean = sorted.reduce((sum, [length, count]) => sum + length * count, 0) / (samples || 1);
  return { min: holding(0), median: holding(0.5), p90: holding(0.9), p99: holding(0.99), max: holding(1), mean };
}

function describe(rows: number, { tokens, trainedTokens, lengths, limits }: ChatStatistics, splits: string[]): string {
  const table = limits.map((limit) => [
    ...[limit.maxLength, limit.cutRows, limit.droppedRows].map((count) => formatCount(count)),
    formatShare(tokens - limit.tokens, tokens),
    formatShare(trainedTokens - limit.trainedTokens, trainedTokens),
  ]);
  const header = ["max length", "rows cut", "rows dropped", "tokens lost", "trained lost"];
  const sizes = Object.entries(lengths).map(([name, length]) => `${name} ${formatCount(Math.round(length))}`);
  return [
    `${formatCount(rows, "row")}, ${formatCount(tokens, "token")}, ${formatShare(trainedTokens, tokens)} trained`,
    ...splits,
    `lengths: ${sizes.join(", ")}`,
    "",
    ...formatTable([header, ...table], (first) => first.padStart(10), 14),
  ].join("\n");
}
