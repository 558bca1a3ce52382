import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { EXAMPLE_TOKENIZER, PICTURE_ROW, writePictureModel } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith, runCli } from "./testing/run-cli.js";

const chats = ["Red?", "Green or blue?", "Is it yellow today?"].map((question) => ({ question, answer: "Yes." }));
const pairs = [{ prompt: "Tide?", chosen: "At six.", rejected: "No idea." }];
const ktoRows = ["One.", "Two.", "It is three, or so I have heard."].map((completion, at) => ({
  prompt: "Count. ".repeat(9 - 4 * at),
  completion,
  label: at !== 1,
}));

function chat(cwd, input, ...flags) {
  return runCli(["chat", "-", "--tokenizer", EXAMPLE_TOKENIZER, ...flags], { cwd, input });
}

async function rowsAt(...path) {
  const rows = [];
  for await (const { value } of readRows(join(...path))) rows.push(value);
  return rows;
}

/** The rows of a plain run, and those in LLaMA-Factory's folder. */
async function withLlamaFactory(input, ...flags) {
  const cwd = folderWith();
  expect(chat(cwd, input, ...flags, "--trainer", "llama-factory", "-o", "out").status).toBe(0);
  return { cwd, ours: chat(cwd, input, ...flags).rows, theirs: await rowsAt(cwd, "out/dataset/train") };
}

const masked = (prompt, answer) => [...prompt.map(() => -100), ...answer];

test.each([
  ["transformers", "train.py", "DataCollatorForSeq2Seq(tokenizer)"],
  ["trl", "train.py", "max_length=None"],
  ["axolotl", "axolotl.yaml", `${join("out", "train.parquet")}"`],
])("%s gets the usual columns, and its settings", async (trainer, file, setting) => {
  const cwd = folderWith();
  expect(chat(cwd, chats, "--trainer", trainer, "-o", "out").status).toBe(0);
  expect(readdirSync(join(cwd, "out")).sort()).toEqual([".tokenprep.json", file, "train.parquet"].sort());
  expect(readFileSync(join(cwd, "out", file), "utf8")).toContain(setting);
  expect(await rowsAt(cwd, "out/train.parquet")).toEqual(chat(cwd, chats).rows);
});

function withPictures(input, ...flags) {
  const cwd = folderWith();
  writePictureModel(join(cwd, "model"));
  return { cwd, ...runCli(["chat", "-", "--tokenizer", "./model", ...flags, "-o", "out"], { cwd, input }) };
}

test.each(["transformers", "trl"])(
  "%s gets rows with pictures, and the collator that adds their pixels",
  async (trainer) => {
    const { cwd, status, stderr } = withPictures([chats[0], PICTURE_ROW], "--trainer", trainer);
    expect(status, stderr).toBe(0);
    expect(readFileSync(join(cwd, "out/train.py"), "utf8")).toContain("data_collator=picture_collator(processor,");
    expect(readFileSync(join(cwd, "out/picture_collator.py"), "utf8")).toContain("def picture_collator(");
    expect((await rowsAt(cwd, "out/train.parquet")).map(({ images }) => images?.length ?? 0)).toEqual([0, 1]);
  },
);

test.each([
  [PICTURE_ROW, ["axolotl"], "Use transformers or trl"],
  [PICTURE_ROW, ["llama-factory"], "Use transformers or trl"],
  [PICTURE_ROW, ["trl", "--pack", "--max-length", "99"], "Leave out --pack"],
  [{ ...pairs[0], prompt: "<image>Tide?", image: PICTURE_ROW.image }, ["trl"], "no preference pairs with pictures"],
])("pictures are refused where nothing would add their pixels (%#)", (row, flags, message) => {
  const { cwd, stderr } = withPictures([row], "--trainer", ...flags);
  expect(stderr).toContain(message);
  expect(existsSync(join(cwd, "out"))).toBe(false);
});

test("LLaMA-Factory's rows have only tokens, and their places stand beside them", async () => {
  const { cwd, ours, theirs } = await withLlamaFactory(chats);
  expect(theirs).toEqual(ours.map(({ row, ...tokens }) => tokens));
  expect(await rowsAt(cwd, "out/train-origins.jsonl")).toEqual([{ row: 0 }, { row: 1 }, { row: 2 }]);
  // The folder is a dataset of the trainer's rows alone.
  expect(await rowsAt(cwd, "out")).toHaveLength(3);
});

