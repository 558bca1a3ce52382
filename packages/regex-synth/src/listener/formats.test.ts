import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { synthesize } from "../index.js";

const examplesOf = (matches, rejects = []) => [
  ...matches.map((text) => [text, "+"]),
  ...rejects.map((text) => [text, "-"]),
];
const split = (texts) => (texts ? texts.split(" ; ") : []);

// The format, its examples of each label, and unseen texts that the first pattern must take and refuse.
test.each([
  ["a time of day", "09:30 ; 23:59 ; 00:05 ; 14:45", "24:00 ; 12:60 ; 9:30", "17:02 ; 20:00", "25:10 ; 11:71"],
  ["octets", "192.168.0.1 ; 10.0.0.255 ; 8.8.8.8 ; 172.16.254.3", "256.1.1.1", "1.249.33.7", "1.1.300.1 ; 1.1.1"],
  [
    "a mail address",
    "ann@example.com ; bob.smith@mail.co.uk ; sales+eu@my-shop.io ; j_doe99@gmail.com",
    "ann@",
    "X7@a.museum",
    "ann.example.com ; a@@b.com ; a b@c.de",
  ],
  [
    "a UUID",
    "3f2b8c1e-9a4d-4e7b-8c21-5d6f7a8b9c0d ; a1b2c3d4-e5f6-4789-abcd-ef0123456789 ; 7c9e6679-7425-40de-944b-e07fc1f90ae7",
    "",
    "00000000-0000-0000-0000-000000000000",
    "3f2b8c1e-9a4d1-4e7b-8c21-5d6f7a8b9c0d ; 3f2b8c1g-9a4d-4e7b-8c21-5d6f7a8b9c0d",
  ],
  [
    "groups of three",
    "$5.99 ; $120.00 ; $1,299.50 ; $12,450,000.75",
    "",
    "$33.10 ; $1,000,000,000.00",
    "$5,99 ; $1,29.50",
  ],
  ["prices of any size", "$12.50 ; $33.10 ; $87.00", "", "$5.25 ; $120.00", "$5.2"],
  ["a version", "1.0.0 ; 2.13.4 ; 10.2.0-rc.2 ; 0.9.12-beta.1", "", "120.345.6789 ; 1.2.3-alpha.10", "1.2 ; 1..2.3"],
  [
    "a slug",
    "hello-world ; top-10-tips ; about ; my-first-post-2024",
    "",
    "internationalization-in-3-steps",
    "a b ; a--b",
  ],
  [
    "endings",
    "cat.jpg ; my_photo-2.png ; banner.gif ; IMG_0042.jpg",
    "notes.txt",
    "x.png ; holiday.gif",
    "a.pdf ; a.svg",
  ],
  ["letter case", "Иван Петров ; Мария Сидорова ; Ольга Ким", "иван петров", "Ян Щербаков", "Ян щербаков ; ЯН Ким"],
  ["a date in words", "March 4, 2021 ; July 19, 1998 ; May 30, 2005", "", "September 1, 1970", "Marc 4, 2021"],
  ["a date in range", "2024-05-01 ; 1999-12-31 ; 2001-01-15", "2024-13-01", "1970-10-28", "2024-05-32 ; 2024-00-10"],
  ["a fixed total", "30-123456 ; 4101-2345 ; 221-98765 ; 89-555123", "", "12345-678", "30-12345 ; 221-987654"],
  ["other digits", "१२३-४५ ; ६७८-९० ; ५०१-२२", "", "०००-९९", "१२-३४५"],
  ["a setting", "HOST=db ; MAX_SIZE=80 ; URL=ftp://a.org/x ; MODE=on", "", "TZ=Asia/Baku", "HOST ; =db ; A B=1"],
  ["ranges in a list", "7 ; 10,12 ; 100-120 ; 1,5-9,33", "7,", "1-2,3-4,5,6,7,8", ",7 ; 1,,2 ; 1-2-3 ; -4"],
  ["a number with a unit", "512Mi ; 1.5Gi ; 64Mi", "", "1024Ki ; 0.25Ti", "Mi ; 1.Gi ; 5Xi ; 1.2.3Gi"],
  ["units in order", "2h15m ; 40s ; 3h ; 1h5m20s", "", "90m ; 100h1s", "5s1h ; 1h1h ; 1x"],
  ["pairs in a list", "a=1 ; ab=22&c=3 ; x=4&yz=56&key=789", "", "p=1&q=2&r=3&s=4&t=5", "a ; a=1& ; a=1&b ; a==1"],
  ["lists in a list", "[[1,2],[3]] ; [[40]] ; [[5],[6,70,8],[9]]", "", "[[1,2,3,4],[5],[6],[7]]", "[[1],2] ; [[1][2]]"],
  ["a choice of brackets", 'use <io> ; use "net" ; use <math> ; use "db"', "", 'use <a> ; use "b"', 'use <a" ; use a'],
  ["a loop", "$.a.bc ; $.rows[0].id ; $.x.list[12].y[3] ; $.name", "", "$.a.b.c.d.e[100]", "$. ; $.a[] ; $..a"],
  ["a day filled with a space", "Jan  5 ; Feb 14 ; Mar  1 ; Dec 25", "", "Oct 10 ; May  9", "Oct  10 ; Oct 100"],
  ["two outlines", "AB-1234 ; XK-0917 ; 551 QRS ; 902 MLT ; PD-4410", "", "ZZ-0001 ; 100 AAA", "AB-123 ; 551-QRS"],
])("%s", (_, matches, rejects, taken, refused) => {
  const [best] = synthesize(examplesOf(split(matches), split(rejects)));
  const whole = new RegExp(`^(?:${best.pattern})$`, "v");
  expect(
    split(taken).filter((text) => !whole.test(text)),
    best.pattern,
  ).toEqual([]);
  expect(
    split(refused).filter((text) => whole.test(text)),
    best.pattern,
  ).toEqual([]);
  expect(best.isList).toBeUndefined();
});

