import type { ChatEncoder, Conversation, Pack } from "@x/chat-formats";
import { type LabelledTokens, notice, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { dataError, optionError } from "../pipeline-error.js";
import type { JobDefinition, JobThread, RowContext, RowJob, RowStage } from "../run/job.js";
import { BOOLEAN, count } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { CONVERSATION_OPTIONS, type ConversationOptions, openConversationReader } from "../setup/conversations.js";
import { LABEL_OPTIONS, type LabelOptions, openChatEncoder, trainerRows } from "../setup/labels.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";
import { TRAINER_OPTIONS, type TrainerOptions, trainerOutput } from "../trainers/trainer-folder.js";

/** Options of `prepareChat`. */
export interface ChatOptions
  extends RowOptions,
    TokenizerOptions,
    ChatTemplateOptions,
    ConversationOptions,
    LabelOptions,
    TrainerOptions {
  /** Fit several samples into each row of `maxLength` tokens, with `position_ids`. */
  readonly pack?: boolean;
  /** How many samples are fitted together. Default: 1000. */
  readonly packWindow?: number;
}

/**
 * Turns conversations into token ids with exact loss masks, as `tokenprep chat` does. The report counts `tokens`,
 * `trained_tokens` and `cut_tokens`.
 *
 * @example
 * const report = await prepareChat({ inputs: ["train.json"], tokenizer: "Qwen/Qwen3-8B", output: "train.parquet" });
 */
export function prepareChat(options: ChatOptions): Promise<Report> {
  return runJob(CHAT, options);
}

const SAMPLE_TYPES: ColumnTypes = tokenColumnTypes("input_ids", "attention_mask", "labels");
const PAIR_TYPES: ColumnTypes = tokenColumnTypes("prompt_ids", "chosen_ids", "rejected_ids");
const KTO_TYPES: ColumnTypes = { ...tokenColumnTypes("prompt_ids", "completion_ids"), label: "bool" };

export const CHAT: JobDefinition<ChatOptions> = {
  name: "chat",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...TEMPLATE_OPTIONS,
    ...CONVERSATION_OPTIONS,
    ...LABEL_OPTIONS,
    ...TRAINER_OPTIONS,
    pack: BOOLEAN,
    packWindow: count(1, 100_000),
  },

  setUp: setUpChat,
};

/** The `chat` job, with what it has loaded. */
export interface ChatJob extends RowJob {
  readonly tokenizer: Tokenizer;
  readonly encoder: ChatEncoder;
  run(row: Row, context: RowContext): Row[];
}

/** Recipes and `stats` build on this job, and look at each row's conversation through `onConversation`. */
export async function setUpChat(
  options: ChatOptions,
  thread: JobThread,
  onConversation?: (conversation: Conversation) => void,
): Promise<ChatJob> {
  const openOutput = trainerOutput(options);
  const stage = options.pack ? await packingStage(options) : undefined;
  const reader = await openConversationReader(options);
  const tokenizer = await openTokenizer(options, thread);
  const encoder = await openChatEncoder(tokenizer, options, thread);
  for (const found of encoder.describeTemplate().notices) thread.notify(found);
  const { maxLength = Number.POSITIVE_INFINITY } = tokenizer.config;
  const overModelLength = notice(
    "over-model-length",
    phrase`longer than the model's ${maxLength} tokens; see ${option("maxLength")}`,
  );
  return {
    tokenizer,
    encoder,
    input: { ...reader.input, forTraining: true },
    vocabularySize: tokenizer.vocabSize,
    types: { ...SAMPLE_TYPES, ...PAIR_TYPES, ...KTO_TYPES },
    tableTypes: (first) => (first?.chosen_ids ? PAIR_TYPES : first?.completion_ids ? KTO_TYPES : SAMPLE_TYPES),
    stage,
    openOutput,
    run(row, context): Row[] {
      const conversation = reader.read(row, context);
      onConversation?.(conversation);
      const rows = trainerRows(encoder, conversation, context);
      if (rows.length === 0) return context.drop("too-long", phrase`longer than ${option("maxLength")}`);
      if (stage && !rows[0].input_ids) throw dataError("preference and KTO rows cannot be packed");
      if (rows.some(({ input_ids: ids }) => ids instanceof Int32Array && ids.length > maxLength)) {
        context.warn(overModelLength);
      }
      return rows;
    },
  };
}

export async function packingStage({
  maxLength,
  packWindow,
}: Pick<ChatOptions, "maxLength" | "packWindow">): Promise<RowStage> {
  if (maxLength === undefined) throw optionError(phrase`${option("pack")} needs ${option("maxLength")}`);
  type Sample = Row & LabelledTokens;
  const { createPacker } = await import("@x/chat-formats");
  const packer = createPacker<Sample>({ maxLength, window: packWindow });
  const toRow = ({ ids, labels, positionIds, samples }: Pack<Sample>): Row => ({
    ...(samples[0].dataset !== undefined && { datasets: samples.map(({ dataset }) => dataset) }),
    rows: samples.map(({ row }) => row),
    ...(samples[0].file !== undefined && { files: samples.map(({ file }) => file) }),
    input_ids: ids,
    labels,
    position_ids: positionIds,
    seq_lengths: samples.map((sample) => sample.ids.length),
  });
  return {
    // A pack has no attention mask: with one, transformers would ignore the positions and attend across samples.
    types: (namesFiles) => ({
      rows: { list: "int64" },
      ...(namesFiles && { files: { list: "string" } }),
      ...tokenColumnTypes("input_ids", "labels", "position_ids", "seq_lengths"),
    }),
    push: (row) => packer.push({ ...row, ids: row.input_ids } as Sample).map(toRow),
    end: () => packer.end().map(toRow),
  };
}
