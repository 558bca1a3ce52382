import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { realTokenizerFolder } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith, runCli } from "../../testing/run-cli.js";

const EOS = 50256;
const code = (command, args, options) =>
  runCli(["code", command, ...args, "--tokenizer", realTokenizerFolder("gpt2")], options);
const decoded = ({ stdout }) => code("decode", ["-"], { input: stdout }).rows.map(({ path, text }) => [path, text]);

test("a source folder comes back, less what is passed over and counted", () => {
  const cwd = folderWith({
    "src/.gitignore": "*.log",
    "src/.env": "MODE=test",
    "src/a.py": "if a:\n    b",
    "src/b.log": "x",
    "src/c.bin": "\0",
    "src/d/.gitignore": "!keep.log",
    "src/d/keep.log": "kept",
    "src/d/app.min.js": "x",
    "src/node_modules/e/e.js": "x",
    "src/vendor/f.js": "x",
  });
  symlinkSync(join(cwd, "src/a.py"), join(cwd, "src/link.py"));
  const encoded = code("encode", ["src", "--exclude", "*.min.js", "--exclude", "src/vendor/"], { cwd });
  expect(decoded(encoded)).toEqual([
    ["src/a.py", "if a:\n    b"],
    ["src/d/keep.log", "kept"],
  ]);
  expect(encoded.stderr).toMatch(/3 hidden.*1 node_modules.*2 excluded.*1 match of .gitignore.*1 link.*1 binary file/s);
  const all = code("encode", ["src", "--all-files", "--exclude", "/d"], { cwd }).rows.map(({ file }) => file);
  expect(all).toEqual(["src/.env", "src/.gitignore", "src/a.py", "src/node_modules/e/e.js", "src/vendor/f.js"]);
});

test("each file gets its language's tag, on any thread, and one without a tag is named", () => {
  const cwd = folderWith({ "src/a.py": "a", "src/b.JS": "b", "src/c.json": "{}" });
  const encoded = code("encode", ["src", "--language-tag", "--workers", "2"], { cwd });
  expect(decoded(encoded).map(([, text]) => text)).toEqual([
    "# language: Python\na",
    "// language: JavaScript\nb",
    "{}",
  ]);
  expect(encoded.stderr).toContain('no tag was added for the language ".json"');
});

test("stats takes the language from the rows, never from a dataset's extension", () => {
  const rows = [{ task_id: "Go/0" }, { language: "golang" }, { path: "a.py" }, {}];
  const lines = rows.map((row) => JSON.stringify({ ...row, text: "if a:\n    b" })).join("\n");
  const cwd = folderWith({ "problems.jsonl.gz": gzipSync(lines) });
  expect(code("stats", ["problems.jsonl.gz", "--json"], { cwd }).rows[0].languages).toEqual([
    { language: "Go", rows: 2, tokens: 12, gpt2_tokens: 16 },
    { language: "Python", rows: 1, tokens: 6, gpt2_tokens: 8 },
    { language: "other", rows: 1, tokens: 6, gpt2_tokens: 8 },
  ]);
});

test("joined blocks train each EOS, and not the padding", () => {
  expect(code("encode", ["-", "--block-length", "5"], { input: [{ text: "a" }, { text: "b" }] }).rows).toEqual([
    { input_ids: [64, EOS, 65, EOS, EOS], attention_mask: [1, 1, 1, 1, 0], labels: [64, EOS, 65, EOS, -100] },
  ]);
});

test("an EOS is added when asked for, and in Megatron's files", () => {
  const options = { input: [{ text: "a" }], cwd: folderWith() };
  expect(code("encode", ["-", "--add-eos"], options).rows).toEqual([{ row: 0, input_ids: [64, EOS] }]);
  code("encode", ["-", "-o", "code.bin"], options);
  expect(readFileSync(join(options.cwd, "code.bin"))).toEqual(Buffer.from(Uint16Array.of(64, EOS).buffer));
});

test("only the solution is trained, and a sliding window says when it cuts the prompt", () => {
  const input = [{ id: 7, prompt: "x =", solution: " 1 + 1" }];
  const flags = ["-", "--prompt-column", "prompt", "--column", "solution", "--keep", "id"];
  expect(code("encode", flags, { input }).rows).toMatchObject([{ id: 7, labels: [-100, -100, 352, 1343, 352, EOS] }]);
  const { rows, stderr } = code("encode", [...flags, "--block-length", "3", "--sliding-stride", "2"], { input });
  expect(rows.map(({ id, labels }) => [id, ...labels])).toEqual([
    [7, -100, 352, 1343],
    [7, 1343, 352, EOS],
  ]);
  expect(stderr).toContain("the start of the prompt is in no block");
});

test("decode stops at the EOS and keeps columns", () => {
  const input = '{"task_id": "Go/0", "weight": 1.0, "output_ids": [50256, 64, 50256, 65]}';
  const flags = [
    "-",
    "--column",
    "output_ids",
    "--stop-at-eos",
    "--keep",
    "task_id",
    "--keep",
    "weight",
    "--text-column",
    "generation",
  ];
  expect(code("decode", flags, { input }).stdout).toBe('{"row":0,"task_id":"Go/0","weight":1.0,"generation":"a"}\n');
});

test.each([
  [["--sliding-stride", "2"], "--block-length"],
  [["--block-length", "4", "--keep", "id"], "--sliding-stride"],
  [["--keep", "input_ids"], "overwrite"],
  [["--language-tag", "--language", "Whitespace"], "no tag"],
])("%j is wrong usage", (flags, remedy) => {
  expect(code("encode", ["-", ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining(remedy) });
});
