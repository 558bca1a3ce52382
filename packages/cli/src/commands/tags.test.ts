import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { prepareTags } from "@x/pipeline";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { createTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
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
  expect(train.stderr).toContain("9 tokens, 4 of them labelled");
  expect(JSON.parse(readFileSync(join(cwd, "l.json"), "utf8")).id2label).toEqual({ ...LABELS });
  expect(runCli(["tags", "dev.conll", "--tokenizer", ".", "--labels", "l.json"], { cwd }).rows[0].labels).toEqual([
    -100, 2, -100,
  ]);
});

test.each([
  ["a.iob", "\ufeffRome\tB-LOC\r\nfell\tO\r\n \r\n\r\n", {}],
  ["comment.conll", "# sentence 2\nRome\tNNP\tB-LOC\nfell\tVBD\tO\n", {}],
  ["spaces.conll", "# sentence 3\nRome B-LOC\nfell O\n", {}],
  ["wide.conll", "# sentence 3\nRome NNP B-LOC\nfell VBD O\n", {}],
  ["a.annotated", "Rome B-LOC\nfell O\n", {}],
  ["header.tsv", "Word\tTag\nRome\tB-LOC\nfell\tO\n", {}],
  ["quoted.tsv", '"Rome"\t"B-LOC"\n"fell"\t"O"\n', {}],
  ["rows.tsv", 'tokens\ttags\n["Rome","fell"]\t[0,2]\n', {}],
  ["spacy.iob", "Rome|NNP|B-LOC fell|VBD|O\n", {}],
  [
    "v2.json",
    JSON.stringify([
      {
        paragraphs: [
          {
            sentences: [
              {
                tokens: [
                  { orth: "Rome", ner: "B-LOC" },
                  { orth: "fell", ner: "O" },
                ],
              },
            ],
          },
        ],
      },
    ]),
    {},
  ],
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
  expect(JSON.stringify((await run("truncate")).report)).toContain("other labels are lost");
  expect((await run()).rows.map(({ labels }) => labels)).toEqual([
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
  ["a.bio", "B-LOC\tRome\nO\tfell\n", /first column holds the tags/],
  [
    "a.jsonl",
    [{ data: { text: "Rome" }, annotations: [{ result: [{ type: "taxonomy", value: { start: 0, end: 4 } }] }] }],
    /"taxonomy"/,
  ],
  ["a.conll", "Rome B-PER", /"B-PER" is not among the labels/],
  ["a.jsonl", [{ tokens: ["a"], ner_tags: [] }], /1 words, but 0 tags/],
  ["a.jsonl", [{ text: "Rome", spans: [{ start: 0, end: 2, label: "LOC", text: "Rome" }] }], /the text there is "Ro"/],
  ["a.jsonl", [{ sentence: "Rome" }], /no words or text/],
])("a wrong %s is explained", async (name, content, message) => {
  await expect(tagged(file(name, content), { labels: LABELS })).rejects.toThrow(message);
});

const LOC = { start: 0, end: 4, label: "LOC" };
const region = (start, end, more = {}) => ({
  type: "labels",
  to_name: "doc",
  value: { start, end, labels: ["LOC"], ...more },
});
const task = (...annotations) => ({
  data: { body: "Rome fell" },
  annotations,
  predictions: [{ result: [region(5, 9)] }],
});
const SPANNED = [-100, 0, 1, 2, -100];
const PLAIN = [-100, 2, 2, 2, -100];
const labelsOf = async (inputs, options = {}) =>
  (await tagged(inputs, { labels: LABELS, ...options })).rows.map(({ labels }) => labels);

test.each([
  [
    "prodigy.jsonl",
    [
      { text: "Rome fell", spans: [LOC], answer: "accept" },
      { text: "Rome fell", answer: "accept" },
    ],
    [SPANNED, PLAIN],
  ],
  [
    "binary.jsonl",
    [{ text: "Rome fell", spans: [LOC], answer: "accept", _view_id: "ner" }],
    [[-100, 0, 1, -100, -100]],
  ],
  [
    "pairs.json",
    JSON.stringify([
      ["Rome fell", { entities: [[0, 4, "LOC"]] }],
      ["Rome fell", { entities: [] }],
    ]),
    [SPANNED, PLAIN],
  ],
  [
    "pairs.jsonl",
    [
      ["Rome fell", { entities: [[0, 4, "LOC"]] }],
      ["Rome fell", { entities: [] }],
    ],
    [SPANNED, PLAIN],
  ],
  [
    "classes.json",
    JSON.stringify({ classes: ["LOC"], annotations: [["Rome fell", { entities: [[0, 4, "LOC"]] }], null] }),
    [SPANNED],
  ],
  [
    "doc.jsonl",
    [{ text: "Rome fell", ents: [LOC], spans: { sc: [{ ...LOC, end: 9 }] }, tokens: [{ id: 0, start: 0, end: 4 }] }],
    [SPANNED],
  ],
  [
    "biluo.json",
    JSON.stringify([["Ann fell", { words: ["Ann", "fell"], entities: ["-", "O"] }]]),
    [[-100, -100, 2, -100]],
  ],
  [
    "studio.json",
    JSON.stringify([
      task({ result: [region(0, 4), { type: "relation" }], ground_truth: true }, { result: [region(5, 9)] }),
      task({ result: [], was_cancelled: true }),
      task(),
      task({ result: [] }),
    ]),
    [SPANNED, PLAIN],
  ],
  [
    "min.json",
    JSON.stringify([
      { text: "Rome fell", places: [region(0, 4).value], annotation_id: 1 },
      { text: "Rome fell", annotation_id: 2 },
    ]),
    [SPANNED, PLAIN],
  ],
  [
    "studio.csv",
    'annotation_id,label,text\n1,"[{""start"":0,""end"":4,""labels"":[""LOC""]}]",Rome fell\n2,,Rome fell\n,,Ann\n',
    [SPANNED, PLAIN],
  ],
  [
    "doccano.jsonl",
    [
      { data: "Rome fell", label: [[0, 4, "LOC"]] },
      { text: "Rome fell", entities: [{ label: "LOC", start_offset: 0, end_offset: 4 }], relations: [] },
    ],
    [SPANNED, SPANNED],
  ],
  ["two.jsonl", [{ text: "Rome fell", spans: [LOC], entities: [LOC, [5, 9, "LOC"]] }], [[-100, 0, 1, 0, -100]]],
  ["spaces.jsonl", [{ text: "Rome\n fell", spans: [{ ...LOC, end: 10, text: "Rome fell" }] }], [[-100, 0, 1, 1, -100]]],
  [
    "units.jsonl",
    [{ text: "🦩 Ann fell", spans: [{ ...LOC, start: 3, end: 6, text: "Ann" }] }],
    [[-100, 2, 0, 2, -100]],
  ],
])("the export %s is read", async (name, content, labels) => {
  expect(await labelsOf(file(name, content))).toEqual(labels);
});

test("brat's documents are read from a folder, or by either name", async () => {
  const ann = "T1\tLOC 4 8;9 13\tRome fell\nR1\tNear Arg1:T1 Arg2:T1\n#1\tAnnotatorNotes T1\tOld\n";
  const folder = folderWith({
    "a.txt": "\ufeffAnn\r\nRome\r\nfell",
    "a.ann": ann,
    "test/b.txt": "Ann",
    "test/b.ann": "",
  });
  for (const inputs of [[folder], [join(folder, "a.txt"), join(folder, "a.ann")]]) {
    expect(await labelsOf(inputs)).toEqual([[-100, 2, 0, 1, 1, -100]]);
  }
  const changed = folderWith({ "a.txt": "Ann saw Rome fell", "a.ann": ann });
  await expect(labelsOf([changed])).rejects.toThrow(/"Rome fell" is not at 4/);
});

test("overlapping spans are refused, or the longest is kept", async () => {
  const rows = [{ text: "Rome fell", spans: [LOC, { ...LOC, end: 9 }] }];
  await expect(labelsOf(rows)).rejects.toThrow(/overlap/);
  expect(await labelsOf(rows, { overlaps: "longest" })).toEqual([[-100, 0, 1, 1, -100]]);
});

test("a dataset's splits share their ids, and only one is trained", async () => {
  const folder = folderWith({ "eng.train": "Ann O\n", "eng.testa": CONLL, "eng.testb": "Ann O\n" });
  for (const input of [folder, join(folder, "eng.testb")]) {
    const { rows, report } = await tagged([input]);
    expect([rows.length, report.labels]).toEqual([1, LABELS]);
  }
});

test("a long row is cut outside its entities", async () => {
  const rows = [{ tokens: ["Ann", "fell", "Ann", "Ann", "fell"], ner_tags: ["O", "O", "B-LOC", "I-LOC", "O"] }];
  expect(await labelsOf(rows, { maxLength: 5 })).toEqual([[-100, 2, 2, -100], SPANNED]);
});

test("words do not run together", async () => {
  const bytes = await loadTokenizer(EXAMPLE_TOKENIZER);
  const { rows } = await tagged([{ tokens: ["Rome", "fell"], ner_tags: [0, 2] }], { tokenizer: bytes });
  expect(bytes.decode(rows[0].input_ids)).toBe("Rome fell");
});

test("saving labels gives the rows' own error", async () => {
  const saveLabels = join(folderWith(), "labels.json");
  await expect(tagged([{ sentence: "Rome" }], { saveLabels })).rejects.toThrow(/no words or text/);
});

test.each([1, 2])(
  "a script may transfer a row's buffers without emptying the next row, on %i threads",
  async (workers) => {
    const rows = [];
    const output = (row) => rows.push(structuredClone(row, { transfer: [row.input_ids.buffer, row.labels.buffer] }));
    await prepareTags({
      inputs: file("a.conll", "Rome B-LOC\nfell O\n\n".repeat(3)),
      tokenizer,
      labels: LABELS,
      output,
      workers,
    });
    expect(rows.map((row) => ({ input_ids: [...row.input_ids], labels: [...row.labels] }))).toEqual([ROME, ROME, ROME]);
  },
);
