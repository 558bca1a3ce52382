// The manual's collator trains a tiny model of two families. A model raises if its picture tokens and pixels differ in number.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { folderWith, runCli } from "./testing/run-cli.js";

const SCRIPT = join(REPOSITORY, "packages/cli/src/testing/train_on_pictures.py");
/** It is the one with torchvision, which Qwen's processor needs. */
const ENVIRONMENT = "llama-factory";

test("the manual's collator runs two steps of Qwen2-VL and of Gemma 3", () => {
  const [, collator] = /```python\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs/pictures.md"), "utf8"));
  const cwd = folderWith({ "collator.py": collator, "out/.keep": "" });
  runIn(ENVIRONMENT, [SCRIPT, "make", EXAMPLE_TOKENIZER], cwd);
  const embedded = readFileSync(join(cwd, "tall.png")).toString("base64");
  const rows = [[], ["tall.png"], ["turned.jpg", "tall.png"], [embedded]].map((images) => ({
    instruction: `${"<image>".repeat(images.length)}What is this?`,
    output: "A colour.",
    images,
  }));
  writeFileSync(join(cwd, "rows.json"), JSON.stringify(rows));
  for (const family of ["qwen", "gemma"]) {
    const { status, stderr } = runCli(
      ["chat", "rows.json", "--tokenizer", `./${family}`, "-o", `out/${family}.parquet`],
      { cwd },
    );
    expect(status, stderr).toBe(0);
  }

  runIn(ENVIRONMENT, [SCRIPT, "train"], cwd);
  const { qwen, gemma } = JSON.parse(readFileSync(join(cwd, "seen.json"), "utf8"));
  for (const { losses } of [qwen, gemma]) expect(losses.map((loss) => loss > 0)).toEqual([true, true]);
  expect(qwen.inputs).toEqual(expect.arrayContaining(["pixel_values", "image_grid_thw", "mm_token_type_ids"]));
  expect(gemma.inputs).toEqual(expect.arrayContaining(["pixel_values", "token_type_ids"]));
});
