// The collator of a trainer's folder against each family's own processor, and its `train.py` on tiny models.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { folderWith } from "./testing/run-cli.js";

const SCRIPT = join(REPOSITORY, "packages/cli/src/testing/train_on_pictures.py");

test("every tensor of a batch is the processor's own, and train.py runs", () => {
  const cwd = folderWith();
  runIn("trl", [SCRIPT, process.execPath], cwd);
  const seen = JSON.parse(readFileSync(join(cwd, "seen.json"), "utf8"));

  // The batches have pictures in all of their rows, in some and in none.
  expect(Object.keys(seen.batches)).toHaveLength(12);
  for (const [family, batches] of Object.entries(seen.batches)) {
    expect(
      batches.map((batch) => "pixel_values" in batch),
      family,
    ).toEqual([true, true, false]);
    for (const batch of batches)
      expect(
        Object.keys(batch).filter((name) => !batch[name]),
        family,
      ).toEqual([]);
  }
  expect(seen.batches["Gemma 3"].map((batch) => batch.token_type_ids)).toEqual([true, true, true]);

  // Two steps of Qwen2-VL and of Gemma 3, under transformers and under TRL.
  expect(Object.values(seen.losses).map((losses) => losses.map((loss) => loss > 0))).toEqual(
    Array(4).fill([true, true]),
  );
});
