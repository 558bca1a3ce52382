import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY, realTokenizerFolder } from "@x/testing";
import { describe, expect, test } from "vitest";
import { folderWith, runCli } from "../testing/run-cli.js";

const CHAT = join(REPOSITORY, "examples/chat.jsonl");
const TOKENIZER = ["--tokenizer", EXAMPLE_TOKENIZER];
const GPT2 = ["--tokenizer", realTokenizerFolder("gpt2")];
const HELLO = { instruction: "Hi", output: "Hello" };

describe("chat", () => {
  test.each([[[]], [["--train", "last"]], [["--max-length", "600", "--pack"]]])(
    "with %j passes the audit, through Parquet",
    (flags) => {
      const cwd = folderWith();
      expect(runCli(["chat", CHAT, ...TOKENIZER, ...flags, "-o", "train.parquet"], { cwd }).stderr).toMatch(
        /12 written.*tokens, [\d.]+% trained/s,
      );
      const { status, rows } = runCli(["audit", "train.parquet", ...TOKENIZER, "--json", "--html", "report.html"], {
        cwd,
      });
      expect([status, rows[0].findings]).toEqual([0, []]);
      expect(readFileSync(join(cwd, "report.html"), "utf8")).toContain("No error in");
    },
  );

  test("gives preference and KTO rows the columns of TRL", () => {
    const input = [
      { prompt: "Hi", chosen: "a", rejected: "b" },
      { prompt: "Hi", completion: "a", label: true },
    ];
    expect(runCli(["chat", "-", ...TOKENIZER], { input }).rows.map((row) => Object.keys(row).join())).toEqual([
      "row,prompt_ids,chosen_ids,rejected_ids",
      "row,prompt_ids,completion_ids,label",
    ]);
  });

  test("adds tokens only when asked, and says that the embedding must grow", () => {
    const flags = ["chat", "-", ...GPT2, "--template", "chatml"];
    expect(runCli(flags, { input: [HELLO] }).stderr).toContain("no stop token");
    const { stderr, rows } = runCli([...flags, "--add-token", "<|im_end|>"], { input: [HELLO] });
    expect([stderr.includes("needs 50258 rows"), rows[0].labels.slice(-3)]).toEqual([true, [15496, 50257, -100]]);
  });

  test("names the file and the line where a template raises", () => {
    const cwd = folderWith({ "in.jsonl": [HELLO], "t.jinja": "{{ raise_exception('No\x1b') }}" });
    const { status, stderr } = runCli(["chat", "in.jsonl", ...TOKENIZER, "--template", "t.jinja"], { cwd });
    expect([status, stderr.split("\n").at(-2)]).toEqual([
      1,
      "in.jsonl:1: the template refuses the conversation at line 1, column 1: No\\u001b",
    ]);
  });
});

test("an audit with errors exits 1, unless their checks are switched off", () => {
  const input = runCli(["chat", CHAT, ...TOKENIZER, "--train", "all"]).stdout;
  const statusWith = (...flags) => runCli(["audit", "-", ...TOKENIZER, ...flags], { input }).status;
  expect([statusWith(), statusWith("--ignore", "prompt-trained")]).toEqual([1, 0]);
});

test("show tokenizes conversations, picks rows, and is plain when piped", () => {
  const { stdout } = runCli(["show", "-", ...TOKENIZER, "--rows", "1"], { input: [{ broken: 1 }, HELLO] });
  expect(stdout).toMatch(/━━ row 1 .*⟦Hello«<\|im_end\|>»⟧/s);
  expect(stdout).not.toContain("\x1b");
});

test("render reads variables as JSON where they are", () => {
  const cwd = folderWith({ "t.jinja": "{{ messages[0].content }} {{ a is false }} {{ b }}" });
  expect(
    runCli(["render", "-", "--template", "t.jinja", "--as-is", "--var", "a=false", "--var", "b=<s>"], {
      cwd,
      input: [{ messages: [{ content: "Hi" }] }],
    }).rows,
  ).toEqual([{ row: 0, text: "Hi True <s>" }]);
});

test("convert keeps exact numbers, merges turns, and takes a format of one's own", () => {
  const cwd = folderWith({
    "faq.mjs":
      "export default [{ name: 'faq', columns: ['q'], write: ({ messages }) => ({ q: messages[0].content }) }]",
  });
  const input = '{"messages": [{"role": "user", "content": "a"}, {"role": "user", "content": "b"}], "n": 1.0}';
  expect(runCli(["convert", "-", "--to", "faq", "--formats", "faq.mjs", "--merge-turns"], { cwd, input }).stdout).toBe(
    '{"q":"a\\n\\nb","n":1.0}\n',
  );
});

test("template prints what was found", () => {
  expect(runCli(["template", ...TOKENIZER]).stdout).toMatch(/^stop tokens +"<\|im_end\|>"/);
});

test("encode counts offsets in code points, and decode reverses it", () => {
  const { rows } = runCli(["encode", "-", ...GPT2, "--offsets"], { input: [{ text: "😀 a" }] });
  expect(rows[0].offset_mapping.at(-1)).toEqual([1, 3]);
  expect(runCli(["decode", "-", ...GPT2], { input: rows }).rows).toEqual([{ row: 0, text: "😀 a" }]);
});

test("qa features writes floats, show marks the span, and qa score scores", () => {
  const gold = [{ id: "q", question: "who", context: "ann met bob", answers: [{ text: "bob", answer_start: 8 }] }];
  const cwd = folderWith({
    "bert/vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nwho\nann\nmet\nbob",
    "gold.jsonl": gold,
    "answers.json": '{"q": "Bob"}',
  });
  const { stdout } = runCli(
    ["qa", "features", "gold.jsonl", "--tokenizer", "bert", "--reader", "intensive", "--mode", "train", "--no-pad"],
    { cwd },
  );
  expect(stdout).toContain('"start_positions":5,"end_positions":5,"is_impossibles":0.0');
  expect(runCli(["show", "-", "--tokenizer", "bert"], { cwd, input: stdout }).stdout).toContain("⟦·bob⟧");
  expect(
    runCli(["qa", "score", "gold.jsonl", "--predictions", "answers.json", "--json"], { cwd }).rows[0],
  ).toMatchObject({ exact: 100, total: 1 });
});

describe("regex", () => {
  test("synth asks until it is told to stop, and follows the answers", () => {
    const { stdout, stderr } = runCli(
      ["regex", "synth", "--match", "12", "--match", "345", "--interactive", "--top", "1"],
      { input: "n\n\n" },
    );
    const [, asked] = /Should "(.*?)" match/.exec(stderr);
    expect(new RegExp(`^(?:${stdout.trim().split("  ")[1]})$`).test(asked)).toBe(false);
  });

  test("check exits 1 and names the text", () => {
    expect(runCli(["regex", "check", "a+", "--same-as", "a*"])).toMatchObject({
      status: 1,
      stdout: 'different: only the second matches ""\n',
    });
  });

  test("dataset and examples write rows", () => {
    expect(runCli(["regex", "dataset", "-n", "3"]).rows.map(Object.keys)).toEqual(Array(3).fill(["context", "target"]));
    expect(runCli(["regex", "examples", "ab", "-n", "1"]).rows).toEqual([{ text: "ab", label: "+" }]);
  });
});
