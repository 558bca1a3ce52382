import { expect, test } from "vitest";
import { createAuditor, reportToText } from "../index.js";
import { rowOf, tokenizer, turnMarkers } from "../testing/rows.js";

function audit(rows, options) {
  const auditor = createAuditor(tokenizer, { turnMarkers, ...options });
  for (const row of rows) auditor.add(row);
  return auditor.report();
}
const found = (rows, options) => audit(rows, options).findings.map(({ check, rows: where }) => `${check} ${where}`);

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
    "Not checked, since there is no chat template: prompt-trained, stop-untrained, answer-cut-off, no-turns.",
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
