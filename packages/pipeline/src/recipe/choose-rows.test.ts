import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { REPOSITORY, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { prepareRecipe } from "../index.js";

const folder = scratchFolder();
afterAll(() => folder.remove());

function fileOf(name, rows) {
  writeFileSync(join(folder.path, name), rows.map((row) => JSON.stringify(row)).join("\n"));
  return join(folder.path, name);
}

async function trained(rows, keys) {
  const [tokenizer, output] = [join(REPOSITORY, "examples/tokenizer"), join(folder.path, "out")];
  await prepareRecipe({ recipe: { tokenizer, datasets: [fileOf("rows.jsonl", rows)], output, ...keys } });
  const kept = new Set();
  for await (const { value } of readRows(join(output, "train.parquet"))) kept.add(value.row);
  return [...kept];
}

const asking = (...texts) => ({
  messages: texts.flatMap((content) => [
    { role: "user", content },
    { role: "assistant", content: "Well." },
  ]),
});

test.each(["exact", "near"])(
  "rows that train different turns of one conversation are not %s copies",
  async (dedupe) => {
    const masking = (masked) => ({
      messages: asking("When?", "Where?").messages.map((turn, at) => (at === masked ? { ...turn, weight: 0 } : turn)),
    });
    expect(await trained([1, 3, 1].map(masking), { dedupe })).toEqual([0, 1]);
  },
);

test("the small talk of an evaluation conversation is no question", async () => {
  const later = "Which of the two islands does the ferry call at first?";
  const quiz = fileOf("quiz.jsonl", [asking("Hi", "When is high tide?", "Why?", later, "Thank you.")]);
  const rows = [asking("Hi", "Name a goat.", "Why?", "Thank you."), asking("When is high tide?"), asking(later)];
  expect(await trained(rows, { decontaminate: [quiz] })).toEqual([0]);
});
