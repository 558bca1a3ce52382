import { EXAMPLE_TOKENIZER, realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createBlockJoiner, createCodeTokenizer, encodeSample, findLanguage, slideWindows } from "./index.js";

const tokenizer = createCodeTokenizer(await loadTokenizer(realTokenizerFolder("gpt2")));
const columns = ({ ids, labels, attentionMask }) => [ids.join(), labels.join(), attentionMask.join("")];

/** A sample whose ids are their own positions. */
function numbered(promptLength, codeLength) {
  const ids = Int32Array.from({ length: promptLength + codeLength }, (_, at) => at);
  return { ids, labels: ids.slice().fill(-100, 0, promptLength) };
}

test("blocks lose no token, and train the EOS but not the padding", () => {
  const joiner = createBlockJoiner(tokenizer, { blockLength: 4 });
  const push = (...ids) => joiner.pushSample({ ids: Int32Array.from(ids), labels: Int32Array.from(ids) });
  expect([...push(1, 2, 50256), ...push(3, 4, 50256), ...joiner.end()].map(columns)).toEqual([
    ["1,2,50256,3", "1,2,50256,3", "1111"],
    ["4,50256,50256,50256", "4,50256,-100,-100", "1100"],
  ]);
});

test("another tokenizer's files end in its own EOS, and one with none is refused", async () => {
  const other = await loadTokenizer(EXAMPLE_TOKENIZER);
  expect(other.specialTokens.eos.id).not.toBe(0);
  const [block] = createBlockJoiner(other, { blockLength: 2 }).pushSample(encodeSample(other, { code: "a" }));
  expect([...block.ids]).toEqual([other.tokenToId("a"), other.specialTokens.eos.id]);
  expect(() => createBlockJoiner({ ...other, specialTokens: {} }, { blockLength: 2 })).toThrow(/no EOS/);
});

test("a prompt stays untrained, in joined blocks too", () => {
  const sample = encodeSample(tokenizer, { prompt: "x =", code: " 1" });
  expect(createBlockJoiner(tokenizer, { blockLength: 4 }).pushSample(sample).map(columns)).toEqual([
    ["87,796,352,50256", "-100,-100,352,50256", "1111"],
  ]);
});

test.each([
  ["a short sample is padded", 1, 2, ["0,1,2,50256"]],
  ["the last window ends at the EOS", 0, 7, ["0,1,2,3", "2,3,4,5", "3,4,5,6"]],
  ["the first window holds a stride of code", 5, 4, ["3,4,5,6", "5,6,7,8"]],
  ["a short solution keeps all the prompt that fits", 5, 1, ["2,3,4,5"]],
])("sliding: %s", (_, promptLength, codeLength, expected) => {
  const blocks = slideWindows(tokenizer, numbered(promptLength, codeLength), { blockLength: 4, slidingStride: 2 });
  expect(blocks.map(({ ids }) => ids.join())).toEqual(expected);
});

test("sliding windows train every token of the code, and nothing else", () => {
  const sizes = [fc.nat(30), fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 8 }), fc.nat(8)];
  fc.assert(
    fc.property(...sizes, (promptLength, codeLength, slidingStride, overlap) => {
      const sample = numbered(promptLength, codeLength);
      const blocks = slideWindows(tokenizer, sample, { blockLength: slidingStride + overlap, slidingStride });
      const trained = new Set(blocks.flatMap(({ labels }) => [...labels].filter((label) => label >= 0)));
      expect([...trained]).toEqual([...sample.ids.subarray(promptLength)]);
    }),
  );
  expect(() => slideWindows(tokenizer, numbered(0, 9), { blockLength: 2, slidingStride: 3 })).toThrow(/slidingStride/);
});

test.each([
  [".PY", "# language: Python\n"],
  ["CPP", "// language: C++\n"],
  ["html", "<!--language: HTML-->\n"],
  ["css", "/* language: CSS */\n"],
  ["f90", "!language: Fortran\n"],
  ["rb", "# language: Ruby\n"],
  ["m", undefined],
  ["", undefined],
])("the tag of %j", (name, tag) => expect(findLanguage(name)?.tag).toBe(tag));
