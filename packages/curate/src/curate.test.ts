import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  applyBudget,
  applyWeight,
  chooseValidation,
  findBest,
  findCopies,
  fingerprint,
  promptKeys,
  shingles,
  shuffle,
} from "./index.js";

const range = (count, from = 0) => Array.from({ length: count }, (_, at) => from + at);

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

  const promptsOf = (rows) =>
    rows.map((texts) =>
      promptKeys(
        shingles(
          texts.map((content, at) => ({ role: ["system", "user", "assistant", "user", "assistant"][at], content })),
        ),
      ),
    );
  const sidesOf = (held, groupOf) => new Set([...held].map((mark, row) => `${groupOf(row)} ${mark}`)).size;

  test("answers to one prompt stay together, however it is typed and under any system message", () => {
    const prompts = promptsOf(
      range(200).map((row) => [`Be ${row}`, `${row % 2 ? "ADD" : "add"} ${row >> 2}`, `${row}`]),
    );
    const held = chooseValidation(200, { size: 0.2, prompts });
    expect([sum(held), sidesOf(held, (row) => row >> 2)]).toEqual([40, 50]);
  });

  test.each([
    ["the system message", (row) => [`Text ${row >> 1}`, "Sum it up.", `${row}`]],
    ["a later turn", (row) => ["", "Hi", "Hello", `Add ${row >> 1}`, `${row}`]],
  ])("where all rows start alike, the prompt is in %s", (_, rowAt) => {
    const held = chooseValidation(100, { size: 10, prompts: promptsOf(range(100).map(rowAt)) });
    expect([sum(held), sidesOf(held, (row) => row >> 1)]).toEqual([10, 50]);
  });

  test("after a greeting, a conversation stays with its own beginning", () => {
    const talk = (row) => ["Hi", "Hello", `Add ${row >> 1}`, "Done", "Why?", "So."].slice(0, row % 2 ? 4 : 6);
    const turnsAt = (row) => talk(row).map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
    const held = chooseValidation(100, {
      size: 10,
      prompts: range(100).map((row) => promptKeys(shingles(turnsAt(row)))),
    });
    expect([sum(held), sidesOf(held, (row) => row >> 1)]).toEqual([10, 50]);
  });

  test("a group stays together, and rows without one are on their own", () => {
    const groups = range(90).map((row) => [`task ${row % 10}`, row % 10, null][Math.floor(row / 30)]);
    const held = chooseValidation(90, { size: 31, groups });
    expect([sum(held), sidesOf(held, (row) => groups[row] ?? `none ${row}`)]).toEqual([31, 50]);
  });

  test("if no group fits, the smallest is held out", () => {
    expect([...chooseValidation(5, { size: 1, groups: ["a", "b", "a", "b", "a"] })]).toEqual([0, 1, 0, 1, 0]);
    expect(sum(chooseValidation(3, { size: 1, groups: [7, 7, 7] }))).toBe(0);
  });

  test("more rows than there are is an error", () => {
    expect(() => chooseValidation(5, { size: 6 })).toThrow(expect.objectContaining({ option: "size" }));
  });
});

test("a budget is never passed, only adds rows as it rises, and repeats none before all are in", () => {
  const sizeOf = (row) => 1 + (row % 7);
  const twice = [...range(20), ...range(20)];
  const taken = (budget) => [...applyBudget(twice, sizeOf, budget, 3)];
  for (const budget of range(170)) {
    const spent = taken(budget).reduce((sum, row) => sum + sizeOf(row), 0);
    expect(spent).toBeLessThanOrEqual(budget);
    expect(spent).toBeGreaterThan(Math.min(budget - 7, 153));
    expect(taken(budget + 1)).toEqual(expect.arrayContaining(taken(budget)));
    expect(new Set(taken(budget)).size).toBe(Math.min(20, taken(budget).length));
  }
  expect(taken(1000)).toEqual(twice);
});

test("each row leads to the first best of its group", () => {
  expect([...findBest(["a", "b", "a", "a"], [0, -1, 2, 2])]).toEqual([2, 1, 2, 2]);
  expect(() => findBest(["a"], [Number.NaN])).toThrow(/scores/);
});

test.each([[Int32Array.of(0, 0, 2)], [[[0, 3]]], [[[-1, 0]]], [[[0, 1, 2]]]])("refuses the links %j", (links) => {
  expect(() => chooseValidation(3, { size: 1, links })).toThrow("a pair of row numbers");
});