test("LLaMA-Factory's packs are padded, and their masks number the samples", async () => {
  const { ours, theirs } = await withLlamaFactory(chats, "--pack", "--max-length", "121");
  const padded = (values, padding) => [...values, ...Array(128 - values.length).fill(padding)];
  expect(ours[0].seq_lengths.length).toBeGreaterThan(1);
  expect(theirs).toEqual(
    ours.map((pack) => ({
      input_ids: padded(pack.input_ids, 0),
      labels: padded(pack.labels, -100),
      position_ids: padded(pack.position_ids, 0),
      attention_mask: padded(
        pack.seq_lengths.flatMap((length, at) => Array(length).fill(at + 1)),
        0,
      ),
    })),
  );
});

test("LLaMA-Factory's pairs are two whole sequences", async () => {
  const { ours, theirs } = await withLlamaFactory(pairs);
  const [{ prompt_ids: prompt, chosen_ids: chosen, rejected_ids: rejected }] = ours;
  expect(theirs).toMatchObject([
    { chosen_input_ids: [...prompt, ...chosen], rejected_labels: masked(prompt, rejected), images: null },
  ]);
});

test("each of LLaMA-Factory's KTO rows has the next one's answer too, within the limit", async () => {
  const limit = Math.max(
    ...chat(undefined, ktoRows).rows.map((row) => row.prompt_ids.length + row.completion_ids.length),
  );
  const { ours, theirs } = await withLlamaFactory(ktoRows, "--max-length", `${limit}`);
  expect(theirs).toMatchObject(
    ours.map(({ prompt_ids: prompt, completion_ids: answer, label }, at) => ({
      labels: masked(prompt, answer),
      kl_labels: masked(prompt, ours[(at + 1) % 3].completion_ids).slice(0, limit),
      kto_tags: label,
    })),
  );
});

test.each([
  [pairs, ["--trainer", "axolotl", "-o", "out"], 2, "takes no preference pairs that are tokenized already. Use trl or"],
  [chats, ["--trainer", "trl"], 2, "must name a folder"],
  [chats, ["--trainer", "trl", "-o", "out.parquet"], 2, "must name a folder"],
  [[...chats, ...pairs], ["--trainer", "trl", "-o", "out"], 1, ":4: "],
  [chats, ["--trainer", "trl", "-o", "out", "--max-length", "2", "--overflow", "drop"], 1, "no row is left"],
  [chats, ["--trainer", "trl", "-o", "out", "--summary", "out/summary.json"], 2, "which is replaced"],
  [chats, ["-o", "out.bin"], 1, ":1: the row has labels that leave tokens out"],
])("a refusal leaves nothing behind: %#", (input, flags, status, message) => {
  const cwd = folderWith();
  const result = chat(cwd, input, ...flags);
  expect([result.status, readdirSync(cwd)]).toEqual([status, []]);
  expect(result.stderr).toContain(message);
});

test("a folder is replaced whole, unless it holds something of the user's", () => {
  const cwd = folderWith();
  chat(cwd, chats, "--trainer", "trl", "-o", "out");
  expect(chat(cwd, chats, "--trainer", "axolotl", "-o", "out/").status).toBe(0);
  expect(existsSync(join(cwd, "out/train.py"))).toBe(false);
  writeFileSync(join(cwd, "out/notes.txt"), "mine");
  expect(chat(cwd, chats, "--trainer", "trl", "-o", "out").stderr).toContain("it holds notes.txt");
  expect(readdirSync(join(cwd, "out")).sort()).toEqual([
    ".tokenprep.json",
    "axolotl.yaml",
    "notes.txt",
    "train.parquet",
  ]);
});

test("a user's own train.parquet is never replaced", () => {
  const cwd = folderWith({ "data/train.parquet": "raw rows" });
  expect(chat(cwd, chats, "--trainer", "trl", "-o", "data").stderr).toContain("it holds train.parquet");
  expect(readFileSync(join(cwd, "data/train.parquet"), "utf8")).toBe("raw rows");
});

test("a recipe gives a trainer both splits", async () => {
  const recipe = { tokenizer: EXAMPLE_TOKENIZER, datasets: [{ path: "in.jsonl" }], validation: 1, output: "out" };
  const cwd = folderWith({ "in.jsonl": chats, "recipe.json": [{ ...recipe, trainer: "llama-factory" }] });
  for (const _ of ["first", "again"]) expect(runCli(["prepare", "recipe.json"], { cwd }).status).toBe(0);
  const splits = await Promise.all(["train", "validation"].map((split) => rowsAt(cwd, "out/dataset", split)));
  expect(splits.map(({ length }) => length)).toEqual([2, 1]);
  expect(readFileSync(join(cwd, "out/llama-factory.yaml"), "utf8")).toMatch(/out\/dataset"\n.*\neval_dataset/);
});
