import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, MAIN, parseLines, runCli } from "./testing/run-cli.js";
import { progressLine } from "./text/progress.js";

const ENCODE = ["encode", "--tokenizer", EXAMPLE_TOKENIZER];
const MANY = Array.from({ length: 6000 }, (_, at) => ({ text: `row ${at}` }));
const BROKEN = '{"text": "a"}\n\n{"text": \n{"text": "b"}\n';

test("a bad row stops the run with its place, and the earlier output survives", () => {
  const cwd = folderWith({ "in.jsonl": BROKEN, "out.jsonl": "earlier" });
  const { status, stderr } = runCli([...ENCODE, "in.jsonl", "-o", "out.jsonl"], { cwd });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^in.jsonl:3: invalid JSON.*\n$/)]);
  expect([readFileSync(join(cwd, "out.jsonl"), "utf8"), readdirSync(cwd)]).toEqual([
    "earlier",
    ["in.jsonl", "out.jsonl"],
  ]);
});

test("a skipped row is counted and kept", () => {
  const cwd = folderWith({ "in.jsonl": BROKEN });
  const { status, stderr, rows } = runCli([...ENCODE, "in.jsonl", "--on-error", "skip", "--rejects", "bad.jsonl"], {
    cwd,
  });
  expect([status, rows.map(({ row }) => row), stderr.split("\n")[0]]).toEqual([
    0,
    [0, 2],
    "3 rows in = 2 written + 1 rejected + 0 dropped",
  ]);
  expect(parseLines(readFileSync(join(cwd, "bad.jsonl"), "utf8"))).toMatchObject([
    { row: 1, line: 3, text: '{"text":' },
  ]);
});

test.each([
  [["in.jsonl", "-o", "./in.jsonl"]],
  [["in.jsonl", "-o", "out.txt"]],
  [["in.jsonl", "--shard", "3/3"]],
  [["in.jsonl", "--nonsense"]],
])("%j is wrong usage", (args) => {
  expect(runCli([...ENCODE, ...args], { cwd: folderWith({ "in.jsonl": MANY.slice(0, 1) }) }).status).toBe(2);
});

test("a missing tokenizer is one line", () => {
  expect(runCli(["encode", "-", "--tokenizer", "./nowhere"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^\.\/nowhere: There is no such folder.*\n$/),
  });
});

test("workers change neither the rows nor their order", () => {
  const outputWith = (workers) => runCli([...ENCODE, "-", "--workers", workers], { input: MANY });
  const [one, three] = ["1", "3"].map(outputWith);
  expect([one.rows.length, three.stdout === one.stdout]).toEqual([MANY.length, true]);
});

test("a dead worker fails the run", () => {
  const exits =
    "import { isMainThread } from 'node:worker_threads'; if (!isMainThread) process.exit(7); export default [];";
  const cwd = folderWith({ "exits.mjs": exits });
  const input = MANY.map(({ text }) => ({ prompt: text, completion: text }));
  const { status, stderr } = runCli(
    ["convert", "-", "--to", "openai", "--formats", "exits.mjs", "--workers", "2", "-o", "out.jsonl"],
    { cwd, input },
  );
  expect([status, stderr, readdirSync(cwd)]).toEqual([1, expect.stringContaining("a worker died"), ["exits.mjs"]]);
});

test.each(["SIGINT", "SIGKILL"])("an earlier output survives %s", async (signal) => {
  const cwd = folderWith({ "out.jsonl": "earlier" });
  const child = spawn(process.execPath, [MAIN, ...ENCODE, "-", "-o", "out.jsonl"], { cwd });
  await expect.poll(() => readdirSync(cwd).length, { timeout: 30_000 }).toBe(2);
  child.kill(signal);
  await once(child, "exit");
  expect(readFileSync(join(cwd, "out.jsonl"), "utf8")).toBe("earlier");
  if (signal === "SIGINT") expect(readdirSync(cwd)).toEqual(["out.jsonl"]);
});

test("Ctrl-C breaks into a very long row, and leaves no file", async () => {
  // The row never ends, so only breaking in can stop the run.
  const endless = `import { writeSync } from "node:fs";
    export default [{ name: "endless", columns: ["q"], detect: () => true, read() { writeSync(1, "started"); for (;;); } }];`;
  const cwd = folderWith({ "endless.mjs": endless, "in.jsonl": [{ q: "a".repeat(2 ** 21) }] });
  const args = ["convert", "in.jsonl", "--to", "openai", "--formats", "endless.mjs", "-o", "out.jsonl"];
  const child = spawn(process.execPath, [MAIN, ...args], { cwd });
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  child.kill("SIGINT");
  expect([await once(child, "exit"), readdirSync(cwd)]).toEqual([
    [null, "SIGINT"],
    ["endless.mjs", "in.jsonl"],
  ]);
});

test.each([
  [10, 0],
  [1100, 2],
])("%i rows start at most %i of 500 workers", (rows, most) => {
  const counts = `import { subscribe } from "node:diagnostics_channel";
    subscribe("worker_threads", () => console.error("a worker"));
    export default [];`;
  const cwd = folderWith({ "counts.mjs": counts });
  const input = MANY.slice(0, rows).map(({ text }) => ({ prompt: text, completion: text }));
  const run = runCli(["convert", "-", "--to", "openai", "--formats", "counts.mjs", "--workers", "500"], { cwd, input });
  const workers = run.stderr.split("a worker").length - 1;
  expect([run.rows.length, workers <= most, workers > 0]).toEqual([rows, true, most > 0]);
});

test("a closed pipe ends the run quietly", async () => {
  const cwd = folderWith({ "in.jsonl": MANY });
  const child = spawn(process.execPath, [MAIN, ...ENCODE, "in.jsonl"], { cwd });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect([status, stderr]).toEqual([0, []]);
});

test.skipIf(!existsSync("/dev/full"))("a full disk is an error", () => {
  const { status, stderr } = spawnSync(process.execPath, [MAIN, ...ENCODE, "-", "-o", "/dev/full"], {
    input: '{"text": "a"}',
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, "cannot write /dev/full: no space left on device\n"]);
});

test("the progress line has the rate and the time left", () => {
  expect(progressLine(5000, 0.25, 10)).toBe("█████░░░░░░░░░░░░░░░ 25%  5,000 rows, 500 rows/s, 30 s left");
});