test("a class of separators is valid under the v flag", () => {
  const [best] = synthesize(examplesOf(["2024-05-01", "1999/12/31", "2001-01-15", "2010/07/04"]));
  expect(new RegExp(`^(?:${best.pattern})$`, "v").test("1980/02/29")).toBe(true);
});

test.each([600, 20_000])("DNA of %i letters has four", (length) => {
  const strands = fc.sample(
    fc.string({ unit: fc.constantFrom(..."ACGT"), minLength: length, maxLength: length + 50 }),
    {
      numRuns: 4,
      seed: 1,
    },
  );
  expect(synthesize(examplesOf(strands.map((strand, at) => strand.slice(7 * at))))[0].pattern).toBe("[ACGT]+");
});

test("lists that nest without end give a pattern of modest length", () => {
  const nested = (depth) => (depth === 0 ? "7" : `[${"1,".repeat(1 + (depth % 3))}${nested(depth - 1)}]`);
  expect(synthesize(examplesOf([40, 55, 61].map(nested)))[0].pattern.length).toBeLessThan(3000);
});

test("the order of the examples changes nothing", () => {
  const examples = examplesOf(["AB-12", "XYZ-7", "Q-905", "MN-33"], ["ab-12", "AB12", "-1"]);
  const expected = synthesize(examples);
  fc.assert(
    fc.property(fc.shuffledSubarray(examples, { minLength: examples.length }), (shuffled) => {
      expect(synthesize(shuffled)).toEqual(expected);
    }),
    { numRuns: 4 },
  );
});

test("a mere list of the examples is flagged, and scores leave room for doubt", () => {
  const candidates = synthesize(examplesOf(["cat", "dog"], ["cot", "dag", "cag", "dot", "cog", "dat"]), { top: 100 });
  expect(candidates.filter(({ isList }) => isList).map(({ pattern }) => pattern)).toEqual(["(?:cat|dog)"]);
  expect(candidates.reduce((sum, { score }) => sum + score, 0)).toBeLessThan(0.9);
});

test("a search stops at its signal, even midway", () => {
  let asked = 0;
  const signal = {
    get aborted() {
      return ++asked > 5;
    },
    reason: new Error("enough"),
  };
  expect(() => synthesize(examplesOf(["ab-12", "c-345"]), { signal })).toThrow("enough");
  expect(() => synthesize(examplesOf(["a"]), { signal: AbortSignal.abort() })).toThrow(/aborted/);
});

test("a search that is out of time gives the best so far", () => {
  const examples = examplesOf(["2024-05", "1999-12", "1870-03"], ["24-05"]);
  const clock = vi.spyOn(performance, "now");
  const stepsWith = (timeBudget) => {
    clock.mockClear();
    expect(synthesize(examples, { timeBudget })[0].pattern).toBe("[0-9]{4}-[0-9]{2}");
    return clock.mock.calls.length;
  };
  expect(stepsWith(0)).toBeLessThan(stepsWith(1e9));
  clock.mockRestore();
  expect(() => synthesize(examples, { timeBudget: -1 })).toThrow(/timeBudget/);
});
