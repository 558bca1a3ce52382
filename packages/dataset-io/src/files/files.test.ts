import { relative } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findInputs, readBatches, readLines, writeRows } from "../index.js";
import { collect, fileWith, read, scratchPath } from "../testing/scratch-files.js";

let folders = 0;

async function search(names, options) {
  const folder = `folder-${folders++}`;
  for (const name of names)
    fileWith(`${folder}/${name}`, name.endsWith("dict.json") ? '{"splits":["train","test"]}' : "{}");
  const notices = [];
  const files = await findInputs([scratchPath(folder)], { ...options, onNotice: (notice) => notices.push(notice) });
  const short = (path) => (path.startsWith("/") ? relative(scratchPath(folder), path) : path);
  return { files: files.map(({ path }) => short(path)), named: notices.map(({ subject }) => short(subject)) };
}

test("each data-like file of a folder is read or named", async () => {
  const read = ["a.jsonl.zst", "b.CSV", "part-2.parquet", "part-10.parquet"];
  const named = ["c.jsonl.bz2", "d.xlsx", "e.jsonl.1", "notes.txt"];
  const others = ["README.md", "LICENSE.txt", "cat.png", ".hidden.jsonl", "dataset_info.json", "_temporary/0/a.json"];
  expect(await search([...read, ...named, ...others])).toEqual({ files: read, named: ["_temporary", ...named] });
  await expect(search(["a.jsonl.xz"])).rejects.toThrow(/holds no JSON.* .*a.jsonl.xz is not read/);
});

const SPLITS = [
  "data/test_sft-00000-of-00001.jsonl",
  "data/train_sft-00000-of-00001.jsonl",
  "dev/0.jsonl",
  "latest.jsonl",
];

test.each([
  [{}, SPLITS, []],
  [{ forTraining: true }, [SPLITS[1], SPLITS[3]], ["test_sft", "validation"]],
  [{ forTraining: true, split: "all" }, SPLITS, []],
  [{ forTraining: true, split: "test" }, [SPLITS[0]], []],
  [{ split: "train_sft, validation" }, [SPLITS[1], SPLITS[2]], []],
  [{ split: "latest" }, [SPLITS[3]], []],
])("%j chooses its splits", async (options, files, named) => {
  expect(await search(SPLITS, options)).toEqual({ files, named });
});

test.each([
  [["data.jsonl"], ["test.jsonl", "Dev.csv"]],
  [["train/test_cases.jsonl"], ["test/a.jsonl", "train/test.jsonl"]],
  [["training_data/a.jsonl"], ["training_data/a_test.jsonl", "training_data/test.jsonl"]],
  [["training_data_train.jsonl"], ["training_data_valid.jsonl", "testset.jsonl", "devData.csv"]],
  [["train/train-00000-of-00001.jsonl"], ["test/train-00000-of-00001.jsonl"]],
  [["code_eval/train.jsonl"], ["code_eval/valid.jsonl"]],
  [["train-00000-of-00001.jsonl"], ["train_gen-00000-of-00001.jsonl"]],
])("%j is trained, and %j is not", async (trained, others) => {
  expect((await search([...trained, ...others], { forTraining: true })).files).toEqual(trained);
});

test("held-out data is trained only when its own path or the split asks for it", async () => {
  await expect(search(["test.jsonl", "train.zip"], { forTraining: true })).rejects.toThrow(
    /no train split.*test.jsonl/,
  );
  const twoTrains = ["train_sft-00000-of-00001.jsonl", "train_gen-00000-of-00001.jsonl"];
  await expect(search(twoTrains, { forTraining: true })).rejects.toThrow(/choose among .*train_gen, train_sft/);
  await expect(search(twoTrains, { split: "train" })).rejects.toThrow(/train_gen, train_sft/);
  fileWith("test/test-0.jsonl", "{}");
  expect(await findInputs([scratchPath("test")], { forTraining: true })).toHaveLength(1);
  const named = ["train.jsonl", "test.jsonl"].map((name) => fileWith(name, "{}"));
  expect(await findInputs(named, { forTraining: true, split: "train" })).toHaveLength(2);
  await expect(search(SPLITS, { split: "trian" })).rejects.toThrow(/"trian".* test_sft, train_sft, validation/);
});

test("saved splits are chosen as any others", async () => {
  const names = ["dataset_dict.json", "test/data.arrow", "train/data.arrow"];
  expect((await search(names, { forTraining: true })).files).toEqual(["train/data.arrow"]);
  expect((await search(names, { split: "all" })).files).toEqual(names.slice(1));
});

test("batches end at the same rows however the bytes arrive", async () => {
  const text = Array.from({ length: 3000 }, (_, n) => JSON.stringify({ text: "x".repeat(n) })).join("\n");
  const sizes = async (file) => (await collect(readBatches(await findInputs([file])))).map(({ rows }) => rows.length);
  expect(await sizes(fileWith("a.jsonl.gz", gzipSync(text)))).toEqual(await sizes(fileWith("a.jsonl", text)));
});

test("lines are the same packed, in another encoding, and with any ending", async () => {
  const lines = async (content, encoding) =>
    (await collect(readLines({ path: fileWith("a.txt", content) }, encoding))).flat();
  const line = fc.string({ unit: fc.constantFrom("a", "é", "😀", " ") }).map((text) => text.repeat(3000));
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 12 }), fc.constantFrom("\n", "\r\n", "\r"), async (given, ending) => {
      const text = `\ufeff${["x", ...given].join(ending)}${ending}`;
      const read = [
        await lines(text),
        await lines(gzipSync(text)),
        await lines(Buffer.from(text, "utf16le"), "utf-16le"),
      ];
      expect(read).toEqual(Array(3).fill(["x", ...given]));
    }),
    { numRuns: 15 },
  );
  await expect(lines(Buffer.from("a\nb\ncaf\xe9\n", "latin1"))).rejects.toMatchObject({ place: { line: 3 } });
});

test.each(["jsonl", "parquet"])("shards of %s files are disjoint, and together the whole", async (format) => {
  const folder = scratchPath(`shards-${format}`);
  const numbered = (length) => Array.from({ length }, (_, n) => ({ n }));
  await writeRows(`${folder}/part-2.${format}`, numbered(40));
  await writeRows(`${folder}/part-10.${format}`, numbered(7));
  const whole = await read(folder);
  const shards = await Promise.all([0, 1, 2, 3, 4].map((index) => read(folder, { shard: { index, count: 5 } })));
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  expect([whole.length, sorted(shards.flat())]).toEqual([47, sorted(whole)]);
});

test("a numbered set that lacks a file is named", async () => {
  const whole = ["a-00001-of-00002.jsonl", "a-00002-of-00002.jsonl"];
  const { named } = await search([...whole, "part-00000-of-00003.jsonl", "part-00002-of-00003.jsonl"]);
  expect(named).toEqual(["part-*-of-00003"]);
});
