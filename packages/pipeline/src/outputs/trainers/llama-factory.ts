// LLaMA-Factory opens a `save_to_disk` folder as its `tokenized_path`. It hands every column to the model, so a row may
// have only those that its own preprocessing would make.
import { join } from "node:path";
import { IGNORED_LABEL, TOKEN_COLUMN_TYPES, tokenColumnTypes } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import { type ColumnMapping, type RowKind, SIGNATURE, type Trainer, type Written } from "./trainer.js";

const STAGES: Partial<Record<RowKind, string>> = { sft: "sft", pack: "sft", preference: "dpo", kto: "kto" };

export const LLAMA_FACTORY: Trainer = {
  kinds: ["sft", "pack", "preference", "kto"],
  readsSavedDataset: true,

  mapColumns(kind: RowKind, maxLength: number | undefined): ColumnMapping {
    if (kind === "pack") return packColumns(maxLength);
    if (kind === "kto") return ktoColumns(maxLength);
    return kind === "preference" ? PAIR_COLUMNS : SAMPLE_COLUMNS;
  },

  configuration({ kind, folder, splits }: Written): Record<string, string> {
    const lines = [
      `${SIGNATURE} Add these lines to LLaMA-Factory's configuration.`,
      `stage: ${STAGES[kind]}`,
      `tokenized_path: ${JSON.stringify(join(folder, "dataset"))}`,
      "dataset: tokenprep # It asks for a name, but reads only tokenized_path.",
      ...(splits.includes("validation") ? ["eval_dataset: tokenprep"] : []),
      ...(kind === "pack" ? ["neat_packing: true # Without it, the samples in a pack attend to each other."] : []),
    ];
    return {
      "llama-factory.yaml": `${lines.join("\n")}\n`,
      "dataset/dataset_dict.json": `${JSON.stringify({ splits })}\n`,
    };
  },
};

/** The collators of pairs and KTO rows look these up, though they are null for text. */
const MEDIA_TYPES: ColumnTypes = { images: { list: "string" }, videos: { list: "string" }, audios: { list: "string" } };

function sequenceTypes(prefix: string): ColumnTypes {
  const { input_ids: ids, attention_mask: mask, labels } = TOKEN_COLUMN_TYPES;
  return { [`${prefix}input_ids`]: ids, [`${prefix}attention_mask`]: mask, [`${prefix}labels`]: labels };
}

/** A prompt and an answer as one sequence, in which only the answer is trained. */
function sequence(prefix: string, row: Row, answerIds: unknown, mask?: unknown): Row {
  const [prompt, answer] = [row.prompt_ids, answerIds] as Int32Array[];
  const ids = new Int32Array(prompt.length + answer.length);
  ids.set(prompt);
  ids.set(answer, prompt.length);
  const labels = ids.slice().fill(IGNORED_LABEL, 0, prompt.length);
  for (const [at, bit] of ((mask ?? []) as Int8Array).entries()) if (!bit) labels[prompt.length + at] = IGNORED_LABEL;
  return {
    [`${prefix}input_ids`]: ids,
    [`${prefix}attention_mask`]: new Int8Array(ids.length).fill(1),
    [`${prefix}labels`]: labels,
  };
}

const SAMPLE_COLUMNS: ColumnMapping = {
  types: sequenceTypes(""),
  push: ({ input_ids, attention_mask, labels }) => [{ input_ids, attention_mask, labels }],
};

const PAIR_COLUMNS: ColumnMapping = {
  types: { ...sequenceTypes("chosen_"), ...sequenceTypes("rejected_"), ...MEDIA_TYPES },
  push: (row) => [
    {
      ...sequence("chosen_", row, row.chosen_ids, row.chosen_mask),
      ...sequence("rejected_", row, row.rejected_ids, row.rejected_mask),
    },
  ],
};

/**
 * KTO estimates its KL term on each prompt with an answer that is not its own. Here that is the next row's, so a row is
 * ready when the next has come, and the last row takes the first one's answer.
 */
function ktoColumns(maxLength: number = Number.POSITIVE_INFINITY): ColumnMapping {
  let first: Row | undefined;
  let waiting: Row | undefined;
  function release(other: Row | undefined): Row[] {
    if (!waiting || !other) return [];
    const room = maxLength - (waiting.prompt_ids as Int32Array).length;
    const mismatched = sequence("kl_", waiting, (other.completion_ids as Int32Array).subarray(0, room));
    return [{ ...sequence("", waiting, waiting.completion_ids), ...mismatched, kto_tags: waiting.label }];
  }
  return {
    types: { ...sequenceTypes(""), ...sequenceTypes("kl_"), kto_tags: "bool", ...MEDIA_TYPES },
    push(row: Row): Row[] {
      const ready = release(row);
      first ??= row;
      waiting = row;
      return ready;
    },
    end: () => release(first),
  };
}

/** The collator pads a batch to a multiple of this, but forgets the positions. So every pack comes padded. */
const PACK_MULTIPLE = 8;

/**
 * The attention mask numbers the samples of a pack. Padding is neither attended to nor trained, so any id will do.
 *
 *     seq_lengths      2     3
 *     attention_mask   1 1   2 2 2   0 0 0
 */
function packColumns(maxLength = 0): ColumnMapping {
  const length = Math.ceil(maxLength / PACK_MULTIPLE) * PACK_MULTIPLE;
  function padded(values: unknown, padding: number): Int32Array {
    const list = new Int32Array(length).fill(padding);
    list.set(values as Int32Array);
    return list;
  }
  return {
    types: { ...tokenColumnTypes("input_ids", "labels", "position_ids"), attention_mask: { list: "int32" } },
    push(pack: Row): Row[] {
      const mask = new Int32Array(length);
      let start = 0;
      for (const [at, size] of (pack.seq_lengths as number[]).entries()) {
        mask.fill(at + 1, start, start + size);
        start += size;
      }
      const [ids, labels] = [padded(pack.input_ids, 0), padded(pack.labels, IGNORED_LABEL)];
      return [{ input_ids: ids, labels, position_ids: padded(pack.position_ids, 0), attention_mask: mask }];
    },
  };
}
