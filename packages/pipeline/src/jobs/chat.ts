import type { ChatEncoder, Conversation, MessageImage, Pack, PictureExpander } from "@x/chat-formats";
import { type LabelledTokens, notice, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { TRAINER_OPTIONS, type TrainerOptions, trainerOutput } from "../outputs/trainers/trainer-folder.js";
import { dataError, optionError } from "../pipeline-error.js";
import type { JobDefinition, JobThread, RowContext, RowJob, RowStage } from "../run/job.js";
import { BOOLEAN, count } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import {
  CONVERSATION_OPTIONS,
  type ConversationOptions,
  keptColumns,
  openConversationReader,
} from "../setup/conversations.js";
import { LABEL_OPTIONS, type LabelOptions, openChatEncoder, trainerRows } from "../setup/labels.js";
import { openPictures, PICTURE_OPTIONS, type PictureOptions } from "../setup/pictures.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `prepareChat`. */
export interface ChatOptions
  extends RowOptions,
    TokenizerOptions,
    ChatTemplateOptions,
    ConversationOptions,
    PictureOptions,
    LabelOptions,
    TrainerOptions {
  /** Fit several samples into each row of `maxLength` tokens, with `position_ids`. */
  readonly pack?: boolean;
  /** How many samples are fitted together. Default: 1000. */
  readonly packWindow?: number;
}

/**
 * Turns conversations into token ids with exact loss masks, as `tokenprep chat` does. The report counts `tokens`,
 * `trained_tokens`, `cut_tokens` and `pictures`.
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
export const IMAGE_TYPES: ColumnTypes = { images: { list: "picture" } };

export const CHAT: JobDefinition<ChatOptions> = {
  name: "chat",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...TEMPLATE_OPTIONS,
    ...CONVERSATION_OPTIONS,
    ...PICTURE_OPTIONS,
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
  readonly pictures?: PictureExpander;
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
  // To keep `images` is to have the output's own column of that name on every row.
  const keepsImages = options.keep?.includes("images");
  const keep = options.keep?.filter((name) => name !== "images");
  const reader = await openConversationReader({ ...options, keep });
  const tokenizer = await openTokenizer(options, thread);
  const pictures = await openPictures(tokenizer, options);
  const imagesColumn = (images: readonly MessageImage[] = []): Row | undefined =>
    images.length > 0 || keepsImages ? { images: pictures.column(images) } : undefined;
  const encoder = await openChatEncoder(tokenizer, options, thread, pictures.expander);
  for (const found of encoder.describeTemplate().notices) thread.notify(found);
  const { maxLength = Number.POSITIVE_INFINITY } = tokenizer.config;
  const overModelLength = notice(
    "over-model-length",
    phrase`longer than the model's ${maxLength} tokens; see ${option("maxLength")}`,
  );
  return {
    tokenizer,
    encoder,
    pictures: pictures.expander,
    input: { ...reader.input, forTraining: true },
    vocabularySize: tokenizer.vocabSize,
    types: { ...SAMPLE_TYPES, ...PAIR_TYPES, ...KTO_TYPES, ...IMAGE_TYPES },
    keepsColumns: Boolean(keep?.length),
    optionalColumn: pictures.expander && "images",
    tableTypes: (first) => ({
      ...(first?.chosen_ids ? PAIR_TYPES : first?.completion_ids ? KTO_TYPES : SAMPLE_TYPES),
      ...((keepsImages || first?.images !== undefined) && IMAGE_TYPES),
    }),
    stage,
    openOutput,
    run(row, context): Row[] {
      const conversation = pictures.locate(reader.read(row, context), context);
      onConversation?.(conversation);
      const rows = trainerRows(encoder, conversation, context, imagesColumn);
      if (rows.length === 0) return context.drop("too-long", phrase`longer than ${option("maxLength")}`);
      if (stage && !rows[0].input_ids) throw dataError("preference and KTO rows cannot be packed");
      if (rows.some(({ input_ids: ids }) => ids instanceof Int32Array && ids.length > maxLength)) {
        context.warn(overModelLength);
      }
      return conversation.kept ? rows.map((tokens) => ({ ...tokens, ...keptColumns(conversation, ["label"]) })) : rows;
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
    ...(samples.some(({ images }) => images) && { images: samples.flatMap(({ images }) => images ?? []) }),
    ...keptInPack(samples),
  });
  return {
    // A pack has no attention mask: with one, transformers would ignore the positions and attend across samples.
    types: (namesFiles) => ({
      rows: { list: "int64" },
      ...(namesFiles && { files: { list: "string" } }),
      ...tokenColumnTypes("input_ids", "labels", "position_ids", "seq_lengths"),
      ...IMAGE_TYPES,
    }),
    push: (row) => packer.push(Object.assign({ ids: row.input_ids }, row) as Sample).map(toRow),
    end: () => packer.end().map(toRow),
  };
}

const PACKED_COLUMNS = new Set(["dataset", "row", "file", "ids", "images", ...Object.keys(SAMPLE_TYPES)]);

/** A column that was kept becomes a list, with a value for each sample. */
function keptInPack(samples: readonly Row[]): Row {
  const names = new Set(samples.flatMap((sample) => Object.keys(sample).filter((name) => !PACKED_COLUMNS.has(name))));
  return Object.fromEntries(Array.from(names, (name) => [name, samples.map((sample) => sample[name] ?? null)]));
}
