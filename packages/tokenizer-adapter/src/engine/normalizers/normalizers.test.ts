import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { createTokenizer } from "../../index.js";
import { HARD_PIECES } from "../../testing/hard-texts.js";
import { StageConfig } from "../stage-config.js";
import { AlignedText } from "../text/aligned-text.js";
import { createNormalizer } from "./create-normalizer.js";

const { file, cases } = JSON.parse(readFileSync(new URL("../fixtures/precompiled.json", import.meta.url), "utf8"));
const hardText = fc.array(fc.constantFrom(...HARD_PIECES), { maxLength: 40 }).map((pieces) => pieces.join(""));

function normalizerOf(stage) {
  const normalize = createNormalizer([new StageConfig(stage, "test")]);
  return (text) => {
    const result = normalize(new AlignedText().load(text, 0, text.length));
    const { starts, ends, length } = result;
    return { text: result.toString(), starts: [...starts.subarray(0, length)], ends: [...ends.subarray(0, length)] };
  };
}

describe("Precompiled", () => {
  const tokenizer = createTokenizer({ "tokenizer.json": file });
  function normalized(text) {
    const { ids, offsets } = tokenizer.encode(text, { offsets: true, offsetUnit: "codePoint" });
    return [text, Array.from(ids, tokenizer.idToToken).join(""), [...offsets]];
  }

  test("gives Python's text and offsets for each pair of pieces", () => {
    expect(cases.map(([text]) => normalized(text))).toEqual(cases);
  });

  test("loses a mark after a replaced character, unless the mark is newer than Python's Unicode", () => {
    const texts = ["ª\u1ace", "ª\u1acf", "ª\u1aeb"];
    expect(texts.map((text) => normalized(text)[1])).toEqual(["a", "a\u1acf", "a\u1aeb"]);
  });

  test.each(["not base 64!", "AAAA", "/////w=="])("refuses the damaged table %s", (table) => {
    const normalizer = { type: "Precompiled", precompiled_charsmap: table };
    expect(() => createTokenizer({ "tokenizer.json": { ...file, normalizer } })).toThrow(/damaged/);
  });
});

describe.each(["NFC", "NFD", "NFKC", "NFKD"])("%s", (type) => {
  const normalize = normalizerOf({ type });

  test("is the runtime's form, wherever in a long text the change is", () => {
    fc.assert(
      fc.property(hardText, fc.integer({ min: 2020, max: 2050 }), (given, before) => {
        // The runtime may know more of these two than Python does.
        const text = "я".repeat(before) + given.replace(/[\u1ad0㋿]/gu, "");
        expect(normalize(text).text).toBe(text.normalize(type));
      }),
    );
  });

  test("never gives the runtime a long run of marks, which it sorts in quadratic time", () => {
    const spy = vi.spyOn(String.prototype, "normalize");
    const { text } = normalize(`x${"\u0301\u0323".repeat(100_000)}`);
    const longest = Math.max(0, ...spy.mock.contexts.map(({ length }) => length));
    spy.mockRestore();
    expect(longest).toBeLessThanOrEqual(4096);
    expect(text === `x${"\u0323".repeat(100_000)}${"\u0301".repeat(100_000)}`).toBe(true);
  });
});

test("BERT's normalizer gives the same for a character alone as in its three steps", () => {
  const normalize = normalizerOf({ type: "BertNormalizer" });
  // This mark is sorted but not stripped, so a text that has it takes the three steps.
  const suffix = "x\u{1d165}";
  fc.assert(
    fc.property(hardText, (text) => {
      const { text: long, starts, ends } = normalize(text + suffix);
      expect(normalize(text)).toEqual({
        text: long.slice(0, -3),
        starts: starts.slice(0, -3),
        ends: ends.slice(0, -3),
      });
    }),
    { numRuns: 500 },
  );
});
