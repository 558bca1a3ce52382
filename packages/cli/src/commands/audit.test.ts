import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, PICTURE_ROW, realTokenizerFolder, writePictureModel } from "@x/testing";
import { describe, expect, test } from "vitest";
import { folderWith, runCli } from "../testing/run-cli.js";

const TOKENIZER = ["--tokenizer", EXAMPLE_TOKENIZER];
const checksOf = ({ rows }) => rows[0].findings.map(({ check, rows }) => [check, rows]);

test("the page names its file and tokenizer, and a finding leads back to its source", () => {
  const [row] = runCli(["chat", "-", ...TOKENIZER], { input: [{ instruction: "Hi", output: "Hello" }] }).rows;
  const faulty = { ...row, labels: row.input_ids, dataset: "alpaca", row: 41 };
  const cwd = folderWith({ "train.jsonl": [row, faulty] });
  const result = runCli(["audit", "train.jsonl", ...TOKENIZER, "--json", "--html", "report.html"], { cwd });
  expect(result.rows[0].findings).toMatchObject([
    { check: "prompt-trained", rows: [1], sources: [{ dataset: "alpaca", row: 41 }] },
  ]);
  const page = readFileSync(join(cwd, "report.html"), "utf8");
  for (const fact of ["train.jsonl", EXAMPLE_TOKENIZER, "alpaca 41"]) expect(page).toContain(fact);
});

test("a trained picture token is found, whatever its name", () => {
  const tokenizer = ["--tokenizer", realTokenizerFolder("gpt2"), "--add-token", "<photo>"];
  const ids = [15496, 50257, 50257, 995];
  const audit = (...flags) =>
    runCli(["audit", "-", ...tokenizer, "--json", ...flags], { input: [{ input_ids: ids, labels: ids }] });
  expect(checksOf(audit("--picture-token", "<photo>"))).toContainEqual(["picture-trained", [0]]);
  const { status, stderr } = audit("--picture-token", "<foto>");
  expect([status, stderr]).toEqual([2, expect.stringContaining("--picture-token")]);
});

test("a picture is shown once, and passes the audit through Parquet until it is trained", () => {
  const cwd = folderWith({ "rows.jsonl": [PICTURE_ROW] });
  writePictureModel(join(cwd, "model"));
  const run = (args, input) => runCli([...args.split(" "), "--tokenizer", "model"], { cwd, input });
  run("chat rows.jsonl -o train.parquet");
  for (const file of ["rows.jsonl", "train.parquet"]) {
    expect(run(`show ${file}`).stdout).toMatch(/1 picture.*<\|image_pad\|>»?×12.*⟦A square/s);
  }
  expect(checksOf(run("audit train.parquet --json"))).toEqual([]);
  const trainedWhole = run("chat rows.jsonl").rows.map((row) => ({ ...row, labels: row.input_ids }));
  expect(checksOf(run("audit - --json", trainedWhole))).toContainEqual(["picture-trained", [0]]);
});

describe("question-answering rows", () => {
  // [CLS] who [SEP] ann met bob [SEP]
  const window = (start, end) => ({ input_ids: [2, 5, 3, 6, 7, 8, 3], start_positions: start, end_positions: end });
  function run(command, input, ...flags) {
    const cwd = folderWith({ "bert/vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nwho\nann\nmet\nbob" });
    return runCli([command, "-", "--tokenizer", "bert", ...flags], { cwd, input });
  }

  test("a span that is out of range, backwards or in the question is an error", () => {
    const rows = [window(5, 5), window(9, 9), window(5, 4), window(1, 1), window(0, 0)];
    const result = run("audit", rows, "--json", "--ignore", "duplicates");
    expect([result.status, checksOf(result)]).toEqual([
      1,
      [
        ["span-out-of-range", [1]],
        ["span-backwards", [2]],
        ["span-in-question", [3]],
      ],
    ]);
    const { status, stderr } = run("show", rows);
    expect([status, stderr]).toEqual([1, expect.stringContaining("The span 9 to 9 does not fit")]);
  });

  test("with the padding on the left, the context comes first", () => {
    expect(run("audit", [window(1, 1)], "--padding-side", "left").status).toBe(0);
    expect(run("show", [window(1, 1)], "--padding-side", "left").stdout).toMatch(/context.*⟦·?who⟧.*question/s);
  });
});

test("show gives a preference pair as plain text where the tokenizer has no template", () => {
  const input = [{ prompt: "Two and two?", chosen: " Four.", rejected: " Five." }];
  const { stdout, stderr } = runCli(["show", "-", "--tokenizer", realTokenizerFolder("gpt2")], { input });
  expect(stdout).toMatch(/prompt.*Two and two\?.*chosen.*⟦·Four\.«<\|endoftext\|>»⟧.*rejected.*⟦·Five/s);
  expect(stderr).toContain("no chat template");
});

test("show reads ids that are written as floats", () => {
  const input = '{"input_ids": [15496.0, 995.0], "labels": [-100.0, 995.0]}';
  expect(runCli(["show", "-", "--tokenizer", realTokenizerFolder("gpt2")], { input }).stdout).toContain(
    "Hello⟦·world⟧",
  );
});
