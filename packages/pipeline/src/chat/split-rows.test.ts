import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { describeTemplate, measureChat, prepareChat, prepareRecipe, showRows } from "../index.js";
import { describeSplits } from "./split-rows.js";

/** Every prompt opens a thought, which only the last turn keeps, unless `preserve_thinking` is set. */
const TEMPLATE = String.raw`{% for m in messages %}<|im_start|>{{ m.role + "\n" }}
{%- if m.role == "assistant" and (loop.last or preserve_thinking) %}{{ "<think>\n" + m.reasoning_content | default("") + "\n</think>\n\n" }}{% endif %}
{{- m.content + "<|im_end|>\n" }}{% endfor %}
{%- if add_generation_prompt %}{{ "<|im_start|>assistant\n<think>\n" }}{% endif %}`;

const folder = scratchFolder();
afterAll(folder.remove);
function write(name, text) {
  writeFileSync(join(folder.path, name), text);
  return join(folder.path, name);
}
const talk = (...topics) => ({
  messages: topics.flatMap((topic) => [
    { role: "user", content: `What of ${topic}?` },
    { role: "assistant", content: `Fine, ${topic}.`, reasoning_content: "Hm." },
  ]),
});
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const model = { tokenizer: EXAMPLE_TOKENIZER, template: write("template.jinja", TEMPLATE) };
const job = { ...model, inputs: [write("three.jsonl", lines([talk("a", "b", "c"), talk("d"), talk("e", "f")]))] };

async function chat(options) {
  const rows = [];
  return { rows, report: await prepareChat({ ...job, output: (row) => void rows.push(row), ...options }) };
}
async function prepare(name, recipe) {
  const output = join(folder.path, name);
  const report = await prepareRecipe({
    recipe: write(`${name}.json`, JSON.stringify({ ...model, output, ...recipe })),
  });
  const read = async (split) => {
    const rows = [];
    for await (const { value } of readRows(join(output, `${split}.parquet`))) rows.push(value);
    return rows;
  };
  return { report, read, manifest: JSON.parse(readFileSync(join(output, "manifest.json"), "utf8")) };
}

test("the summary counts the split rows and their cost, and names the switch that avoids it", async () => {
  const { rows, report } = await chat();
  expect(rows.map(({ row }) => row)).toEqual([0, 0, 0, 1, 2, 2]);
  const extra = [0, 1, 4].reduce((sum, at) => sum + rows[at].input_ids.length, 0);
  expect(report).toMatchObject({ rows: { read: 3, written: 3 }, counts: { split_rows: 2, split_tokens: extra } });
  expect(describeSplits(report.counts)).toEqual([
    expect.stringContaining(`2 rows split into 5 samples, which takes ${extra} more`),
  ]);
  expect(report.notices).toMatchObject([
    { code: "turns-split", rows: 2, message: expect.stringContaining("preserve_thinking") },
  ]);

  const kept = await chat({ var: { preserve_thinking: true } });
  expect([kept.rows.length, describeSplits(kept.report.counts)]).toEqual([3, []]);
});

test("as one sample a row, the turns that break the rule are counted", async () => {
  expect(describeSplits((await chat({ splitTurns: false })).report.counts)).toEqual(["3 turns not trained as served"]);
});

test("stats, show and template say the same before a run", async () => {
  const { counts } = (await chat()).report;
  expect((await measureChat(job)).statistics.split).toEqual({ rows: 2, samples: 5, extraTokens: counts.split_tokens });
  const { views } = await showRows({ ...job, rows: [1, 2] });
  expect(views.map(({ title }) => title)).toEqual(["row 1", "row 2, sample 1 of 2", "row 2, sample 2 of 2"]);
  expect(await describeTemplate(model)).toMatchObject({
    rewritesHistory: true,
    historySwitch: { name: "preserve_thinking" },
  });
});

test("in a pack, each sample of a row starts anew and leads back to that row", async () => {
  const { rows, report } = await chat({ pack: true, maxLength: 1000 });
  expect([report.rows.written, rows.length, rows[0].rows.toSorted()]).toEqual([3, 1, [0, 0, 0, 1, 2, 2]]);
  expect(rows[0].position_ids.filter((position) => position === 0)).toHaveLength(6);
});

