import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, MAIN, parseLines, runCli } from "../../testing/run-cli.js";

const VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [MASK] who ann met bob then".replaceAll(" ", "\n");
const WINDOWS = ["--tokenizer", "bert", "--max-length", "8", "--stride", "1"];
const ANSWERED = {
  id: "a",
  question: "who",
  context: `${"then ".repeat(9)}ann met bob`,
  answers: [{ text: "bob", answer_start: 53 }],
};
const UNANSWERED = { id: "b", question: "who", context: "ann met", answers: [] };

function qa(command, flags, files = {}) {
  const cwd = folderWith({ "bert/vocab.txt": VOCABULARY, "in.jsonl": [ANSWERED, UNANSWERED], ...files });
  return runCli(["qa", command, "in.jsonl", ...(command === "score" ? [] : WINDOWS), ...flags], { cwd });
}
const features = (reader, mode, flags = [], files = {}) =>
  qa("features", ["--reader", reader, "--mode", mode, ...flags], files);

describe("features", () => {
  test("for the transformers Trainer are the model's arguments alone", () => {
    const columns = (...args) => Object.keys(features(...args).rows[0]).slice(3);
    const trainer = ["--trainer", "transformers"];
    expect(columns("intensive", "train", trainer)).toEqual(["start_positions", "end_positions"]);
    expect(columns("sketch", "eval", trainer)).toEqual(["labels"]);
    expect(columns("intensive", "train", [...trainer, "--model-type", "xlnet"])).toContain("is_impossible");
  });

  test("leave out windows without an answer, and account for them", () => {
    const { rows, stderr } = features("intensive", "train", ["--keep-no-answer", "0"]);
    expect(rows.map(({ is_impossibles }) => is_impossibles)).toEqual([0]);
    expect(stderr).toMatch(/1 written \+ 0 rejected \+ 1 dropped.*4 windows without an answer left out/s);
  });

  test("take other column names and another padding side", () => {
    const files = { "in.jsonl": [{ id: 1, Query: "who", passage: "ann met" }] };
    const flags = ["--column", "query=question", "--column", "passage=context", "--padding-side", "left"];
    expect(features("intensive", "test", flags, files).rows[0].input_ids).toEqual([0, 0, 2, 6, 7, 3, 5, 3]);
    expect(features("intensive", "test", ["--column", "context=passage"], files).status).toBe(2);
  });

  test.each(["1", "2"])("refuse a repeated id as a bad row, on %s threads", (workers) => {
    const rows = Array.from({ length: 700 }, (_, id) => ({ ...UNANSWERED, id }));
    const files = { "in.jsonl": [...rows, { ...UNANSWERED, id: "3" }] };
    const { status, stderr } = features("intensive", "eval", ["--workers", workers], files);
    expect([status, stderr]).toEqual([1, expect.stringContaining("in.jsonl:701: the question at in.jsonl:4 has")]);
    expect(features("intensive", "train", ["--workers", workers], files).rows).toHaveLength(701);
  });

  test("have one line in the summary for one cause", () => {
    const rows = Array.from({ length: 30 }, (_, id) => ({ ...ANSWERED, id, answers: [{ text: `eve ${id}` }] }));
    const { stderr } = features("intensive", "train", ["--on-error", "skip"], { "in.jsonl": rows });
    expect(stderr.match(/^rejected:.*/gm)).toEqual([expect.stringContaining("(30 rows, first")]);
  });
});

