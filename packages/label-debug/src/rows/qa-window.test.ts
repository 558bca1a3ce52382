import { createTokenizer, encodeInput } from "@x/tokenizer-adapter";
import { expect, test } from "vitest";
import { viewRow, viewsToText } from "../index.js";
import { audit, found } from "../testing/rows.js";

const bert = createTokenizer({
  "vocab.txt": "[PAD] [UNK] [CLS] [SEP] [MASK] who won it was ann".replaceAll(" ", "\n"),
});
const NO_TEMPLATE = { turnMarkers: undefined };

// [CLS] who won [SEP] it was ann [SEP] [PAD]
function windowOf(start, end, texts = ["who won", "it was ann"]) {
  const ids = [...encodeInput(bert, texts).ids];
  return {
    input_ids: [...ids, 0],
    attention_mask: [...ids.map(() => 1), 0],
    start_positions: start,
    end_positions: end,
  };
}

test.each([
  ["an answer", 5, 6],
  ["no answer", 0, 0],
])("a window with %s is clean, and no check is said to be skipped for lack of labels", (_, start, end) => {
  const { findings, skipped } = audit([windowOf(start, end)], { ...NO_TEMPLATE, maxLength: 512 }, bert);
  expect([findings, skipped]).toEqual([[], []]);
});

test.each([
  ["span-out-of-range", 99, 99],
  ["span-out-of-range", -1, 6],
  ["span-out-of-range", 6, 8],
  ["span-backwards", 6, 5],
  ["span-in-question", 1, 2],
  ["span-in-question", 2, 5],
  ["span-in-question", 6, 7],
  ["span-in-question", 0, 6],
])("%s: %i to %i is an error of the audit and of a view", (check, start, end) => {
  expect(found([windowOf(start, end)], NO_TEMPLATE, bert)).toEqual([`${check} 0`]);
  expect(() => viewRow(bert, windowOf(start, end))).toThrow(`The span ${start} to ${end}`);
});

test("a view marks the span in the context", () => {
  expect(viewsToText([viewRow(bert, windowOf(5, 6))], { legend: false })).toMatch(
    /context, answer at tokens 5 to 6\n·it⟦·was ann⟧/,
  );
});

test("the context stands first under left padding, or where the offsets say so", () => {
  const { input_ids } = windowOf(3, 3, ["it was ann", "who won"]);
  const row = { input_ids: input_ids.slice(0, -1), start_positions: 3, end_positions: 3 };
  const offset_mapping = row.input_ids.map((_, at) => (at >= 1 && at <= 3 ? [at, at + 1] : null));
  expect(found([row], NO_TEMPLATE, bert)).toEqual(["span-in-question 0"]);
  expect(found([row], { ...NO_TEMPLATE, paddingSide: "left" }, bert)).toEqual([]);
  expect(found([{ ...row, offset_mapping }], NO_TEMPLATE, bert)).toEqual([]);
});
