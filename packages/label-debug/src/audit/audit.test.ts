import { expect, test } from "vitest";
import { reportToHtml, reportToText } from "../index.js";
import { audit, found, rowOf, tokenizer } from "../testing/rows.js";

const clean = rowOf("U:Hi$\nA:{Hello there$}\n");
const other = rowOf("U:Bye$\nA:{See you$}\n");
const { input_ids: ids, labels } = other;
const pad = tokenizer.specialTokens.pad.id;

test.each([
  ["the last turn only", rowOf("U:a$\nA:b$\nU:c$\nA:{d$}\n")],
  ["a trained newline after the stop token", rowOf("U:a$\nA:{b$\n}")],
  ["padding", { input_ids: [pad, ...ids], labels: [-100, ...labels], attention_mask: [0, ...ids.map(() => 1)] }],
  [
    "a packed row",
    { input_ids: [...ids, ...ids], labels: [...labels, ...labels], position_ids: [...ids.keys(), ...ids.keys()] },
  ],
  ["a mask in the place of labels", { input_ids: ids, assistant_masks: labels.map((label) => Number(label >= 0)) }],
])("%s is no fault", (_, row) => expect(found([clean, row])).toEqual([]));

test.each([
  ["no-trained-tokens", rowOf("U:a$\nA:b$")],
  ["prompt-trained", rowOf("U:{a}$\nA:{b$}")],
  ["prompt-trained", rowOf("U:a$\n{A:b$}")],
  ["prompt-trained", rowOf("U:a$\nA:{b$\nU:}c$\nA:{d$}")],
  ["stop-untrained", rowOf("U:a$\nA:{b}$")],
  ["answer-cut-off", rowOf("U:a$\nA:{b c")],
  ["double-bos", rowOf("<s><s>U:a$\nA:{b$}")],
  ["labels-shifted", { input_ids: ids, labels: [...labels.slice(1), -100] }],
  ["length-mismatch", { input_ids: ids, labels: labels.slice(1) }],
  ["padding-trained", { input_ids: [...ids, pad], labels: [...labels, pad], attention_mask: [...ids.map(() => 1), 0] }],
  ["id-out-of-range", { input_ids: ids.with(3, 999_999), labels }],
  ["no-turns", rowOf("plain {text}")],
  ["duplicates", clean],
  ["unknown-tokens", rowOf("U:<unk>$\nA:{b$}")],
  ["too-long", rowOf(`U:${"1 ".repeat(99)}$\nA:{b$}`)],
  [
    "equal-sides",
    { prompt_ids: rowOf("U:a$\nA:").input_ids, chosen_ids: rowOf("b$").input_ids, rejected_ids: rowOf("b$").input_ids },
  ],
])("%s is found in its row, and alone (%#)", (check, row) => {
  expect(found([clean, row], { maxLength: 60 })).toEqual([`${check} 1`]);
  expect(found([clean, row], { maxLength: 60, ignore: [check] })).toEqual([]);
});

test("ids from another tokenizer are an error that says so", () => {
  expect(audit([rowOf("plain {text}")]).findings).toMatchObject([
    { severity: "error", cause: expect.stringContaining("another tokenizer") },
  ]);
});

test("without a template, the report says what was not checked", () => {
  expect(reportToText(audit([clean], { turnMarkers: undefined }))).toContain(
    "Not checked, since there is no chat template: prompt-trained, prompt-not-served, stop-not-served, stop-untrained, answer-partly-masked, answer-cut-off, no-turns.",
  );
});

test("a finding counts all its rows and lists the first thousand", () => {
  const [{ count, rows }] = audit(Array(1500).fill(clean)).findings;
  expect([count, rows.length]).toEqual([1499, 1000]);
});

test("the statistics", () => {
  const { lengths, tokens } = audit([100, 200, 600, 1100].map((length) => ({ input_ids: Array(length).fill(9) })));
  expect([tokens, lengths.p50, lengths.max, lengths.histogram.reduce((sum, { count }) => sum + count, 0)]).toEqual([
    2000, 200, 1100, 4,
  ]);
  expect(lengths.cuts.map(Object.values)).toEqual([
    [512, 2, 676],
    [1024, 1, 76],
    [2048, 0, 0],
  ]);
});

test("a row without ids, and an unknown check, are errors", () => {
  expect(() => audit([{ text: "a" }])).toThrow(/no input_ids/);
  expect(() => audit([], { ignore: ["typo"] })).toThrow(/no check named "typo"/);
});

test("an encoder's samples and a packer's packs are taken as they are", () => {
  const typed = (marked) => Int32Array.from(rowOf(marked).input_ids);
  const sample = { ids: Int32Array.from(ids), labels: Int32Array.from(labels), cutTokens: 0 };
  const faulty = rowOf("U:a$\nA:{b}$");
  const pack = {
    ids: Int32Array.from([...ids, ...faulty.input_ids]),
    labels: Int32Array.from([...labels, ...faulty.labels]),
    positionIds: Int32Array.from([...ids.keys(), ...faulty.input_ids.keys()]),
  };
  const pair = { promptIds: typed("U:a$\nA:"), chosenIds: typed("b$"), rejectedIds: typed("c") };
  const kto = { promptIds: typed("U:a$\nA:"), completionIds: typed("b$"), label: false };
  expect(found([sample, pack, pair, kto])).toEqual(["stop-untrained 1", "answer-cut-off 2"]);
});

test.each([
  ["JSON", (mask) => JSON.stringify(mask)],
  ["Python", (mask) => `[${mask.map((bit) => (bit ? "True" : "False")).join(", ")}]`],
  ["NumPy", (mask) => `[${mask.join(" ")}]`],
])("lists in CSV cells are read as %s prints them", (_, print) => {
  const row = { input_ids: `[${ids}]`, loss_mask: print(labels.map((label) => Number(label >= 0))) };
  expect(audit([row])).toMatchObject({ findings: [], trainedTokens: labels.filter((label) => label >= 0).length });
});

test("a row's own columns lead back to its source, and a pack's to the example at fault", () => {
  const faulty = rowOf("U:a$\nA:{b}$");
  const pack = {
    input_ids: [...ids, ...faulty.input_ids],
    labels: [...labels, ...faulty.labels],
    seq_lengths: [ids.length, faulty.input_ids.length],
    rows: [7n, 8n],
    datasets: ["tools", "alpaca"],
  };
  const report = audit([clean, { ...faulty, row: 41, dataset: "tools" }, pack]);
  expect(report.findings[0]).toMatchObject({
    rows: [1, 2],
    sources: [
      { row: 41, dataset: "tools" },
      { row: 8, dataset: "alpaca" },
    ],
  });
  expect(reportToText(report)).toMatch(/2 rows: 1, 2\n.*Source rows: tools 41, alpaca 8\n/s);
});

test("the page stops growing once a thousand rows are listed", () => {
  const size = (count) => reportToHtml(audit(Array(count).fill(rowOf("U:a$\nA:{b}$")))).length;
  expect(size(20_000) - size(2000)).toBeLessThan(20);
});
