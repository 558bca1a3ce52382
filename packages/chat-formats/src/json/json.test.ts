import { jsonEntries, jsonField, PYTHON_LAYOUT, WholeFloat } from "@x/contracts";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { JsonReader, parseJson, stringifyJson } from "./json.js";

describe("parseJson and stringifyJson", () => {
  it.each([
    ["100.0", "100.0"],
    [
      "[1e2,1E-7,0.0001,0.00001,1e16,1e15,1.5e300]",
      "[100.0, 1e-07, 0.0001, 1e-05, 1e+16, 1000000000000000.0, 1.5e+300]",
    ],
    ["[12345678901234567890,-9007199254740993]", "[12345678901234567890, -9007199254740993]"],
    ["[9007199254740992.0,1.00000000000000000001]", "[9007199254740992.0, 1.0]"],
    ["[-0,-0.0,NaN,-Infinity,1e999]", "[0, -0.0, NaN, -Infinity, Infinity]"],
    ['{"b":1,"2024":true,"2023":null}', '{"b": 1, "2024": true, "2023": null}'],
    ['{"a":1,"b":2,"a":3.0}', '{"a": 3.0, "b": 2}'],
    ['["é\\n\\u007f", 1.0]', '["é\\n\x7f", 1.0]'],
  ])("gives Python's text for %s", (text, expected) => {
    expect(stringifyJson(parseJson(text), PYTHON_LAYOUT)).toBe(expected);
  });

  it("indents, sorts and escapes as Python does", () => {
    const value = { "😀": [], "\uffff": [1, { a: {} }] };
    expect(stringifyJson(value, { indent: " ", separators: [",", ": "], sortKeys: true, ensureAscii: true })).toBe(
      '{\n "\\uffff": [\n  1,\n  {\n   "a": {}\n  }\n ],\n "\\ud83d\\ude00": []\n}',
    );
  });

  it.each(["1", "1.0"])("keeps __proto__ as data beside %s", (number) => {
    const text = `{"__proto__":{"polluted":${number}}}`;
    const value = parseJson(text);
    expect(jsonEntries(value).map(([key]) => key)).toEqual(["__proto__"]);
    expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
    expect(jsonField(value, "constructor")).toBeUndefined();
    expect(stringifyJson(value)).toBe(text);
  });

  it.each([
    ['{"a": 1', 'expected "," or "}", but the text ends'],
    ["{'a': 1}", "expected a key in double quotes"],
    ["[1,]", 'expected a value, but found "]" at character 4'],
    ['"a\nb"', "expected a closing quote"],
    ['"\\x"', "a bad escape"],
    ["1 2", "expected the end of the text"],
    ["", "expected a value"],
  ])("says what is wrong with %j", (text, message) => {
    expect(() => parseJson(text)).toThrow(message);
  });

  it("refuses input past its limits", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect(stringifyJson(parseJson(nested(200)))).toBe(nested(200));
    for (const text of [nested(201), nested(100_000), "[".repeat(100_000), "9".repeat(5000)]) {
      expect(() => parseJson(text)).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
    }
  });

  it("gives back every value, on the fast path and off it", () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.string({ unit: "binary" })),
        fc.double().map((number) => (Number.isSafeInteger(number) ? new WholeFloat(number) : number)),
        fc.bigInt({ min: 2n ** 53n }),
        fc.array(tie("value")),
        fc.array(fc.tuple(fc.oneof(fc.string(), fc.nat().map(String)), tie("value"))).map((pairs) => new Map(pairs)),
      ),
    }));
    fc.assert(
      fc.property(value, (original) => {
        const text = stringifyJson(original);
        expect(stringifyJson(parseJson(text))).toBe(text);
        expect(parseJson(text)).toEqual(new JsonReader(text).readValue());
      }),
      { numRuns: 500 },
    );
  });
});
