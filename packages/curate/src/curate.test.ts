import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  applyWeight,
  chooseValidation,
  createOverlapFinder,
  findCopies,
  findNearCopies,
  fingerprint,
  shingles,
  shuffle,
} from "./index.js";

const range = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);
const prose = (count, from = 0) => range(count, from).map((at) => `w${at}`);
const nearCopies = (texts) => [...findNearCopies(texts.length, { shinglesOf: (row) => shingles(texts[row]) })];

describe("exact copies", () => {
  test("each row leads to the first with the same lists", () => {
    const lists = fc.array(fc.array(fc.integer({ min: 0, max: 2 }), { maxLength: 3 }), { maxLength: 2 });
    fc.assert(
      fc.property(fc.array(lists, { maxLength: 60 }), (rows) => {
        const texts = rows.map((row) => JSON.stringify(row));
        expect([...findCopies(rows.map((row) => fingerprint(...row)))]).toEqual(texts.map((t) => texts.indexOf(t)));
      }),
    );
  });

  test("every number of a fingerprint tells similar rows apart", () => {
    const prints = range(40_000).map((at) => fingerprint([7, at % 200, 7, Math.floor(at / 200), 7]));
    for (const lane of range(4)) expect(new Set(prints.map((print) => print[lane])).size).toBeGreaterThan(39_990);
  });
});

describe("near copies", () => {
  // 94 words are 90 shingles. Changing the last 10 words leaves 80 of 100; the last 11 leave 79 of 101.
  const changed = (from, count) => [...prose(94 - count, from), ...prose(count, from + 500)].join(" ");
  const pairs = (count) => range(500).flatMap((pair) => [changed(pair * 1000, 0), changed(pair * 1000, count)]);

  test("pairs at 0.8 are found, and pairs just under it never", () => {
    const found = nearCopies(pairs(10));
    expect(found.length).toBeGreaterThanOrEqual(498);
    expect(found.every(({ row, original, similarity }) => original === row - 1 && similarity === 0.8)).toBe(true);
    expect(nearCopies(pairs(11))).toEqual([]);
  });

  test("a row is a copy only of a row that stays", () => {
    const texts = [0, 8, 16].map((from) => prose(100, from).join(" "));
    expect(nearCopies(texts).map(({ row }) => row)).toEqual([1]);
  });

  test("a copy is found among rows that share boilerplate", () => {
    const texts = range(1000).map((row) => [...prose(150), ...prose(30, 1000 + row * 30)].join(" "));
    expect(nearCopies([...texts, `${texts[900]} Indeed.`])).toMatchObject([{ row: 1000, original: 900 }]);
  });

  test("a script without spaces is compared by character", () => {
    const text = String.fromCodePoint(...range(80, 0x4e00));
    expect(nearCopies([text, `${text}了`, text.slice(0, 40)]).map(({ row }) => row)).toEqual([1]);
  });

  test("texts without words are not alike, nor are texts of different groups", () => {
    expect(nearCopies(["", "?!", "+-"])).toEqual([]);
    expect(shingles("a b", "one")).not.toEqual(shingles("a b", "two"));
  });
});

describe("overlap", () => {
  test("thirteen words in a row are an overlap, and twelve are none", () => {
    const find = createOverlapFinder(["something else entirely", prose(30).join(" ")]);
    expect(find(`so ${prose(13, 17).join(" ")} then`)).toBe(1);
    expect(find(`so ${prose(12, 5).join(" ")} then`)).toBeUndefined();
  });

  test.each([
    ["What is 2+2?", "Tell me:  WHAT is 2 + 2"],
    ["Don't e-mail 1,000 people", "dont email 1000 people."],
    ["die Straße", "DIE STRASSE"],
    ["İstanbul nerede", "istanbul nerede"],
    ["un café noir", "un cafe\u0301 no\u00adir"],
    ["東京はどこですか？", "あの、東京は どこですか"],
    ["ＡＢＣ", "abc"],
  ])("%s is found in %s", (question, text) => expect(createOverlapFinder([question])(text)).toBe(0));

  test("a part of a word is no overlap, nor is a question without words", () => {
    expect(createOverlapFinder(["name a cat", "???"])("rename a cat, name a category")).toBeUndefined();
  });

  test("it agrees with a plain search", () => {
    const words = fc.array(fc.constantFrom("a", "b", "elephant", "crocodile"), { maxLength: 9 });
    fc.assert(
      fc.property(fc.array(words, { maxLength: 3 }), words, (questions, text) => {
        const runs = (question) => range(Math.max(1, question.length - 2)).map((at) => question.slice(at, at + 3));
        const holds = (run) => run.length > 0 && ` ${text.join(" ")} `.includes(` ${run.join(" ")} `);
        const find = createOverlapFinder(
          questions.map((question) => question.join(" ")),
          { words: 3 },
        );
        expect(find(text.join(" ")) !== undefined).toBe(questions.flatMap(runs).some(holds));
      }),
      { numRuns: 500 },
    );
  });
});

describe("sampling", () => {
  test("every order is about as likely", () => {
    const counts = {};
    for (const seed of range(6000)) counts[shuffle([0, 1, 2], seed)] = (counts[shuffle([0, 1, 2], seed)] ?? 0) + 1;
    expect(Object.values(counts).filter((count) => Math.abs(count - 1000) < 120)).toHaveLength(6);
  });

  test("a weight repeats rows, and its fraction takes each at most once more", () => {
    fc.assert(
      fc.property(fc.nat(40), fc.nat(30), fc.nat(), (count, eighths, seed) => {
        const taken = [...applyWeight(range(count, 5), eighths / 8, seed)];
        expect(taken).toHaveLength(Math.round((count * eighths) / 8));
        const times = range(count, 5).map((row) => taken.filter((other) => other === row).length);
        expect(times.every((each) => Math.abs(each - eighths / 8) < 1)).toBe(true);
      }),
    );
  });
});

describe("validation", () => {
  const sum = (marks) => marks.reduce((total, mark) => total + mark, 0);

  test("each stratum gives its share", () => {
    const held = chooseValidation(1000, { size: 0.1, strata: [900, 0, 100] });
    expect([sum(held.subarray(0, 900)), sum(held.subarray(900))]).toEqual([90, 10]);
    expect(sum(chooseValidation(1000, { size: 1 }))).toBe(1);
  });

  test("linked rows stay together", () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(49), fc.nat(49)), { maxLength: 15 }), fc.nat(), (links, seed) => {
        const held = chooseValidation(50, { size: 10, links, seed, strata: [20, 30] });
        expect(links.filter(([row, other]) => held[row] !== held[other])).toEqual([]);
        expect(sum(held)).toBe(10);
      }),
    );
  });

  test("more rows than there are is an error", () => {
    expect(() => chooseValidation(5, { size: 6 })).toThrow(expect.objectContaining({ option: "size" }));
  });
});
