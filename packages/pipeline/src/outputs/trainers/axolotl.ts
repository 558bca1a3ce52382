// axolotl takes a dataset as tokenized when it has `input_ids`, `attention_mask` and `labels`.
//
// A pack must reach the model without an attention mask, or its samples would attend to each other. So packs have none,
// and `skip_prepare_dataset` makes axolotl take them all the same.
import { join } from "node:path";
import { SIGNATURE, type Split, type Trainer, type Written } from "./trainer.js";

export const AXOLOTL: Trainer = {
  kinds: ["sft", "pack"],

  configuration({ kind, folder, splits, longest }: Written): Record<string, string> {
    const dataset = (split: Split): string[] => [
      split === "train" ? "datasets:" : "test_datasets:",
      `  - path: ${JSON.stringify(join(folder, `${split}.parquet`))}`,
      "    ds_type: parquet",
      "    split: train",
      "    type:",
    ];
    const packs = [
      "sample_packing: false # The rows are packed already.",
      "skip_prepare_dataset: true",
      "remove_unused_columns: true",
    ];
    const lines = [
      `${SIGNATURE} Add these lines to axolotl's configuration.`,
      ...splits.flatMap(dataset),
      `sequence_len: ${longest} # At least this, or axolotl drops the longer rows.`,
      ...(kind === "pack" ? packs : []),
    ];
    return { "axolotl.yaml": `${lines.join("\n")}\n` };
  },
};
