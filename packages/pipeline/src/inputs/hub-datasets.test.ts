import { readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, gif } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test, vi } from "vitest";
import { convertChat, preparePretraining, prepareRecipe } from "../index.js";
import { selfNamed, serveHub, sha1 } from "../testing/stand-in-hub.js";
import { openSource } from "./inputs.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const CARD = `---
configs:
  - config_name: main
    default: true
    data_files:
      - { split: train, path: "en/train-*" }
      - { split: test, path: [en/test.jsonl] }
  - { config_name: french, data_dir: fr }
---
# A dataset`;
const FILES = ["en/train-0.jsonl", "en/train-1.jsonl", "en/test.jsonl", "fr/train.jsonl", "fr/dev.jsonl"];

const serve = (names, card) => serveHub({ set: { ...selfNamed(names), ...(card && { "README.md": card }) } });

async function read(path = "", options = {}) {
  const rows = [];
  const { notices } = await preparePretraining({
    inputs: `hf://datasets/org/set${path}`,
    tokenizer,
    eosToken: "<|endoftext|>",
    output: (row) => rows.push(row),
    ...options,
  });
  const files = rows.map((row) => tokenizer.decode(row.input_ids, { skipSpecialTokens: true }));
  return { rows, files, codes: notices.map(({ code }) => code) };
}

test("the card's default config gives its train split, through Python's cache, and nothing else is downloaded", async () => {
  const hub = await serve(FILES, CARD);
  const { rows, files, codes } = await read();
  expect([files, codes, rows[1].file]).toEqual([
    FILES.slice(0, 2),
    ["split-not-read"],
    "hf://datasets/org/set/en/train-1.jsonl",
  ]);
  expect(hub.asked.filter((path) => path.endsWith(".jsonl"))).toHaveLength(2);
  expect(readlinkSync(join(hub.home, "datasets--org--set/snapshots", hub.commit, "README.md"))).toBe(
    `../../blobs/${sha1(CARD)}`,
  );
});

test.each([
  ["", { split: "test" }, ["en/test.jsonl"]],
  ["", { config: "french", split: "all" }, ["fr/dev.jsonl", "fr/train.jsonl"]],
  ["/french", { split: "validation" }, ["fr/dev.jsonl"]],
  ["/fr/*.jsonl", {}, ["fr/train.jsonl"]],
  ["/fr/*", { split: "validation" }, ["fr/dev.jsonl"]],
  ["/*/test*", {}, ["en/test.jsonl"]],
  ["/fr/", {}, ["fr/train.jsonl"]],
  ["@refs/pr/1/en/test.jsonl", {}, ["en/test.jsonl"]],
  ["@v1/*/train*", {}, ["en/train-0.jsonl", "en/train-1.jsonl", "fr/train.jsonl"]],
])("%j with %j", async (path, options, expected) => {
  await serve(FILES, CARD);
  expect((await read(path, options)).files).toEqual(expected);
});

test.each([
  [["data/train-00000-of-00001.jsonl", "data/extra-00000-of-00001.jsonl"], 1, ["split-not-read"]],
  [["my_train.jsonl", "latest.jsonl", "test.jsonl"], 1, ["file-not-read", "split-not-read"]],
  [["a.jsonl", "b (1).jsonl", "a.csv", "dataset_infos.json", ".hidden/c.jsonl"], 2, ["file-not-read"]],
])("without a card, splits follow from the names %j", async (names, count, codes) => {
  await serve(names);
  expect(await read()).toMatchObject({ files: names.slice(0, count), codes });
});

test.each(["data.jsonl", "train.json"])("%s is trained, and test.jsonl beside it is not", async (name) => {
  await serve([name, "test.jsonl"]);
  expect(await read()).toMatchObject({ files: [name], codes: ["split-not-read"] });
});

test.each([
  [["train.zip", "test.jsonl"], /has train.zip, which is packed/],
  [["train-0.jsonl", "train-1.jsonl.xz"], /has train-1.jsonl.xz/],
  [["a.jsonl", "b.jsonl.bz2"], /has b.jsonl.bz2/],
  [["train.txt", "Test.jsonl"], /no train split.*Test.jsonl/],
  [["test.jsonl"], /no train split/],
])("%j is refused by name", async (names, message) => {
  await serve(names);
  await expect(read()).rejects.toThrow(message);
});

