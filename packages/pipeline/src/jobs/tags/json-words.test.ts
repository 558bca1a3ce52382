import { createRowParser } from "@x/dataset-io";
import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonWords, withJsonWords } from "./json-words.js";

const usual = createRowParser();
const quick = withJsonWords(usual, "tokens");

function outcome(parse, json) {
  try {
    const row = parse({ json });
    if (!(row.tokens instanceof JsonWords)) return row;
    const { bytes, bounds, length } = row.tokens;
    const wordAt = (_, at) => Buffer.from(bytes.subarray(bounds[2 * at], bounds[2 * at + 1])).toString();
    return { ...row, tokens: Array.from({ length }, wordAt) };
  } catch (error) {
    return error.message;
  }
}

const PIECES = [
  "a",
  " ",
  "é",
  "🦩",
  "]",
  ",",
  '\\"',
  "\\\\",
  "\\n",
  "\\u00e9",
  "\\ud83e\\udda9",
  "\\ud83e",
  "\\x",
  "\t",
];
const word = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 2 }).map((text) => `"${text}"`);
const item = fc.oneof({ weight: 12, arbitrary: word }, fc.constantFrom("1", "null", "", "[]"));
const list = fc.tuple(fc.array(item, { maxLength: 3 }), fc.constantFrom(",", ", ", " ,\t"));
const member = fc
  .tuple(fc.constantFrom('"tokens":L', '"tokens": L', '"a": {"tokens": L}', '"b\\"tokens": L', '"tags": [1]'), list)
  .map(([shape, [items, comma]]) => shape.replace("L", () => `[${items.join(comma)}]`));

test("a row is read or refused as the usual parser would, even with a byte changed", () => {
  const damage = fc.option(fc.tuple(fc.nat(40), fc.constantFrom(0x22, 0x5c, 0xff, 0xc3, 0x5d)), { freq: 2 });
  fc.assert(
    fc.property(fc.array(member, { maxLength: 2 }), damage, (members, change) => {
      const json = Buffer.from(`{${members.join(", ")}}`);
      if (change) json[change[0]] = change[1];
      expect(outcome(quick, json)).toEqual(outcome(usual, json));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("a row as Python writes it keeps its words as bytes", () => {
  const json = Buffer.from('{"id": 1, "tokens": ["K\\u00f6ln", "\\""], "ner_tags": [5, 0]}');
  expect(quick({ json }).tokens).toBeInstanceOf(JsonWords);
  expect(outcome(quick, json)).toEqual({ id: 1, tokens: ["Köln", '"'], ner_tags: [5, 0] });
});

test.each([".0", "e0"])("a list that is followed by %s is refused", (end) => {
  expect(outcome(quick, Buffer.from(`{"tokens": ["a"]${end}}`))).toMatch(/invalid JSON/);
});
