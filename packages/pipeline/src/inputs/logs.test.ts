import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { convertChat, prepareChat, prepareRecipe, showRows } from "../index.js";

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const say = (id, parentId, role, content) => ({ type: "message", id, parentId, message: { role, content } });
const HEADER = { type: "session", version: 3, id: "s" };
const FIRST = [HEADER, say("a", null, "user", `Use ${KEY}`), say("b", "a", "assistant", "Done.")];
const FORK = [...FIRST, say("c", "b", "user", "More?"), say("d", "c", "assistant", "No.")];
const lines = (records) => records.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\n");
const turns = (answer) => [
  { role: "user", content: "Q" },
  { role: "assistant", content: answer },
];

function folderOf(files) {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  for (const [name, records] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), lines(records));
  }
  return (name) => join(path, name);
}

async function rowsOf(job, options) {
  const rows = [];
  const report = await job({ ...options, output: (row) => void rows.push(row) });
  return { rows, report, codes: report.notices.map(({ code }) => code) };
}
const chat = (inputs, more = {}) => rowsOf(prepareChat, { inputs: [inputs], tokenizer: EXAMPLE_TOKENIZER, ...more });
const convert = (inputs, more = {}) => rowsOf(convertChat, { inputs: [inputs], to: "openai", ...more });

test("a folder's logs and datasets are read, whatever their projects are called, and each cause is said once", async () => {
  const at = folderOf({
    "logs/my-test-app/1.jsonl": FIRST,
    "logs/my-test-app/2.jsonl": FORK,
    "logs/my-test-app/index.json": [{ version: 1, entries: [] }],
    "logs/my-test-app/output.txt": ["text"],
    "logs/plain.jsonl": [{ messages: turns("Plain.") }],
    "logs/pytest-dev__pytest-1.traj": [{ history: turns("Fixed."), info: { exit_status: "submitted" } }],
    "logs/test/3.traj": [{ history: turns("Held out.") }],
  });
  const { rows, codes } = await chat(at("logs"));
  expect(rows.map(({ file, row, line }) => [file.replace(/.*[/\\]/, ""), row, line])).toEqual([
    ["1.jsonl", 2, 3],
    ["2.jsonl", 4, 5],
    ["plain.jsonl", 0, 1],
    ["pytest-dev__pytest-1.traj", 0, 1],
  ]);
  expect(codes.sort()).toEqual(
    ["bookkeeping-lines", "copied-answer", "file-not-read", "no-system-prompt", "secret", "split-not-read"].sort(),
  );
  const shards = await Promise.all([0, 1, 2].map((index) => chat(at("logs"), { shard: { index, count: 3 } })));
  const all = shards.flatMap((shard) => shard.rows);
  expect([all.length, all]).toEqual([4, expect.arrayContaining(rows)]);
});

test("a log's credentials reach neither rows, rejects nor messages, unless they are asked for", async () => {
  const at = folderOf({ "log.jsonl": [...FORK, `{"id": "${KEY.slice(0, 30)}`, HEADER] });
  const limits = { maxLength: 5, onError: "skip", rejects: at("rejects.jsonl") };
  const { report } = await chat(at("log.jsonl"), limits);
  const { rows } = await convert(at("log.jsonl"), { onError: "skip" });
  expect([report.rows.read, report.rows.written, rows.length]).toEqual([2, 0, 1]);
  expect(JSON.stringify([report, rows]) + readFileSync(at("rejects.jsonl"))).not.toContain("ghp_");
  expect(JSON.stringify((await convert(at("log.jsonl"), { onError: "skip", redact: false })).rows)).toContain(KEY);
});

test("redact does the same for a dataset, and for its bad rows", async () => {
  const escaped = JSON.stringify({ messages: turns(KEY) }).replace("ghp", "\\u0067hp");
  const at = folderOf({ "rows.jsonl": [escaped, `{"messages": "${KEY}`, { messages: [{ role: KEY, content: "" }] }] });
  const options = { onError: "skip", rejects: at("rejects.jsonl") };
  expect(JSON.stringify((await convert(at("rows.jsonl"), options)).rows)).toContain(KEY);
  const { rows, report, codes } = await convert(at("rows.jsonl"), { ...options, redact: true });
  expect([rows[0].messages[1].content, report.rows.rejected, codes]).toEqual([
    expect.stringMatching(/^REDACTED_/),
    2,
    ["secret"],
  ]);
  expect(JSON.stringify(report) + readFileSync(at("rejects.jsonl"))).not.toContain(KEY.slice(4));
});

