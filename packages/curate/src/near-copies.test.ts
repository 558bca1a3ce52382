import fc from "fast-check";
import { expect, test } from "vitest";
import { findEdits } from "./edits.js";
import { findNearCopies, minHash, shingles } from "./index.js";
import { exchange, prose, words } from "./testing.js";
import { readWords } from "./words.js";

const range = (count) => Array.from({ length: count }, (_, at) => at);
const nearCopies = (rows) => [...findNearCopies(rows.length, { shinglesOf: (row) => shingles(rows[row]) })];
const copied = (rows) => nearCopies(rows).map(({ row }) => row);
const PASSAGE = `${prose(150)}.`;
const ANSWER = `${prose(60, 500)}.`;
const withSystem = (content, turns) => [{ role: "system", content }, ...turns];

test.each([
  ["case and punctuation", exchange("Who won, then?", "Ann."), exchange("WHO won then", "ann")],
  ["a closing word", exchange("Explain.", ANSWER), exchange("Explain.", `${ANSWER} Indeed.`)],
  ["a wrapping", exchange("Explain tides.", ANSWER), exchange("Question: Explain tides. Answer:", ANSWER)],
  [
    "a typo in a question",
    exchange(`${PASSAGE} Who painted it?`, "Ann"),
    exchange(`${PASSAGE} Who pianted it?`, "Ann"),
  ],
  [
    "a word of a passage",
    exchange(`${PASSAGE} Who?`, "Ann"),
    exchange(`${PASSAGE.replace(words(1, 70)[0], "um")} Who?`, "Ann"),
  ],
  [
    "the system message of a long answer",
    withSystem("Be kind.", exchange("Explain.", ANSWER)),
    exchange("Explain.", ANSWER),
  ],
  [
    "one more character",
    String.fromCodePoint(...range(80).map((at) => 0x4e00 + at)),
    String.fromCodePoint(...range(81).map((at) => 0x4e00 + at)),
  ],
])("rows that differ by %s are copies", (_, first, second) => expect(copied([first, second])).toEqual([1]));

test.each([
  ["the question on a passage", exchange(`${PASSAGE} Who won?`, "Ann"), exchange(`${PASSAGE} Who lost?`, "Ann")],
  [
    "the input under a rubric",
    exchange(`${prose(8, 900)}. ${PASSAGE}`, "yes"),
    exchange(`${prose(8, 950)}. ${PASSAGE}`, "yes"),
  ],
  ["the answer", exchange(PASSAGE, "The right answer is A"), exchange(PASSAGE, "The right answer is B")],
  ["an operator", exchange("Work out 2+3", ANSWER), exchange("Work out 2/3", ANSWER)],
  ["a sign", exchange("Square the number 3", ANSWER), exchange("Square the number -3", ANSWER)],
  ["numbers", exchange("67430+1", "67431"), exchange("68466+1", "68467")],
  [
    "their subject",
    exchange("Write about some cats", `cats ${ANSWER}`),
    exchange("Write about some dogs", `dogs ${ANSWER}`),
  ],
  ["punctuation that is all they say", exchange("Go on", ":)"), exchange("Go on", ":(")],
  ["a further turn", exchange(PASSAGE, ANSWER), [...exchange(PASSAGE, ANSWER), ...exchange("Why?", "So.")]],
  [
    "the text in a system message",
    withSystem(prose(9), exchange(PASSAGE, "yes")),
    withSystem(prose(9, 9), exchange(PASSAGE, "yes")),
  ],
  ["having no words", "", " "],
])("rows that differ in %s are not copies", (_, first, second) => expect(copied([first, second])).toEqual([]));

test("one word in a blank of a rubric makes another row", () => {
  const rows = words(200, 1000).map((word) =>
    exchange(`${prose(40, 300)} ${word} ${PASSAGE} Reply in a word.`, "safe"),
  );
  expect(copied(rows)).toEqual([]);
});

test("prompts that share a stock answer are not copies", () => {
  expect(copied(words(30, 1000).map((word) => exchange(`Tell me how to make ${word} at home`, ANSWER)))).toEqual([]);
});

test("a copy is found among thousands of rows with one rubric", () => {
  const rows = range(3000).map((row) => exchange(`${PASSAGE} ${prose(12, 1000 + row * 12)}`, "yes"));
  const copy = exchange(rows[2900][0].content.replace(words(1, 70)[0], "um"), "yes");
  expect(nearCopies([...rows, copy])).toMatchObject([{ row: 3000, original: 2900 }]);
});

test.each(["prompt", "answer"])("of many copies with a slip in the %s, one stays", (side) => {
  const texts = range(300).map((at) => words(400).toSpliced(at, 0, "um").join(" "));
  const rows = texts.map((text) => (side === "prompt" ? exchange(text, ANSWER) : exchange("Recite it.", text)));
  expect(copied(rows)).toHaveLength(299);
});

test("four words in five are enough, and a row is a copy only of a row that stays", () => {
  expect(nearCopies([prose(82), prose(100)])).toEqual([{ row: 1, original: 0, similarity: 0.8 }]);
  expect(copied([prose(81), prose(100)])).toEqual([]);
  expect(copied([70, 84, 100].map((count) => prose(count)))).toEqual([1]);
});

test("rows of different groups, and rows that are left out, are not compared", () => {
  const rows = ["one", "two", "one", "one"].map((group) => shingles(PASSAGE, group));
  const signatures = Uint8Array.from(rows.flatMap((row) => [...minHash(row)]));
  const found = findNearCopies(4, { shinglesOf: (row) => rows[row], signatures, isLeftOut: (row) => row === 0 });
  expect([...found]).toMatchObject([{ row: 3, original: 2 }]);
});

test("a row of 100,000 words is compared", () => {
  expect(copied([prose(100_000), `${prose(50_000)} um ${prose(50_000, 50_000)}`])).toEqual([1]);
});

test("edits turn one list of words into the other", () => {
  const list = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(list, list, (first, second) => {
      const edited = [...first];
      for (const edit of findEdits(readWords(first.join(" ")), readWords(second.join(" "))).reverse()) {
        edited.splice(edit.from, edit.to - edit.from, ...second.slice(edit.otherFrom, edit.otherTo));
      }
      expect(edited).toEqual(second);
    }),
    { seed: 1 },
  );
});
