import { expect, test } from "vitest";
import { explainPattern } from "../index.js";

test.each([
  ["[A-Z]{2,3}-[0-9]+", '2 or 3 capital letters, then "-", then 1 or more digits'],
  ["(?:[01][0-9]|2[0-3]):[0-5][0-9]", 'a number from 00 to 23, then ":", then 1 of "0" to "5", then 1 digit'],
  ["[0-9]{1,3}(?:,[0-9]{3})*", '1 to 3 digits, then (",", then 3 digits) any number of times'],
  ["rgb(?:a|x )?[^0-9]", '"rgb", then optionally either "a" or "x ", then 1 character other than digits'],
  ["(?!0)[0-9]", "1 digit; with lookarounds or references besides"],
  ["", "nothing"],
])("%s is read aloud", (pattern, reading) => expect(explainPattern(pattern).reading).toBe(reading));

test("the texts lie on each side of the edges", () => {
  expect(explainPattern("[A-Z]{2,3}-(?:1[0-2]|[1-9])")).toMatchObject({
    matches: expect.arrayContaining(["AA-1", "ZZZ-12"]),
    rejects: expect.arrayContaining(["A-1", "ZZZZ-12", "ZZZ-13"]),
  });
});

test("a text that a lookaround rules out is not shown as a match", () => {
  expect(explainPattern("(?!0)[0-9]").matches).toEqual(["9"]);
});

test("a pattern of huge texts is refused", () => {
  expect(() => explainPattern("(?:a{100}){100}")).toThrow(/The limit is/);
});
