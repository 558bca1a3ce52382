import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeBeams, EXAMPLES_TOKEN, PROGRAM_TOKEN, preprocessBatch, TRUE_PROGRAM_TOKEN } from "./index.js";

const decode = (ids, options) => decodeBeams([[ids]], options)[0][0];
const labelsOf = (text, options) => [...preprocessBatch({ context: [""], target: [text] }, options).labels[0]];

describe("decodeBeams", () => {
  test("keeps the shape of inputs and beams, and reads a tensor's big integers", () => {
    expect(decodeBeams([[[100], [101]], [BigInt64Array.of(0n, 102n, 1n)]])).toEqual([["a", "b"], ["c"]]);
  });

  test("takes the list of beams that generate() gives, and names any other shape", () => {
    expect(decodeBeams([[383, 100, 46, 1, 0]], { skipPositionTokens: true })).toEqual(["a+"]);
    expect(decodeBeams([[], BigInt64Array.of(100n, 1n)])).toEqual(["", "a"]);
    for (const ids of [[100, 1], BigInt64Array.of(100n, 1n), { dims: [1, 2] }]) {
      expect(() => decodeBeams(ids)).toThrow(/a list of beams/);
    }
  });

  test.each([
    [{}, "<extra_id_0>ab"],
    [{ skipSpecialTokens: false }, "<0><extra_id_0>a<1>b<-100>"],
    [{ skipPositionTokens: true }, "ab"],
    [{ skipSpecialTokens: false, skipPositionTokens: true }, "<0>a<1>b<-100>"],
    [{ stopAtEos: true }, "<extra_id_0>a"],
  ])("with %j", (options, text) => {
    expect(decode([0, 259, 100, 1, 101, -100], options)).toBe(text);
  });

  test("reads bytes as UTF-8, and 258 as the byte 255", () => {
    expect(decode([198, 172])).toBe("é");
    expect(decode([258])).toBe("\ufffd");
  });

  test("names an id outside the vocabulary", () => {
    expect(() => decode([384])).toThrow(/id 384/);
  });
});

describe("preprocessBatch", () => {
  test("reads a missing context as a space", () => {
    expect(preprocessBatch({ context: [null, "a+"], target: ["a", "é"] })).toEqual({
      input_ids: [Int32Array.of(35, 1), Int32Array.of(100, 46, 1)],
      attention_mask: [Int32Array.of(1, 1), Int32Array.of(1, 1, 1)],
      labels: [Int32Array.of(100, 1), Int32Array.of(198, 172, 1)],
    });
  });

  test("gives the special tokens ByT5's last three ids", () => {
    expect(labelsOf(PROGRAM_TOKEN + EXAMPLES_TOKEN + TRUE_PROGRAM_TOKEN)).toEqual([383, 382, 381, 1]);
  });

  test("keeps EOS when it cuts", () => {
    expect(labelsOf("abcdef", { maxLength: 3 })).toEqual([100, 101, 1]);
  });

  test("leaves a control token's spelling as text unless asked", () => {
    expect(labelsOf("</s>")).toEqual([63, 50, 118, 65, 1]);
    expect(labelsOf("</s>", { parseControlTokens: true })).toEqual([1]);
  });

  test("refuses columns of different lengths and a missing target", () => {
    expect(() => preprocessBatch({ context: ["a"], target: [] })).toThrow(/1 contexts but 0 targets/);
    expect(() => preprocessBatch({ context: ["a"], target: [null] })).toThrow(/target\[0\]/);
  });
});

test("any target comes back from its labels", () => {
  const unit = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom("</s>", " <pad> ", PROGRAM_TOKEN));
  fc.assert(fc.property(fc.string({ unit }), (text) => decode(labelsOf(text)) === text));
});
