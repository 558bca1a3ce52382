import { expect, test } from "vitest";
import { reportToHtml, viewsToHtml } from "../index.js";
import { audit, rowOf, tokenizer } from "../testing/rows.js";

const report = audit([rowOf("U:a$\nA:{b$}")]);

test.each([
  ["tokenizer", () => reportToHtml(report, { tokenizer })],
  ["inputs", () => reportToHtml(report, { inputs: "train.jsonl" })],
  ["inputs", () => reportToHtml(report, { inputs: [{ input_ids: [1] }] })],
  ["markName", () => viewsToHtml([], { markName: 1 })],
])("an option %s of the wrong kind is refused by name", (name, render) => {
  expect(render).toThrow(
    expect.objectContaining({ code: "invalid-option", message: expect.stringMatching(`^${name} is .{1,200}\\. Give`) }),
  );
});
