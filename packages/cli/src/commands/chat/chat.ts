import type { Pack } from "@x/chat-formats";
import type { ColumnTypes } from "@x/dataset-io";
import type { Command } from "commander";
import {
  addRowFlags,
  type CliCommand,
  type Counts,
  dataError,
  formatCount,
  formatShare,
  integerFrom,
  printWarning,
  type Row,
  type RowFlags,
  type RowJob,
  type RowStage,
  usageError,
} from "../../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../../tokenizer-flags.js";
import { addFormatFlags, type FormatFlags, loadConversationReader } from "./format-flags.js";
import { addLabelFlags, type LabelFlags, loadChatEncoder, trainerRows } from "./label-flags.js";
import { addTemplateFlags, type TemplateFlags } from "./template-flags.js";

interface ChatFlags extends RowFlags, TokenizerFlags, TemplateFlags, FormatFlags, LabelFlags {
  readonly pack?: boolean;
  readonly packWindow?: number;
}

const IDS = { list: "int32" } as const;
const TYPES: ColumnTypes = {
  ...{ input_ids: IDS, attention_mask: { list: "int8" }, labels: IDS },
  ...{ prompt_ids: IDS, chosen_ids: IDS, rejected_ids: IDS, completion_ids: IDS, label: "bool" },
};
// A pack has no attention mask: with one, transformers would ignore the positions and attend across samples.
const PACK_TYPES: ColumnTypes = {
  rows: { list: "int64" },
  files: { list: "string" },
  input_ids: IDS,
  labels: IDS,
  position_ids: IDS,
  seq_lengths: IDS,
};

/** `tokenprep chat`. */
export const chat: CliCommand<ChatFlags> = {
  name: "chat",
  summary: "Turn conversations into token ids with exact loss masks",
  details: "Preference pairs and KTO rows get the columns of TRL's trainers.",
  examples: [
    "tokenprep chat train.json --tokenizer Qwen/Qwen3-8B -o train.parquet",
    "tokenprep chat train.jsonl --tokenizer ./model --max-length 4096 --pack -o packed.arrow",
  ],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addLabelFlags(command);
    command
      .option("--pack", "fit several samples into each row of --max-length tokens, with position_ids")
      .option("--pack-window <n>", "how many samples are fitted together (default: 1000)", integerFrom(1, 100_000));
    addRowFlags(command);
  },

  async createJob(flags: ChatFlags): Promise<RowJob> {
    const { parseJson } = await import("@x/chat-formats");
    const stage = flags.pack ? await createPackingStage(flags) : undefined;
    const reader = await loadConversationReader(flags);
    const tokenizer = await loadFlaggedTokenizer(flags);
    const encoder = await loadChatEncoder(tokenizer, flags);
    tokenizer.warnings.forEach(printWarning);
    if (encoder.describeTemplate().turnMarkers.stopTokens.length === 0) {
      printWarning(
        "the template ends answers with no token of this tokenizer's own, so the model will learn no stop token",
      );
    }
    const { maxLength = Number.POSITIVE_INFINITY } = tokenizer.config;
    return {
      input: { parse: parseJson },
      types: stage ? PACK_TYPES : TYPES,
      stage,
      run(row, context): Row[] {
        const rows = trainerRows(encoder, reader.read(row, context), context);
        if (rows.length === 0) return context.drop("longer than --max-length");
        if (stage && !rows[0].input_ids) throw dataError("preference and KTO rows cannot be packed");
        if (rows.some(({ input_ids: ids }) => ids instanceof Int32Array && ids.length > maxLength)) {
          context.warn(`longer than the model's ${formatCount(maxLength)} tokens; see --max-length`);
        }
        return rows;
      },
      summarize: describeTokens,
    };
  },
};

function describeTokens(counts: Counts): string[] {
  const cut = counts.get("cut_tokens") > 0 ? `, ${formatCount(counts.get("cut_tokens"))} more cut off` : "";
  return [
    `${formatCount(counts.get("tokens"), "token")}, ${formatShare(counts.get("trained_tokens"), counts.get("tokens"))} trained${cut}`,
  ];
}

async function createPackingStage({ maxLength, packWindow }: ChatFlags): Promise<RowStage> {
  if (maxLength === undefined) throw usageError("--pack needs --max-length");
  type Sample = Row & { ids: Int32Array; labels: Int32Array };
  const { createPacker } = await import("@x/chat-formats");
  const packer = createPacker<Sample>({ maxLength, window: packWindow });
  const toRow = ({ ids, labels, positionIds, samples }: Pack<Sample>): Row => ({
    rows: samples.map(({ row }) => row),
    ...(samples[0].file !== undefined && { files: samples.map(({ file }) => file) }),
    input_ids: ids,
    labels,
    position_ids: positionIds,
    seq_lengths: samples.map((sample) => sample.ids.length),
  });
  return {
    push: (row) => packer.push({ ...row, ids: row.input_ids } as Sample).map(toRow),
    end: () => packer.end().map(toRow),
  };
}
