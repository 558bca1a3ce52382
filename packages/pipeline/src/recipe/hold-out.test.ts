import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { REPOSITORY, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { prepareRecipe } from "../index.js";

const folder = scratchFolder();
afterAll(() => folder.remove());
const STORY = "the ferry leaves at six and calls at the island before it turns for home with the mail and the milk";

/** The numbers of the rows that are held out, of 60. */
async function heldOut(rowAt, keys = {}) {
  const [path, output] = [join(folder.path, "rows.jsonl"), join(folder.path, "out")];
  writeFileSync(path, Array.from({ length: 60 }, (_, at) => JSON.stringify(rowAt(at))).join("\n"));
  const tokenizer = join(REPOSITORY, "examples/tokenizer");
  await prepareRecipe({ recipe: { tokenizer, datasets: [path], validation: 0.3, output, ...keys } });
  const rows = [];
  for await (const { value } of readRows(join(output, "validation.parquet"))) rows.push(value.row);
  return rows;
}

test.each([
  ["a prompt", (at) => ({ prompt: `Count to ${at % 20}.`, completion: `${at}` }), {}],
  [
    "a prompt, but not a verdict,",
    (at) => ({ prompt: `Count to ${at % 20}.`, completion: `${at}`, label: at < 20 }),
    {},
  ],
  [
    "a group",
    (at) => ({ prompt: `Say ${at}.`, completion: "No.", Task: at < 20 ? `${at}` : at % 20 }),
    { group: "task" },
  ],
  [
    "all but a slip",
    (at) => ({
      prompt: `${["", "Please ", "Now "][Math.floor(at / 20)]}tell of day ${at % 20}.`,
      completion: STORY.replaceAll("the", `the ${at % 20}`),
    }),
    {},
  ],
])("rows that share %s stay on one side", async (_, rowAt, keys) => {
  const rows = await heldOut(rowAt, keys);
  expect([rows.length, new Set(rows.map((row) => row % 20)).size]).toEqual([18, 6]);
});

test("a group that no row has, or that all rows share, is an error", async () => {
  const rowAt = (at) => ({ prompt: `Say ${at}.`, completion: "No.", task: 1 });
  await expect(heldOut(rowAt, { group: "tsak" })).rejects.toThrow(/no row has/);
  await expect(heldOut(rowAt, { group: "task" })).rejects.toThrow(/cannot part the 60 rows/);
});
