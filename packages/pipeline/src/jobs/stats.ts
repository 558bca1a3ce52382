// How long a dataset's rows are, and what each maximum length would cost. The costs are not estimates: a row that is
// over a limit is encoded again with that limit, by the same rules as in `chat`.
import type { ChatEncoder, Conversation } from "@x/chat-formats";
import type { Row } from "@x/dataset-io";
import { dataError, problemOf } from "../pipeline-error.js";
import { measure } from "../recipe/part-job.js";
import type { JobDefinition, JobThread, RowContext, RowJob } from "../run/job.js";
import { type OptionRules, valueThat } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { withRun } from "../run/run.js";
import { runRows } from "../run/run-job.js";
import { openChatEncoder, trainerRows } from "../setup/labels.js";
import { CHAT, type ChatOptions, setUpChat } from "./chat.js";

const WRITING_OPTIONS = ["output", "pack", "packWindow", "trainer"] as const;

/** Options of `measureChat`: those of `prepareChat`, less the ones about its output. */
export interface MeasureChatOptions extends Omit<ChatOptions, (typeof WRITING_OPTIONS)[number] | "maxLength"> {
  /** The limits to try. Default: the powers of two from 256 up to the first that holds every row. */
  readonly maxLength?: number | readonly number[];
}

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
  /** In tokens. A preference pair is as long as its longer side. */
  readonly lengths: Readonly<Record<"min" | "median" | "p90" | "p99" | "max" | "mean", number>>;
  readonly limits: readonly LimitCost[];
}

const DEFAULT_LIMITS = Array.from({ length: 10 }, (_, power) => 256 * 2 ** power);
const MAX_LIMITS = 32;

function limitsOf({ maxLength = DEFAULT_LIMITS }: MeasureChatOptions): number[] {
  return [...new Set([maxLength].flat())].sort((first, second) => first - second);
}

function areLimits(value: unknown): boolean {
  const limits: unknown[] = [value].flat();
  const isLimit = (limit: unknown): boolean => Number.isSafeInteger(limit) && (limit as number) >= 1;
  return limits.length >= 1 && limits.length <= MAX_LIMITS && limits.every(isLimit);
}

const READING_RULES = Object.entries(CHAT.options).filter(([name]) => !WRITING_OPTIONS.some((each) => each === name));

export const STATS: JobDefinition<MeasureChatOptions> = {
  name: "stats",
  options: {
    ...(Object.fromEntries(READING_RULES) as OptionRules<MeasureChatOptions>),
    maxLength: valueThat(areLimits, `a whole number of at least 1, or a list of up to ${MAX_LIMITS}`),
  },

  async setUp(options: MeasureChatOptions, thread: JobThread): Promise<RowJob> {
    let conversation: Conversation = { messages: [] };
    const chat = await setUpChat({ ...options, maxLength: undefined, overflow: undefined }, thread, (read) => {
      conversation = read;
    });
    const limits = limitsOf(options);
    const encoders = await Promise.all(
      limits.map((maxLength) => openChatEncoder(chat.tokenizer, { ...options, maxLength }, thread, chat.pictures)),
    );
    return {
      input: chat.input,
      addsPlace: false,
      run(row: Row, context: RowContext): Row {
        const whole = chat.run(row, context).map(measure);
        const silent: RowContext = { ...context, count(): void {}, warn(): void {} };
        const longest = Math.max(...whole.map(({ length }) => length));
        // The limits rise, so these are the first few.
        const shortened = encoders
          .filter((_, at) => limits[at] < longest)
          .map((encoder) => measureShortened(encoder, conversation, silent));
        return { whole, shortened } satisfies MeasuredRow;
      },
    };
  },
};

function measureShortened(encoder: ChatEncoder, conversation: Conversation, context: RowContext): Sizes {
  try {
    return trainerRows(encoder, conversation, context).map(measure);
  } catch (error) {
    // The row is good without the limit, so the limit is what `chat` would refuse it for.
    if (problemOf(error)) return [];
    throw error;
  }
}

type Sizes = readonly ReturnType<typeof measure>[];
type MeasuredRow = { readonly whole: Sizes; readonly shortened: readonly Sizes[] };

/**
 * Measures raw conversations without writing them, as `tokenprep stats` does.
 *
 * @example
 * const { statistics } = await measureChat({ inputs: ["train.json"], tokenizer: "Qwen/Qwen3-8B" });
 * statistics.limits; // [{ maxLength: 256, cutRows: 12, droppedRows: 3, … }, …]
 */
export function measureChat(options: MeasureChatOptions): Promise<Report & { readonly statistics: ChatStatistics }> {
  return withRun(STATS.options, options, async (run) => {
    const samplesByLength = new Map<number, number>();
    const costs = limitsOf(options).map((maxLength) => ({
      maxLength,
      cutRows: 0,
      droppedRows: 0,
      tokens: 0,
      trainedTokens: 0,
    }));
    function add(row: Row): void {
      const { whole, shortened } = row as MeasuredRow;
      for (const { length } of whole) samplesByLength.set(length, (samplesByLength.get(length) ?? 0) + 1);
      for (const [at, cost] of costs.entries()) {
        if (shortened[at]) cost[shortened[at].length > 0 ? "cutRows" : "droppedRows"]++;
        for (const { tokens, trained } of shortened[at] ?? whole) {
          cost.tokens += tokens;
          cost.trainedTokens += trained;
        }
      }
    }
    const job = await STATS.setUp(options, run);
    const report = await runRows(job, { ...options, output: add }, run, { job: STATS.name, options });
    if (samplesByLength.size === 0 && !options.shard) throw dataError("there are no rows to measure");

    const lengths = summarize(samplesByLength);
    const isOfInterest = ({ maxLength }: LimitCost, at: number): boolean => at === 0 || maxLength / 2 < lengths.max;
    const limits = options.maxLength === undefined ? costs.filter(isOfInterest) : costs;
    const { tokens = 0, trained_tokens: trainedTokens = 0 } = report.counts;
    return { ...report, rowsOut: 0, statistics: { tokens, trainedTokens, lengths, limits } };
  });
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