describe("answers from saved logits", () => {
  // The fourth of the first question's windows is [CLS] who [SEP] ann met bob [SEP] [PAD].
  const peak = (position) => Array.from({ length: 8 }, (_, at) => (at === position ? 9 : 0));
  const LOGITS = [0, 0, 0, 5, 0].map((position) => ({ start_logits: peak(position), end_logits: peak(position) }));
  const answer = (logits, flags = [], files = {}) =>
    qa("answer", ["--logits", "logits.jsonl", ...flags], { "logits.jsonl": logits, ...files });

  test("have a confidence, and come with the best threshold", () => {
    const { rows, stderr } = answer(LOGITS);
    expect(rows).toMatchObject([
      { row: 0, id: "a", answer: "bob", answer_start: 53, confidence: expect.closeTo(1) },
      { row: 1, id: "b", answer: "" },
    ]);
    expect(stderr).toContain("best F1 on the gold answers: 100.00, with --threshold -18\n");
    const scored = qa("score", ["--predictions", "answers.jsonl", "--json"], { "answers.jsonl": rows });
    expect(scored.rows[0].exact).toBe(100);
  });

  test("are verified as the sketch reader was labelled", () => {
    const files = { "sketch.jsonl": [50, 50, 50, -50, 50].map((doubt) => ({ logits: [0, doubt] })) };
    const first = (...flags) => answer(LOGITS, ["--sketch-logits", "sketch.jsonl", ...flags], files).rows[0].answer;
    expect([first(), first("--sketch-labels", "window")]).toEqual(["", "bob"]);
  });

  test.each([
    ["too few", LOGITS.slice(1), "logits for 4 windows, but the questions give 5"],
    ["too many", [...LOGITS, LOGITS[0]], "logits for 6 windows, but the questions give 5"],
    ["too narrow", LOGITS.with(4, { start_logits: [0], end_logits: [0] }), "1 logits for a window of 6 tokens"],
    ["another question's", LOGITS.map((row) => ({ ...row, example_id: "a" })), 'are those of "a"'],
    ["misnamed", [{ starts: [] }], "logits.jsonl:1: a row of logits needs start_logits and end_logits"],
  ])("are refused whole when the logits are %s", (_, logits, message) => {
    expect(answer(logits, ["--on-error", "skip"])).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });

  test("leave an earlier file as it was when the logits prove too many", () => {
    const files = { "in.jsonl": [ANSWERED, UNANSWERED], "logits.jsonl": [...LOGITS, LOGITS[0]], "out.jsonl": "old" };
    const cwd = folderWith({ "bert/vocab.txt": VOCABULARY, ...files });
    const run = runCli(["qa", "answer", "in.jsonl", ...WINDOWS, "--logits", "logits.jsonl", "-o", "out.jsonl"], {
      cwd,
    });
    expect(run.stderr).toContain("logits for 6 windows");
    expect(readFileSync(join(cwd, "out.jsonl"), "utf8")).toBe("old");
    expect(readdirSync(cwd).sort()).toEqual(["bert", ...Object.keys(files)]);
  });

  test.skipIf(process.platform === "win32")("go to a pipe that is named as a file", () => {
    const cwd = folderWith({
      "bert/vocab.txt": VOCABULARY,
      "in.jsonl": [ANSWERED, UNANSWERED],
      "logits.jsonl": LOGITS,
    });
    const command = [MAIN, "qa", "answer", "in.jsonl", ...WINDOWS, "--logits", "logits.jsonl", "-o", "/dev/stdout"];
    const text = execFileSync("sh", ["-c", '"$@" | cat', "sh", process.execPath, ...command], { cwd, stdio: "pipe" });
    expect(parseLines(String(text))).toMatchObject([{ answer: "bob" }, { answer: "" }]);
  });

  test("are checked against the features that the model was given", () => {
    const files = { "features.jsonl": features("intensive", "eval", ["--trainer", "transformers"]).rows };
    const checked = (...flags) => answer(LOGITS, ["--features", "features.jsonl", ...flags], files);
    expect(checked().rows).toHaveLength(2);
    expect(checked("--padding-side", "left")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("windows are not those"),
    });
  });

  test("are found for a shard, among all the logits or its own", () => {
    const shard = (index, logits) => answer(logits, ["--shard", `${index}/2`]).rows;
    const whole = answer(LOGITS).rows;
    const parts = [shard(0, LOGITS), shard(1, LOGITS)];
    expect(parts.flat().sort((a, b) => a.row - b.row)).toEqual(whole);
    const own = parts[0].flatMap(({ row }) => (row === 0 ? LOGITS.slice(0, 4) : LOGITS.slice(4)));
    expect(shard(0, own)).toEqual(parts[0]);
  });

  test("need either logits or a model", () => {
    expect([qa("answer", []).status, answer(LOGITS, ["--model", "m"]).status]).toEqual([2, 2]);
  });
});

test("score names the place of a repeated gold id", () => {
  const files = { "in.jsonl": [ANSWERED, ANSWERED], "answers.json": '{"a": "bob"}' };
  expect(qa("score", ["--predictions", "answers.json"], files).stderr).toContain("in.jsonl:2: the question at");
});