test("weights, deduplication and validation take or leave all the samples of a row", async () => {
  const talks = Array.from({ length: 20 }, (_, at) => talk(`${at}a`, `${at}b`, `${at}c`));
  // The first is a copy. The second only shares its first sample with another row, and must stay on that row's side.
  write("many.jsonl", lines([...talks, talks[0], talk("1a", "other", "more")]));
  const datasets = [{ path: "many.jsonl", weight: 1.5 }];
  const { report, read, manifest } = await prepare("mix", {
    datasets,
    dedupe: "exact",
    validation: 0.3,
    shuffle: true,
  });
  const samplesByRow = async (split) => {
    const counts = new Map();
    for (const { row } of await read(split)) counts.set(Number(row), (counts.get(Number(row)) ?? 0) + 1);
    return counts;
  };
  const [train, held] = [await samplesByRow("train"), await samplesByRow("validation")];
  expect([new Set(train.values()), new Set(held.values())]).toEqual([new Set([3, 6]), new Set([3])]);
  expect([...train.keys(), ...held.keys()].sort((a, b) => a - b)).toEqual([...talks.keys(), 21]);
  expect(train.has(1)).toBe(train.has(21));

  const [account] = manifest.datasets;
  expect(account.left_out.duplicate.rows).toBe(1);
  expect(report.counts.split_rows).toBe(account.train.rows + account.validation.rows);
  expect(report.counts.split_samples).toBe(manifest.splits.train + manifest.splits.validation);
  expect(manifest.audit.findings).toEqual([]);
});

test("a recipe that asks for one sample a row is not failed for it", async () => {
  const { manifest } = await prepare("whole", { datasets: [{ path: "three.jsonl" }], "split-turns": false });
  expect([manifest.splits.train, manifest.audit.findings]).toEqual([3, []]);
});

test("datasets that differ only in a template's switch still have their turns audited", async () => {
  const closed = String.raw`{% if add_generation_prompt and enable_thinking is false %}{{ "\n</think>\n\n" }}{% endif %}`;
  const template = write("switch.jinja", TEMPLATE + closed);
  const datasets = [
    { path: "three.jsonl", name: "a", reasoning: "drop" },
    { path: "three.jsonl", name: "b", var: { enable_thinking: true } },
  ];
  const { manifest } = await prepare("modes", { datasets, template });
  expect(manifest.audit.skipped.map(({ check }) => check)).not.toContain("prompt-not-served");
  expect(manifest.audit.findings).toEqual([]);
});

test("a row's samples share a pack, in `chat` and in a shuffled recipe", async () => {
  const talks = Array.from({ length: 12 }, (_, at) => talk(`a${at}`, `b${at}`, `c${at}`));
  const path = write("packed.jsonl", lines(talks));
  const loose = (await chat({ inputs: [path] })).rows.filter(({ row }) => row === 11);
  const maxLength = loose.reduce((sum, row) => sum + row.input_ids.length, 5);
  const packing = { pack: true, maxLength, packWindow: 4 };
  const recipe = { datasets: [{ path }], shuffle: true, pack: true, "max-length": maxLength, "pack-window": 4 };
  const ofRecipe = await (await prepare("packed", recipe)).read("train");
  for (const packs of [(await chat({ inputs: [path], ...packing })).rows, ofRecipe]) {
    const rows = packs.map((pack) => Array.from(pack.rows, Number)).sort(([a], [b]) => a - b);
    expect(rows).toEqual(talks.map((_, at) => [at, at, at]));
  }
});

test("a script's function gets lists that no other row shares", async () => {
  const lists = [];
  const output = (row) => void lists.push(row.input_ids, row.attention_mask, row.labels);
  await prepareChat({ inputs: [..."abcde"].map((topic) => talk(topic)), tokenizer: EXAMPLE_TOKENIZER, output });
  expect(new Set(lists.map(({ buffer }) => buffer)).size).toBe(15);
});
