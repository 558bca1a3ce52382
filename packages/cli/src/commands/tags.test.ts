import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { prepareTags } from "@x/pipeline";
import { createTokenizer } from "@x/tokenizer-adapter";
import { expect, test } from "vitest";
import { folderWith, runCli } from "../testing/run-cli.js";

const BERT = {
  "vocab.txt": "[PAD] [UNK] [CLS] [SEP] [MASK] ro ##me fell # ann".replaceAll(" ", "\n"),
  "tokenizer_config.json": '{"tokenizer_class": "BertTokenizer"}',
};
const tokenizer = createTokenizer(BERT);
const CONLL = "-DOCSTART- -X- O\n\nRome NNP B-LOC\nfell VBD O\n\n# id = 2\n# SYM O\nAnn NNP I-LOC\n";
const ROME = { input_ids: [2, 5, 6, 7, 3], labels: [-100, 0, -100, 2, -100] };
const LABELS = ["B-LOC", "I-LOC", "O"];

async function tagged(inputs, options = {}) {
  const rows = [];
  const output = (row) => rows.push({ input_ids: [...row.input_ids], labels: [...row.labels] });
  return { rows, report: await prepareTags({ inputs, tokenizer, output, ...options }) };
}
const file = (name, content) => [join(folderWith({ [name]: content }), name)];

test("the command reads CoNLL, on workers too, and saves labels that another split can use", () => {
  const cwd = folderWith({ ...BERT, "train.conll": CONLL, "dev.conll": "Ann O\n" });
  const train = runCli(["tags", "train.conll", "--tokenizer", ".", "--save-labels", "l.json", "--workers", "2"], {
    cwd,
  });
  expect(train.rows).toMatchObject([ROME, { row: 1, labels: [-100, 2, 1, -100] }]);
  expect(JSON.parse(readFileSync(join(cwd, "l.json"), "utf8")).id2label).toEqual({ ...LABELS });
  expect(runCli(["tags", "dev.conll", "--tokenizer", ".", "--labels", "l.json"], { cwd }).rows[0].labels).toEqual([
    -100, 2, -100,
  ]);
});

test.each([
  ["a.iob", "\ufeffRome\tB-LOC\r\nfell\tO\r\n \r\n\r\n", {}],
  ["comment.conll", "# sentence 2\nRome\tNNP\tB-LOC\nfell\tVBD\tO\n", {}],
  ["a.conll.gz", gzipSync("Rome  B-LOC \nfell  O"), {}],
  ["a.tsv", "#\tsource\n1\tRome\tB-LOC\tO\n2\tfell\tO\tO\n", { as: "conll", wordsColumn: "2", tagsColumn: "3" }],
  [
    "a.conllu",
    `# text\n${["1-2\tx\t_\t_", "1\tRome\t_\tB-LOC", "2\tfell\t_\tO"].map((line) => line + "\t_".repeat(6)).join("\n")}`,
    {},
  ],
  ["a.jsonl", [{ tokens: ["Rome", "fell"], ner_tags: ["B-LOC", "O"] }], {}],
  ["ids.jsonl", [{ words: ["Rome", "fell"], pos: [0, 2] }], { tagsColumn: "pos" }],
  ["a.csv", 'tokens,tags\n"[""Rome"",""fell""]","[0,2]"\n', {}],
])("%s gives the same row", async (name, content, options) => {
  expect((await tagged(file(name, content), { labels: LABELS, ...options })).rows).toEqual([ROME]);
});

test("a row that Prodigy marks as rejected is dropped", async () => {
  const rows = ["accept", "reject"].map((answer) => ({ text: "Rome fell", label: [[0, 4, "LOC"]], answer }));
  expect((await tagged(rows)).report.dropped).toMatchObject([{ code: "not-accepted", place: { row: 1 } }]);
});

test("labelAllTokens continues B- as I-", async () => {
  expect((await tagged(file("a.conll", CONLL), { labelAllTokens: true })).rows[0].labels).toEqual([
    -100, 0, 1, 2, -100,
  ]);
});

test.each([
  { spans: [{ start: 2, end: 6, label: "LOC", text: "Rome" }] },
  { label: [[2, 6, "LOC"]] },
  { entities: [], label: [[2, 6, "LOC"]] },
  { entities: [[2, 6, "LOC"]], label: ["history"] },
])("spans count code points: %j", async (spans) => {
  const { rows, report } = await tagged([{ text: "🦩 Rome fell", ...spans }]);
  expect([rows[0].labels, report.labels]).toEqual([[-100, 2, 0, 1, 2, -100], LABELS]);
});

test("a long row is cut with a warning, split, or dropped", async () => {
  const run = (overflow) => tagged([{ tokens: ["Rome", "fell"], ner_tags: [0, 2] }], { maxLength: 4, overflow });
  expect(JSON.stringify((await run()).report)).toContain("other labels are lost");
  expect((await run("split")).rows.map(({ labels }) => labels)).toEqual([
    [-100, 0, -100, -100],
    [-100, 2, -100],
  ]);
  expect((await run("drop")).report.rows.dropped).toBe(1);
});

test.each([
  ["a.conll", "Ann O\n\nRome NNP O\nfell O\n", /a.conll:3: the line "fell O" has 2 column/],
  ["a.txt", "Rome\nfell\n", /2 are needed/],
  ["a.conll", "1 a O\n2 b O\n3 c O\n", /numbers the words/],
  ["a.conll", Uint8Array.of(0xe9, 32, 79), /a.conll:1: .*encoding/],
  ["a.conll", "Rome B-PER", /"B-PER" is not among the labels/],
  ["a.jsonl", [{ tokens: ["a"], ner_tags: [] }], /1 words, but 0 tags/],
  ["a.jsonl", [{ text: "Rome", spans: [{ start: 0, end: 2, label: "LOC", text: "Rome" }] }], /the text there is "Ro"/],
  ["a.jsonl", [{ sentence: "Rome" }], /no words or text/],
])("a wrong %s is explained", async (name, content, message) => {
  await expect(tagged(file(name, content), { labels: LABELS })).rejects.toThrow(message);
});
