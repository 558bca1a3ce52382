import { expect, test } from "vitest";
import { viewRow, viewsToText } from "../index.js";
import { found, rowOf, tokenizer } from "../testing/rows.js";

const model = tokenizer.withTokens(["<|image_pad|>", "<pixels>"].map((text) => ({ text, special: true })));
const PICTURE = "<|image_pad|>".repeat(300);
const withPicture = (marked, images = ["cat.png"]) => ({ ...rowOf(marked, model), images });
const clean = withPicture(`U:${PICTURE}What?$\nA:{A cat.$}`);

test("a trained picture is found in any trainer's rows, with no template and no column of pictures", () => {
  const { input_ids } = clean;
  expect(found([clean, { input_ids, labels: input_ids }], { turnMarkers: undefined }, model)).toEqual([
    "picture-trained 1",
  ]);
});

test("a token whose name says nothing can be named", () => {
  const rows = [rowOf("{<pixels>A cat.}", model)];
  expect(found(rows, {}, model)).toEqual([]);
  expect(found(rows, { pictureTokens: ["<pixels>"] }, model)).toEqual(["picture-trained 0"]);
  expect(() => found(rows, { pictureTokens: ["<typo>"] }, model)).toThrow(/pictureTokens is "<typo>"/);
});

test.each([
  ["picture-missing", withPicture("U:What?$\nA:{A cat.$}")],
  ["picture-missing", withPicture(`U:${PICTURE}Who?$\nA:{A cat.$}`, [])],
  ["picture-cut-off", withPicture(`U:Hi$\nA:{Hi$}\nU:${PICTURE}`)],
])("%s is found (%#)", (check, row) => expect(found([clean, row], {}, model)).toEqual([`${check} 1`]));

test("the same tokens with another picture are no duplicate", () => {
  const other = (...bytes) => ({ ...clean, images: [{ bytes: Uint8Array.from(bytes), path: null }] });
  expect(found([clean, other(1, 2), other(1, 3), other(1, 2)], {}, model)).toEqual(["duplicates 3"]);
});

test("a view names the pictures, and shows each run of their tokens once", () => {
  const text = viewsToText([{ title: "row 0", ...viewRow(model, clean) }]);
  expect(text).toContain("1 picture: cat.png");
  expect(text).toContain("«<|image_pad|>×300»What?");
});

test("the marks between Llama 4's tiles are part of the picture", () => {
  const tiled = tokenizer.withTokens([{ text: "<|tile_x_separator|>", special: true }]);
  expect(found([rowOf("{<|tile_x_separator|>A cat.}", tiled)], {}, tiled)).toEqual(["picture-trained 0"]);
});