test("a cut last line is no fault, a damaged one is a bad row, and strict refuses an unknown one", async () => {
  const at = folderOf({
    cut: [...FIRST, '{"ty'],
    damaged: [...FIRST, '{"ty', HEADER],
    novel: [...FIRST, { type: "novel" }],
  });
  expect((await convert(at("cut"))).codes).toContain("cut-line");
  await expect(convert(at("damaged"))).rejects.toMatchObject({ place: { line: 4 } });
  expect((await convert(at("novel"))).rows).toHaveLength(1);
  await expect(convert(at("novel"), { strict: true })).rejects.toMatchObject({ code: "unknown-line" });
});

test("missing tools are said once, and a picture costs a text model only the answers after it", async () => {
  const call = say("c", "b", "assistant", [{ type: "toolCall", id: "1", name: "look", arguments: {} }]);
  const picture = say("d", "c", "user", [{ type: "image", data: "AAAA" }]);
  const at = folderOf({ "log.jsonl": [...FIRST, call, picture, say("e", "d", "assistant", "A cat.")] });
  const { report, codes } = await chat(at("log.jsonl"));
  expect(codes.filter((code) => /tool|context/.test(code)).sort()).toEqual(["missing-context", "no-tools"]);
  const all = await chat(at("log.jsonl"), { allowGaps: true });
  expect(all.report.counts.trained_tokens).toBeGreaterThan(report.counts.trained_tokens);
});

test("records that a script gives are a log too, and show finds a log's first rows", async () => {
  expect((await rowsOf(convertChat, { inputs: FORK, to: "openai" })).rows).toHaveLength(1);
  const at = folderOf({ "log.jsonl": FORK });
  expect((await showRows({ inputs: [at("log.jsonl")], tokenizer: EXAMPLE_TOKENIZER, count: 1 })).views).toHaveLength(1);
});

test("a recipe's kept parts follow the logs before them", async () => {
  const at = folderOf({ "logs/2.jsonl": FORK });
  const recipe = { datasets: [at("logs")], tokenizer: EXAMPLE_TOKENIZER, output: at("out") };
  const trained = async () => {
    await prepareRecipe({ recipe });
    return JSON.parse(readFileSync(at("out/manifest.json"), "utf8")).datasets[0].train;
  };
  const alone = await trained();
  writeFileSync(at("logs/1.jsonl"), lines(FIRST));
  expect(await trained()).toMatchObject({ rows: 2, trained_tokens: alone.trained_tokens });
});

test.each([[{ log_format: "apache" }], [{ span_id: "1", tags: ["a"] }], [{ spans: [{ span_id: 1, attributes: {} }] }]])(
  "a dataset with %j is no log",
  async (columns) => {
    const at = folderOf({ "rows.jsonl": [{ instruction: "Q", output: "A", ...columns }] });
    expect((await convert(at("rows.jsonl"))).rows).toMatchObject([{ messages: turns("A") }]);
  },
);

test("what an agent saved below its log, and a log cut in its first line, are counted and not read", async () => {
  const at = folderOf({
    "logs/1.jsonl": FIRST,
    "logs/1/tool-results/found.json": [{ question: "Q", answer: KEY }],
    "logs/2.jsonl": [`{"type": "user", "message": "${KEY}`],
  });
  const { rows, report } = await convert(at("logs"));
  expect(rows).toHaveLength(1);
  expect(report.notices.find(({ code }) => code === "file-not-read").message).toContain("(2, ");
});

test("logs that give no row are an error with the cause, and the output stays as it was", async () => {
  const gap = [HEADER, say("a", "lost", "user", "And then?"), say("b", "a", "assistant", "Done.")];
  const at = folderOf({ "gap.jsonl": gap, "asked.jsonl": FIRST.slice(0, 2), "good.jsonl": FIRST, "out.jsonl": [] });
  const into = (name) => prepareChat({ inputs: [at(name)], tokenizer: EXAMPLE_TOKENIZER, output: at("out.jsonl") });
  await into("good.jsonl");
  const before = readFileSync(at("out.jsonl"), "utf8");
  await expect(into("gap.jsonl")).rejects.toThrow(/no row: 1 of 1 answers .* not in the log.* allowGaps/);
  await expect(into("asked.jsonl")).rejects.toThrow("hold no answer");
  expect(readFileSync(at("out.jsonl"), "utf8")).toBe(before);
  expect((await chat(at("gap.jsonl"), { allowGaps: true })).rows).toHaveLength(1);
  expect((await chat(at("gap.jsonl"), { inputs: [at("gap.jsonl"), at("good.jsonl")] })).rows).toHaveLength(1);
});
