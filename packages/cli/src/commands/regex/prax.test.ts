import { readFileSync } from "node:fs";
import { join } from "node:path";
import { comparePatterns, generateTasks, trainingRows } from "@x/regex-synth";
import { describe, expect, test } from "vitest";
import { folderWith, runCli } from "../../testing/run-cli.js";

const regex = (args, options) => runCli(["regex", ...args], options);
const cells = (cwd, name) =>
  readFileSync(join(cwd, name), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));

describe("dataset", () => {
  test.each(["1", "2"])("gives the library's rows on %s threads", (workers) => {
    const tasks = generateTasks({ count: 1100, seed: 3, grammar: "prax", examples: "literal" });
    const flags = "-n 1100 --seed 3 --grammar prax --examples literal --role speaker --prefixes".split(" ");
    expect(regex(["dataset", ...flags, "--workers", workers]).rows).toEqual(
      [...tasks].flatMap((task) => trainingRows(task, { role: "speaker", prefixes: true })),
    );
  });

  test("writes PraX's TSV, and a validation file with patterns of its own", () => {
    const cwd = folderWith({ "mine.txt": "\ufeffaa\r\nb+\r\n\r\na{2}\r\nbb*\r\n" });
    regex(["dataset", "--patterns", "mine.txt", "-n", "8", "--validation", "0.5", "-o", "out.tsv"], { cwd });
    const [train, validation] = [cells(cwd, "out.tsv"), cells(cwd, "out.validation.tsv")];
    expect([train.length, validation.length, train[0][1]]).toEqual([4, 4, "<extra_id_124>"]);
    expect(train.some(([, , a]) => validation.some(([, , b]) => comparePatterns(a, b).equivalent))).toBe(false);
  });

  test("names the line of a bad pattern", () => {
    const cwd = folderWith({ "mine.txt": "a\n(" });
    expect(regex(["dataset", "--patterns", "mine.txt"], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("mine.txt:2:"),
    });
  });

  test("refuses a pattern whose matches all hold the separator, and names the remedy", () => {
    const cwd = folderWith({ "mine.jsonl": [{ pattern: "a b" }] });
    expect(regex(["dataset", "--patterns", "mine.jsonl"], { cwd }).stderr).toContain("--indexed");
  });

  test.each([[[]], [["-n", "9", "--validation", "3"]], [["-n", "1", "--role", "speaker", "--separator", ","]]])(
    "%j is wrong usage",
    (flags) => expect(regex(["dataset", ...flags]).status).toBe(2),
  );
});

describe("synth --tasks", () => {
  test.each([
    ["tasks.tsv", []],
    ["tasks.tsv", ["--no-indexed", "--label-position", "prefix"]],
    ["tasks.parquet", ["--indexed"]],
  ])("reads the %s of dataset %j", (file, flags) => {
    const cwd = folderWith({ "mine.jsonl": [{ pattern: '"a\\tb"' }, { pattern: "x, y" }] });
    regex(["dataset", "--patterns", "mine.jsonl", ...flags, "-o", file], { cwd });
    const { rows } = regex(["synth", "--tasks", file, "--top", "100"], { cwd });
    const [first, second] = rows.map(({ patterns }) => new RegExp(`^(?:${patterns[0]})$`));
    expect([rows.length, first.test('"a\tb"'), second.test("x, y")]).toEqual([2, true, true]);
  });

  test("keeps the id, and scores the rows that have a target", () => {
    const examples = ["1", "20", "987", "65431"].map((text) => [text, "+"]);
    const [{ patterns }] = regex(["synth", "--tasks", "-"], { input: [{ examples }] }).rows;
    const targets = [`(?:${patterns[0]})`, "[a-z]", "(a)\\1", undefined];
    const { rows, stderr } = regex(["synth", "--tasks", "-"], {
      input: targets.map((target, id) => ({ id, examples, target })),
    });
    expect(rows.map(({ id, rank }) => [id, rank])).toEqual(
      [1, null, undefined, undefined].map((rank, id) => [id, rank]),
    );
    expect(stderr).toMatch(/of 2 targets, 50.0% come first.*left out of the accuracy/s);
  });
});

describe("rank", () => {
  const task = { id: "t", context: "2024+ 73+", target: "\\d+", candidates: [".+", "[a-z]+", "(", "[0-9]+"] };

  test("drops patterns that do not fit, and weighs the model's scores", () => {
    const input = [task, { ...task, scores: [0, -1, -1, -200] }];
    expect(regex(["rank", "-"], { input }).rows).toMatchObject([
      { id: "t", rank: 1, patterns: ["[0-9]+", ".+"] },
      { rank: 2, patterns: [".+", "[0-9]+"] },
    ]);
  });

  test("refuses scores that are no logs", () => {
    expect(regex(["rank", "-"], { input: [{ ...task, scores: [0.4, 0.3, 0.2, 0.1] }] }).stderr).toContain("logs");
  });

  test("puts a speaker's most telling example first", () => {
    const spoken = { candidates: ["+aa", "-aaaa", "+b", "junk"], rivals: ["a+", "a{2,}"] };
    const input = [
      { ...spoken, target: "a{2,3}" },
      { ...spoken, context: "<extra_id_124>a{2,3}<extra_id_123><extra_id_0>+aa", target: "-a" },
    ];
    expect(regex(["rank", "-", "--role", "speaker"], { input }).rows.map(({ examples }) => examples.join(" "))).toEqual(
      ["aaaa,- aa,+", "aaaa,-"],
    );
  });
});

test("examples rule out a rival that is named", () => {
  const { rows } = regex(["examples", "a+", "--rival", "a{1,12}", "-n", "50"]);
  expect(rows).toContainEqual({ text: "a".repeat(13), label: "+" });
});
