import { expect, test } from "vitest";
import { viewRow, viewsToText } from "../index.js";
import { audit, found, rowOf, tokenizer } from "../testing/rows.js";

const { input_ids } = rowOf("<s>a!b");
const tagged = { input_ids, labels: [-100, 3, 0, -100] };

test("tagged words pass, with no check left out", () => {
  expect(audit([tagged], { turnMarkers: undefined }).verdict).toEqual({ level: "good", text: "No error in 1 row." });
});

test("each tagged token is shown with its class", () => {
  expect(viewsToText([viewRow(tokenizer, tagged)], { legend: false })).toBe("«<s>»⟦a/3!/0⟧b");
});

test("a class may be the id of a token in the row", () => {
  expect(found([{ input_ids, labels: [-100, input_ids[2], input_ids[2], input_ids[2]] }])).toEqual([]);
});

test("a class on padding is still a fault", () => {
  const padded = { input_ids: [...input_ids, 0], labels: [...tagged.labels, 0], attention_mask: [1, 1, 1, 1, 0] };
  expect(found([padded])).toEqual(["padding-trained 0"]);
});

test("neither a mask nor shifted labels are taken for classes", () => {
  const chat = rowOf("U:a$\nA:{b$}");
  const mask = { ...chat, labels: chat.labels.map((label) => Number(label >= 0)) };
  const shifted = { input_ids, labels: [-100, ...input_ids.slice(2), -100] };
  expect(found([mask, shifted])).toEqual(["labels-shifted 0,1"]);
});

test("among a language model's rows, the verdict says that some were not checked", () => {
  expect(audit([rowOf("U:a$\nA:{b$}"), tagged]).verdict.text).toContain("the labels are classes in 1 row");
});
