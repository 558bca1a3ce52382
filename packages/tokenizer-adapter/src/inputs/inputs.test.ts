import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeBatch, encodeInput, encodeWindows } from "../index.js";
import { tinyBert } from "../testing/tiny-bert.js";

const bert = tinyBert();
const spell = ({ ids }) => Array.from(ids, (id) => bert.idToToken(id)).join(" ");

test("a pair has its masks, type ids, word ids and padding", () => {
  const input = encodeInput(bert, ["as", "b c"], { padTo: 8, wordIds: true, offsets: true });
  expect(spell(input)).toBe("[CLS] a ##s [SEP] b c [SEP] [PAD]");
  expect([input.attentionMask, input.typeIds, input.specialTokensMask].map((column) => column.join(""))).toEqual([
    "11111110",
    "00001110",
    "10010011",
  ]);
  expect([...input.sequenceIds]).toEqual([-1, 0, 0, -1, 1, 1, -1, -1]);
  expect([...input.wordIds]).toEqual([-1, 0, 0, -1, 0, 1, -1, -1]);
  expect([...input.offsets.subarray(8, 12)]).toEqual([0, 1, 2, 3]);
});

test.each([
  ["longestFirst", "[CLS] a b [SEP] e f [SEP]"],
  ["onlyFirst", "[CLS] a [SEP] e f g [SEP]"],
  ["onlySecond", "[CLS] a b c [SEP] e [SEP]"],
])("special tokens survive the truncation %s", (truncation, expected) => {
  expect(spell(encodeInput(bert, ["a b c", "e f g"], { maxLength: 7, truncation }))).toBe(expected);
});

test("a batch is padded to its longest, on the model's side", () => {
  expect(encodeBatch(tinyBert({ padding_side: "left" }), ["a", "a b"], { padTo: "longest" }).map(spell)).toEqual([
    "[PAD] [CLS] a [SEP]",
    "[CLS] a b [SEP]",
  ]);
});

test("window k starts at k times the room less the stride, and the last one reaches the end", () => {
  const sizes = fc.record({
    length: fc.integer({ min: 1, max: 2000 }),
    room: fc.integer({ min: 1, max: 400 }),
    overlap: fc.nat(),
  });
  fc.assert(
    fc.property(sizes, ({ length, room, overlap }) => {
      const stride = overlap % room;
      const windows = encodeWindows(bert, ["a", "b ".repeat(length)], {
        maxLength: room + 4,
        stride,
        truncation: "onlySecond",
      });
      const ranges = windows.map(({ sequences }) => [sequences[1].start, sequences[1].end]);
      expect(ranges).toEqual(ranges.map((_, k) => [k * (room - stride), Math.min(length, k * (room - stride) + room)]));
      expect(ranges.findIndex(([, end]) => end === length)).toBe(ranges.length - 1);
    }),
    { numRuns: 50 },
  );
});

test("a window with no room beyond the stride is an error", () => {
  const options = { maxLength: 6, stride: 2, truncation: "onlySecond" };
  expect(() => encodeWindows(bert, ["a", "b c d e"], options)).toThrow(
    expect.objectContaining({ code: "window-too-small" }),
  );
});
