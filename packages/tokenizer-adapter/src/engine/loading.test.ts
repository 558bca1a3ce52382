import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createTokenizer, restoreTokenizer } from "../index.js";
import { loadTokenizer } from "../node.js";
import { readPackedJson, unpackModel } from "./packed-json.js";

function unpacked(text) {
  const json = readPackedJson(text);
  return json && { ...json, model: unpackModel(json.model) };
}

const fileOf = (vocab, merges) => `{"model": {"type": "BPE", "vocab": ${vocab}, "merges": ${merges}}}`;

describe("a packed file", () => {
  test.each([EXAMPLE_TOKENIZER, realTokenizerFolder("llama2")])("holds what JSON.parse finds (%#)", (folder) => {
    const text = readFileSync(join(folder, "tokenizer.json"), "utf8");
    expect(JSON.stringify(unpacked(text)) === JSON.stringify(JSON.parse(text))).toBe(true);
  });

  test("holds any tokens, with gaps in their ids, however they are escaped and indented", () => {
    const token = fc.oneof(
      fc.string({ minLength: 1, maxLength: 40 }),
      fc.string({ unit: "binary", minLength: 1 }),
      fc.constantFrom(..."\b\t\n\f\r\0"),
    );
    const escapeAll = (text) =>
      text.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    fc.assert(
      fc.property(token, token, fc.nat(9), fc.boolean(), (left, right, indent, escapes) => {
        const tokens = [...new Set([`<${left}`, `${right}>`, `<${left}${right}>`])];
        const vocab = Object.fromEntries(tokens.map((text, at) => [text, 2 * at]));
        const json = { added_tokens: [{ content: left }], model: { vocab, merges: [[`<${left}`, `${right}>`]] } };
        const text = JSON.stringify(json, null, indent);
        const given = escapes ? escapeAll(text) : text;
        expect(unpacked(given)).toEqual(json);
        const tokenizer = createTokenizer({ "tokenizer.json": given });
        expect(tokens.map(tokenizer.tokenToId)).toEqual(Object.values(vocab));
      }),
      { numRuns: 60 },
    );
  });

  test.each([
    ["ids out of order", fileOf('{"a": 1, "b": 0, "ab": 2}', '["a b"]')],
    ["a token given twice", fileOf('{"a": 0, "b": 1, "ab": 2, "a": 3}', '["a b"]')],
    ["an id that is not whole", fileOf('{"a": 0, "b": 1, "ab": 2.5}', '["a b"]')],
    ["half a character", fileOf('{"a": 0, "b": 1, "ab": 2, "\\ud83d": 3}', '["a b"]')],
    ["a merge of unknown tokens", fileOf('{"a": 0, "b": 1}', '["a b"]')],
    ["a merge of three", fileOf('{"a": 0, "b c": 1, "ab c": 2}', '["a b c"]')],
    ["a comment among the merges", fileOf('{"#version": 0, "1": 1, "#version1": 2}', '["#version 1"]')],
  ])("is not made of %s, which is left to the usual reader", (_, text) => {
    expect(readPackedJson(text)).toBeUndefined();
  });

  test("is not made of a file that is cut short anywhere", () => {
    const text = fileOf('{"a": 0, "\\u0062": 1, "ab": 2}', '[["a", "b"]]');
    const lengths = Array.from({ length: text.length + 1 }, (_, length) => length);
    expect(lengths.filter((length) => readPackedJson(text.slice(0, length)))).toEqual([text.length]);
  });
});

describe("a snapshot", () => {
  test("gives the same tokenizer on another thread, with what was added to it", async () => {
    const tokenizer = (await loadTokenizer(EXAMPLE_TOKENIZER))
      .withTokens(["tokenprep"])
      .withSpecialTokens({ pad: "<p>" });
    const restored = restoreTokenizer(structuredClone(tokenizer.toSnapshot()));
    const text = "Use tokenprep<p> 😀";
    expect(restored.encode(text, { offsets: true })).toEqual(tokenizer.encode(text, { offsets: true }));
    expect([restored.toFiles(), restored.specialTokens]).toEqual([tokenizer.toFiles(), tokenizer.specialTokens]);
  });

  test("serves ByT5 too", () => {
    const byT5 = createTokenizer({ "tokenizer_config.json": { tokenizer_class: "ByT5Tokenizer" } });
    expect(restoreTokenizer(structuredClone(byT5.toSnapshot())).encode("é").ids).toEqual(byT5.encode("é").ids);
  });

  test.each([undefined, {}, { version: 0, contents: {} }])("is refused if it is %j", (snapshot) => {
    expect(() => restoreTokenizer(snapshot)).toThrow(/toSnapshot/);
  });
});