test("in the hub's Parquet copy a folder is a split, and a partial one is named", async () => {
  await serve(
    ["en/train_sft", "en/train_gen", "fr/partial-train", "fr/partial-test"].map((folder) => `${folder}/0000.parquet`),
  );
  async function find(path, split) {
    const notices = [];
    const inputs = `hf://datasets/org/set@refs/convert/parquet/${path}`;
    const { files } = await openSource(
      { inputs, split },
      { purpose: "training" },
      { notify: (found) => notices.push(found) },
    );
    return [...files.map(({ name }) => name.slice(inputs.length + 1)), ...notices.map(({ code }) => code)];
  }
  await expect(find("en")).rejects.toThrow(/choose among .*train_gen, train_sft/);
  expect(await find("en", "train_sft")).toEqual(["train_sft/0000.parquet"]);
  expect(await find("fr")).toEqual(["partial-train/0000.parquet", "split-not-read", "partial-split"]);
});

test("a row's picture is looked for in imageRoot, and never in the working folder", async () => {
  const row = { question: "<image>What?", answer: "A cat.", images: ["package.json"] };
  const { home } = await serveHub({ set: { "train.jsonl": JSON.stringify(row) } });
  const options = { inputs: "hf://datasets/org/set", to: "openai", embedImages: true };
  await expect(convertChat(options)).rejects.toThrow(/on the hub.*imageRoot/);
  writeFileSync(join(home, "package.json"), gif(1, 1));
  expect((await convertChat({ ...options, imageRoot: home })).rows.written).toBe(1);
});

test("a text file that is named is a document", async () => {
  await serve(["book.txt"]);
  expect((await read("/book.txt")).files).toEqual([expect.stringMatching(/^{"text":"book.txt"/)]);
});

test("a recipe takes its datasets and its evaluation files from the hub", async () => {
  const { home } = await serve(FILES, CARD);
  const recipe = {
    tokenizer: EXAMPLE_TOKENIZER,
    datasets: [{ name: "set", path: "hf://datasets/org/set", config: "french", split: "all" }],
    decontaminate: [{ path: "hf://datasets/org/set/fr/dev.jsonl", column: "instruction" }],
    output: "out",
  };
  writeFileSync(join(home, "recipe.yaml"), JSON.stringify(recipe));
  const { rows } = await prepareRecipe({ recipe: join(home, "recipe.yaml") });
  expect(rows).toMatchObject({ read: 2, written: 1 });
  expect(readFileSync(join(home, "out/manifest.json"), "utf8")).toContain("hf://datasets/org/set/fr/train.jsonl");
});

test("a job that makes no training rows reads every split", async () => {
  await serve(FILES, CARD);
  expect((await openSource({ inputs: "hf://datasets/org/set" }, {})).files).toHaveLength(3);
});

test("the cache serves offline and when the hub fails, but never with a part of a split", async () => {
  const hub = await serve(FILES, CARD);
  await read();
  hub.status = 403;
  expect((await read()).codes).toContain("cached-copy");
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  const asked = hub.asked.length;
  expect((await read()).files).toHaveLength(2);
  await expect(read("", { split: "all" })).rejects.toThrow(/lacks en\/test.jsonl/);
  expect(hub.asked).toHaveLength(asked);
});

test.each([
  ["", { split: "dev" }, CARD, /its splits are: train, test/],
  ["", { config: "de" }, CARD, /its configs are: main, french/],
  ["", {}, CARD.replace("default: true", ""), /several configs/],
  ["", {}, CARD.replace("split: train", "split: sft"), /choose among its splits/],
  ["", {}, "---\nconfigs: [\n---\n", /not valid YAML/],
  ["", {}, CARD.replace('"en/train-*"', "[en/train-0.jsonl, en/gone.jsonl]"), /lists en\/gone.jsonl/],
  ["/de", {}, CARD, /no JSON, .* has: en\/test.jsonl/],
  ["2", {}, CARD, /no such dataset/],
])("%j with %j is explained", async (path, options, card, message) => {
  await serve(FILES, card);
  await expect(read(path, options)).rejects.toThrow(message);
});
