import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { prepareChat } from "../jobs/chat.js";
import { decodeTexts } from "../jobs/decode.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const LOGGED = { prompt_ids: [40, 41], completion_ids: [50, 51, 52] };
const TRAINED = { input_ids: [40, 41, 50, 51, 52], labels: [-100, -100, 50, 51, 52] };
const MESSAGES = [
  { role: "user", content: "2+2?" },
  { role: "assistant", content: "4" },
];

async function run(job, inputs, options) {
  const rows = [];
  const plain = ([name, value]) => [name, ArrayBuffer.isView(value) ? [...value] : value];
  const output = (row) => void rows.push(Object.fromEntries(Object.entries(row).map(plain)));
  const { notices } = await job({ inputs, tokenizer, output, ...options });
  return { rows, notices };
}

test.each([
  [{}, {}, TRAINED],
  [{ messages: MESSAGES }, {}, TRAINED],
  [{ score: 0.5 }, { keep: ["score"] }, { ...TRAINED, score: 0.5 }],
  [{ env_mask: [1, 0, 1] }, {}, { labels: [-100, -100, 50, -100, 52] }],
  [{ label: false }, {}, { ...LOGGED, label: false }],
  [{}, { train: "all" }, { labels: TRAINED.input_ids }],
  [{}, { maxLength: 4, overflow: "cut" }, { labels: [-100, -100, 50, 51] }],
])("logged ids with %j and %j are trained as they are", async (columns, options, expected) => {
  expect((await run(prepareChat, [{ ...LOGGED, ...columns }], options)).rows).toMatchObject([expected]);
});

test.each([
  [{ completion_ids: [9_999_999] }, {}, "this tokenizer lacks"],
  [{ completion_ids: [] }, {}, "is empty"],
  [{ completion_mask: [1, 0] }, {}, "a 0 or a 1 for each of the 3"],
  [{ completion_mask: [0, 0, 0] }, {}, "nothing to train"],
  [{ images: ["a.png"] }, {}, "cannot have pictures"],
  [{}, { maxLength: 4 }, "5 tokens, more than 4"],
  [{}, { system: "Be brief." }, "trained as they are"],
  [{}, { reasoning: "mask" }, "trained as they are"],
])("logged ids with %j and %j are refused", async (columns, options, reason) => {
  await expect(run(prepareChat, [{ ...LOGGED, ...columns }], options)).rejects.toThrow(reason);
});

test("other columns are named, and the messages are trained once the ids are ignored", async () => {
  const row = { ...LOGGED, messages: MESSAGES };
  expect((await run(prepareChat, [row])).notices).toMatchObject([{ code: "unread-column", subject: "messages" }]);
  const { rows } = await run(prepareChat, [row], { ignore: ["prompt_ids", "completion_ids"] });
  expect(tokenizer.decode(rows[0].input_ids)).toContain("2+2?");
  expect((await run(prepareChat, [row], { ignore: ["prompt_ids,completion_ids"] })).rows).toEqual(rows);
});

test("logged ids are read from CSV and Parquet", async () => {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  const [csv, parquet] = [join(path, "log.csv"), join(path, "log.parquet")];
  writeFileSync(csv, 'prompt_ids,completion_ids\n"[40, 41]","[50, 51, 52]"\n');
  expect((await run(prepareChat, [csv])).rows).toMatchObject([TRAINED]);
  await prepareChat({ inputs: [{ ...LOGGED, label: true }], tokenizer, output: parquet });
  expect((await run(prepareChat, [parquet], { ignore: ["label"] })).rows).toMatchObject([TRAINED]);
});

test("decode keeps the columns that are asked for", async () => {
  const { rows } = await run(decodeTexts, [{ ...LOGGED, reward: 1, id: "a" }], {
    column: "completion_ids",
    keep: ["reward"],
  });
  expect(rows).toEqual([{ row: 0, reward: 1, text: tokenizer.decode(LOGGED.completion_ids) }]);
});
