import { realTokenizerFolder } from "@x/testing";
import { expect, test } from "vitest";
import { encodeWords, labelWords, tagSpans } from "../index.js";
import { loadTokenizer } from "../node.js";
import { tinyBert } from "../testing/tiny-bert.js";

const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
const tags = (text, spans, options) =>
  tagSpans(
    text,
    gpt2.encode(text, { offsets: true }).offsets,
    spans.map(([start, end, label]) => ({ start, end, label })),
    options,
  );

test("each token knows its word, through empty words, truncation and padding", () => {
  expect([...encodeWords(tinyBert(), ["as", "", "b?"], { padTo: 7 }).wordIds]).toEqual([-1, 0, 0, 2, 2, -1, -1]);
  expect([...encodeWords(tinyBert(), ["as", "b"], { maxLength: 3 }).wordIds]).toEqual([-1, 0, -1]);
  expect(() => encodeWords(tinyBert(), ["a", 1])).toThrow(/Word 1 must be text/);
});

test("GPT-2's words get a space, but its added tokens do not", () => {
  const words = ["New", " York", "<|endoftext|>"];
  expect(gpt2.decode(encodeWords(gpt2, words).ids)).toBe(" New York<|endoftext|>");
  expect(gpt2.decode(encodeWords(gpt2, words, { prefixSpace: false }).ids)).toBe("New York<|endoftext|>");
});

test("a word's label goes to its first token, or to all", () => {
  expect([...labelWords([-1, 0, 0, 1, -1], [5, 0])]).toEqual([-100, 5, -100, 0, -100]);
  expect([...labelWords([0, 0, 1], [5, 0], { continueLabel: (label) => label + 1 })]).toEqual([5, 6, 0]);
  expect(() => labelWords([0, 1], [5])).toThrow(/word 1/);
});

test("spans become BIO tags, whatever their order and the spaces at their edges", () => {
  expect(
    tags("In New York Ann met", [
      [12, 16, "PER"],
      [2, 11, "LOC"],
    ]),
  ).toEqual(["O", "B-LOC", "I-LOC", "B-PER", "O"]);
  const { offsets } = tinyBert().encode("as b", { offsets: true });
  expect(tagSpans("as b", offsets, [{ start: 3, end: 4, label: "X" }])).toEqual([
    undefined,
    "O",
    "O",
    "B-X",
    undefined,
  ]);
  expect(tags("🦩 a", [[0, 2, "BIRD"]])).toEqual(["B-BIRD", "I-BIRD", "I-BIRD", "O"]);
});

test("a span that tokens cannot show is refused", () => {
  expect(() => tags("In London", [[3, 6, "X"]])).toThrow(/only a part of the token "London"/);
  expect(tags("In London", [[3, 6, "X"]], { alignment: "expand" })).toEqual(["O", "B-X"]);
  expect(() =>
    tags(
      "In London",
      [
        [3, 6, "X"],
        [6, 9, "Y"],
      ],
      { alignment: "expand" },
    ),
  ).toThrow(/share a token/);
  expect(() =>
    tags("In London", [
      [0, 9, "X"],
      [3, 9, "Y"],
    ]),
  ).toThrow(/overlap/);
  expect(() => tags("In London", [[3, 10, "X"]])).toThrow(/not within the text/);
});

test("a span keeps a token whose offsets were trimmed to nothing", () => {
  const spans = [{ start: 3, end: 4, label: "N" }];
  expect(tagSpans("in 7 in", [0, 2, 4, 4, 6, 7], spans)).toEqual(["O", "B-N", "O"]);
});
