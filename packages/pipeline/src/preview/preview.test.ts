import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { auditRows, prepareChat } from "../index.js";
import {
  detectFileKind,
  PREVIEW_OPTIONS,
  previewAudit,
  previewChat,
  readTyped,
  sampleToRow,
  spellTyped,
} from "../web.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const pathOf = (name) => join(REPOSITORY, "examples", name);
const fileOf = (name) => new File([readFileSync(pathOf(name))], pathOf(name));
const THINKING = readFileSync(pathOf("thinking.jinja"), "utf8");

test.each([
  ["chat.jsonl", {}],
  ["chat.jsonl", { maxLength: 90, overflow: "drop" }],
  ["chat.jsonl", { maxLength: 40, train: "last", template: "chatml" }],
  ["chat.jsonl", { where: "messages | length > 2", limit: 3, system: "Be brief.", addToken: ["<x>"] }],
  ["instructions.csv", {}],
  ["thinking.jsonl", { template: THINKING }],
  ["logs/session.jsonl", {}],
  ["logs/session.jsonl", { redact: false }],
])("a browser gets the rows and the report of chat, for %s (%#)", async (name, options) => {
  const [written, visited] = [[], []];
  const output = ({ file: _, line: __, ...row }) => void written.push(row);
  const report = await prepareChat({ ...options, inputs: [pathOf(name)], tokenizer, onError: "skip", output });
  const { rowsOf, ...previewed } = await previewChat(tokenizer, fileOf(name), options).run({
    visit: (sample, { row }) => visited.push({ row, ...sampleToRow(sample) }),
  });
  expect([written.length > 0, visited, previewed]).toEqual([true, written, report]);
  for (const cause of [...report.rejected, ...report.dropped]) expect(rowsOf(cause)).toHaveLength(cause.rows);
});

test("a browser gets the audit's report", async () => {
  const file = fileOf("faulty-labels.jsonl");
  const { auditor, run } = previewAudit(tokenizer, file, { ignore: ["duplicates"] });
  await run({ visit: (row) => auditor.add(row) });
  const { audit } = await auditRows({ inputs: [file.name], tokenizer, ignore: ["duplicates"] });
  expect([await detectFileKind(file), auditor.report()]).toEqual([{ job: "audit" }, audit]);
});

test("a wrong option is refused as the command refuses it", async () => {
  const file = fileOf("chat.jsonl");
  expect(() => previewChat(tokenizer, file, { max_length: 2 })).toThrow("Did you mean maxLength?");
  await expect(previewChat(tokenizer, file, { where: "scor > 1" }).run()).rejects.toThrow("which no row has");
});

test("typed options are read and spelt from the same texts", () => {
  const typed = { maxLength: ["1e3"], splitTurns: false, var: ["a=1", "b=it's"] };
  expect(readTyped(PREVIEW_OPTIONS.chat, typed)).toEqual({
    maxLength: 1000,
    splitTurns: false,
    var: { a: 1, b: "it's" },
  });
  expect(spellTyped(PREVIEW_OPTIONS.chat, typed).join(" ")).toBe(
    String.raw`--var a=1 --var 'b=it'\''s' --no-split-turns --max-length 1e3`,
  );
  expect(() => readTyped(PREVIEW_OPTIONS.chat, { var: ["a"] })).toThrow('var has "a". Give it as NAME=VALUE.');
});

/** For each sample, what each of its turns has that the whole render lacks, and the reverse. */
async function differences(row, options) {
  const preview = previewChat(tokenizer, new File([JSON.stringify(row)], "row.jsonl"), options);
  const { items, row: read } = (await preview.rows().next()).value();
  const comparison = preview.compareTurns(read);
  const text = ({ ids }, { start, end }) => tokenizer.decode(ids.subarray(start, end));
  return comparison?.samples.map((turns, at) =>
    turns.map(
      ({ difference }) => difference && [text(items[at], difference.served), text(comparison.whole, difference.whole)],
    ),
  );
}

test("each sample is compared with the whole render, turn by turn", async () => {
  const row = JSON.parse(readFileSync(pathOf("thinking.jsonl"), "utf8"));
  expect(await differences(row, { template: THINKING })).toEqual([
    [["<think>Five sevens are 35, and one more.</think>\n", ""]],
    [["<think>Three sevens.</think>\n", ""]],
    [undefined],
  ]);
  const plain = { messages: row.messages.map(({ role, content }) => ({ role, content })) };
  expect(await differences(plain)).toEqual([[undefined, undefined, undefined]]);
  expect(await differences(plain, { splitTurns: false })).toBeUndefined();
  const long = { instruction: "Hi", output: "A long answer. ".repeat(20) };
  expect(await differences(long, { maxLength: 30, overflow: "cut" })).toEqual([[undefined]]);
});
