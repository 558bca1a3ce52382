import fc from "fast-check";
import { expect, test } from "vitest";
import {
  BaseError,
  isProblem,
  JsonReader,
  notice,
  option,
  optionChecks,
  parseExactJson,
  phrase,
  spell,
  stringifyExactJson,
} from "./index.js";

const tooLong = (turn) => phrase`turn ${turn} is too long. Use ${option("overflow", "drop")}`;

test("a message spells its options for a script, or as its reader likes", () => {
  const error = new BaseError("limit-exceeded", tooLong(3), { place: { file: "a.jsonl", row: 0 } });
  expect(error).toMatchObject({ message: 'turn 3 is too long. Use overflow: "drop"', option: "overflow" });
  expect(spell(error.phrase, ({ option, value }) => `--${option} ${value}`)).toBe(
    "turn 3 is too long. Use --overflow drop",
  );
});

test("messages about one cause share a gist, and an inner phrase tells causes apart", () => {
  expect(tooLong(3).gist).toBe(tooLong(4).gist);
  const inRow = (inner) => phrase`row ${1}: ${inner}`.gist;
  expect(inRow(tooLong(3))).not.toBe(inRow(phrase`it is empty`));
});

test("a notice is plain data", () => {
  const made = notice("cut", tooLong(1), { subject: "a" });
  expect(structuredClone(made)).toEqual(made);
});

test("our errors are told from others by their shape", () => {
  const error = new BaseError("invalid-row", "bad");
  expect([isProblem(error), isProblem(error, "invalid-row"), isProblem(error, "other")]).toEqual([true, true, false]);
  expect(isProblem(Object.assign(new Error("gone"), { code: "ENOENT" }))).toBe(false);
});

test.each([
  [(check) => check.count("top", 1.5, 1, 9), "top is 1.5. Give a whole number from 1 to 9."],
  [(check) => check.count("top", Number.POSITIVE_INFINITY, 1), "top is Infinity. Give a whole number of at least 1."],
  [(check) => check.number("beta", Number.NaN), "beta is NaN. Give a finite number."],
  [(check) => check.choice("side", "up", ["left", "right"]), 'side is "up". Give one of: left, right.'],
  [(check) => check.boolean("pack", "yes"), 'pack is "yes". Give true or false.'],
])("a wrong option is named with what it takes: %#", (run, message) => {
  expect(() => run(optionChecks(BaseError))).toThrow(expect.objectContaining({ code: "invalid-option", message }));
});

test("exact values survive the trip to another thread", () => {
  const text = '{"sum":100.0,"by":{"2024":12345678901234567890,"2023":-0.0}}';
  expect(stringifyExactJson(structuredClone(parseExactJson(text)))).toBe(text);
});

test("the quick way through exact JSON gives what the reader gives", () => {
  const numbers = [
    "0",
    "-0",
    "-0.5",
    "-0.0",
    "7",
    "-12",
    "1.0",
    "1.5",
    "2e3",
    "2E-3",
    "1e-400",
    "0.99999999999999999999",
  ];
  const texts = ["", "\\", '"', '\\"', ": 1.0,", "-0", "e"].map((text) => JSON.stringify(text));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...numbers, ...texts, "true", "null"),
      fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items.join()}]`),
      fc.tuple(fc.constantFrom(...texts), tie("value")).map(([key, item]) => `{${key}: ${item} }`),
    ),
  }));
  fc.assert(
    fc.property(value, (text) => void expect(parseExactJson(text)).toStrictEqual(new JsonReader(text).readValue())),
    { numRuns: 2000 },
  );
});
