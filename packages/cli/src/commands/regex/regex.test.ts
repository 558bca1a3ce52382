import { describe, expect, test } from "vitest";
import { folderWith, runCli } from "../../testing/run-cli.js";

const regex = (args, options) => runCli(["regex", ...args], options);
const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");

describe("synth", () => {
  const examples = ["--match", "2024/05", "--match", "1999/12", "--reject", "24/05", "--top", "1"];

  test("prints for an engine, with a reading", () => {
    const { stdout } = regex(["synth", ...examples, "--dialect", "javascript", "--anchored", "--explain"]);
    expect(stdout).toMatch(
      /% {2}\^\[0-9\]\{4\}\\\/\[0-9\]\{2\}\$\n +4 digits, then "\/", then 2 digits\n +takes "0000\/00"/,
    );
  });

  test("says when its questions are done, and not when they are cut short", () => {
    const ask = (input) => regex(["synth", ...examples, "--interactive"], { input }).stderr;
    expect(ask("n\n".repeat(20))).toContain("No more questions.");
    expect(ask("\n")).not.toContain("No more questions.");
  });

  test("says when a pattern only lists the examples", () => {
    expect(regex(["synth", "--match", "cat", "--match", "dog", "--top", "100"]).stdout).toContain(
      "(?:cat|dog)  (only a list of the examples)",
    );
  });

  test("gives each task's scores and readings", () => {
    const cwd = folderWith({
      "tasks.jsonl": lines({
        examples: [
          ["12345", "+"],
          ["90210", "+"],
          ["1234", "-"],
          ["123456", "-"],
        ],
      }),
    });
    const flags = ["--top", "1", "--explain", "--dialect", "python", "--anchored"];
    expect(regex(["synth", "--tasks", "tasks.jsonl", ...flags], { cwd }).rows).toMatchObject([
      { patterns: ["\\A[0-9]{5}\\Z"], scores: [expect.any(Number)], is_list: [false], readings: ["5 digits"] },
    ]);
  });
});

test("check prints any pattern for an engine", () => {
  expect(regex(["check", "a\u00a0b", "--dialect", "re2"]).stdout).toBe("a\\x{a0}b\n");
});

describe("extract", () => {
  test("prints the pattern of marked texts", () => {
    const { stdout } = regex(["extract", "--mark", '{"n":4,"id":{{17}}}', "--mark", '{"id":{{4}},"n":17}']);
    expect('{"n":5,"id":230}'.match(new RegExp(stdout.trim(), "gu"))).toEqual(["230"]);
  });

  test("counts the lines that have the delimiters and no match", () => {
    const cwd = folderWith({ "app.log": "x [12]: a\ny [-7]: b\nnone\nz [?]: c\n" });
    const marks = ["a [{{1}}]: x", "bc [{{345}}]: y", "d [{{60}}]: z"].flatMap((mark) => ["--mark", mark]);
    const { rows, stderr } = regex(["extract", "app.log", "--lines", ...marks], { cwd });
    expect(rows.flatMap(({ matches }) => matches)).toEqual(["12"]);
    expect(stderr).toMatch(/2 rows.*delimiters and no match|delimiters and no match.*2 rows/s);
  });

  test("finds spans in rows, counted in code points", () => {
    const cwd = folderWith({
      "marked.jsonl": lines(
        { text: "😀 AB-12 ok", spans: [[2, 7]] },
        { text: "see XY-907", spans: [{ start: 4, end: 10 }] },
        { text: "{{QR-5}} and 12" },
      ),
      "rows.jsonl": lines({ text: "😀😀 ZZ-1, KL-22" }, { text: "none" }),
      "app.log": "\ufeffnone\r\n\r\nat ZZ-1\r\n",
    });
    expect(regex(["extract", "rows.jsonl", "--marked", "marked.jsonl"], { cwd }).rows).toEqual([
      {
        row: 0,
        matches: ["ZZ-1", "KL-22"],
        spans: [
          [3, 7],
          [9, 14],
        ],
      },
      { row: 1, matches: [], spans: [] },
    ]);
    const { rows } = regex(["extract", "app.log", "--lines", "--marked", "marked.jsonl"], { cwd });
    expect(rows.map(({ row, matches }) => [row, ...matches])).toEqual([[0], [1], [2, "ZZ-1"]]);
  });

  test.each([
    [[], /give --mark or --marked/],
    [["--mark", "a {{b"], /never closed/],
    [["--mark", "plain"], /No span is marked/],
  ])("%j is refused", (args, message) => {
    expect(regex(["extract", ...args]).stderr).toMatch(message);
  });
});
