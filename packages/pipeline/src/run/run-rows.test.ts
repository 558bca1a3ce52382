import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import * as pipeline from "../index.js";

const { prepareChat, renderChat } = pipeline;
const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const sums = (count) => Array.from({ length: count }, (_, at) => ({ instruction: `${at} + 1?`, output: `${at + 1}` }));

function scratch(rows = []) {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  const at = (name) => join(path, name);
  writeFileSync(at("in.jsonl"), rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n"));
  return at;
}

const JOBS = [...pipeline.JOBS.map((job) => [job.declaration.name, job]), ["learnExtractor", pipeline.learnExtractor]];

test.each(JOBS)("%s refuses an unknown option", async (_, job) => {
  await expect(job({ colour: true })).rejects.toMatchObject({ code: "invalid-option", option: "colour" });
});

test("a misspelt option is answered with the nearest", async () => {
  await expect(prepareChat({ inputs: [], tokenizer, max_length: 5 })).rejects.toThrow("Did you mean maxLength?");
});

test("files, iterables and any number of threads give the same bytes", { timeout: 60_000 }, async () => {
  const rows = sums(2000);
  const at = scratch(rows);
  async function* arriving() {
    yield* rows;
  }
  await prepareChat({ inputs: [at("in.jsonl")], tokenizer, output: at("1.parquet"), workers: 1 });
  await prepareChat({ inputs: [at("in.jsonl")], tokenizer, output: at("2.parquet"), workers: 2 });
  await prepareChat({ inputs: arriving(), tokenizer, output: at("3.parquet") });
  const [first, ...others] = [1, 2, 3].map((name) => readFileSync(at(`${name}.parquet`), "base64"));
  expect(others).toEqual([first, first]);
});

test("a whole float in a tool call keeps its point", async () => {
  const call = '{"role": "assistant", "tool_calls": [{"name": "pay", "arguments": {"amount": 100.0}}]}';
  const at = scratch([`{"messages": [{"role": "user", "content": "Pay."}, ${call}]}`]);
  const texts = [];
  await renderChat({ inputs: [at("in.jsonl")], tokenizer, output: ({ text }) => texts.push(text) });
  expect(texts[0]).toContain('"amount": 100.0');
});

test("a bad row stops the job with its place, or is skipped and kept", async () => {
  const at = scratch([...sums(1), "", "{oops", ...sums(1)]);
  const options = { inputs: [at("in.jsonl")], tokenizer, output: at("out.jsonl"), rejects: at("rejects.jsonl") };
  await expect(prepareChat(options)).rejects.toMatchObject({ place: { file: at("in.jsonl"), line: 3, row: 1 } });
  expect(readdirSync(at("."))).toEqual(["in.jsonl"]);

  const { rows } = await prepareChat({ ...options, onError: "skip" });
  expect(rows).toEqual({ read: 3, written: 2, rejected: 1, dropped: 0 });
  expect(JSON.parse(readFileSync(at("rejects.jsonl"), "utf8"))).toMatchObject({ line: 3, text: "{oops" });
});

test("progress is told before the output appears, and a signal then leaves no file", async () => {
  const at = scratch(sums(3));
  const stop = new AbortController();
  function onProgress() {
    stop.abort(new Error(existsSync(at("out.arrow")) ? "too late" : "in time"));
  }
  const options = { inputs: [at("in.jsonl")], tokenizer, output: at("out.arrow"), signal: stop.signal, onProgress };
  await expect(prepareChat(options)).rejects.toThrow("in time");
  expect(readdirSync(at("."))).toEqual(["in.jsonl"]);
});

test("an output never replaces an input", async () => {
  const at = scratch(sums(1));
  const options = { inputs: [at("in.jsonl")], tokenizer, output: at("in.jsonl") };
  await expect(prepareChat(options)).rejects.toThrow("is the same file as the input");
});

test("the tokenizer is saved only by a run that succeeds", async () => {
  const at = scratch([...sums(1), "{"]);
  const options = { inputs: at("in.jsonl"), tokenizer, saveTokenizer: at("saved"), output: at("out.jsonl") };
  await expect(prepareChat(options)).rejects.toMatchObject({ place: { line: 2 } });
  expect(readdirSync(at("."))).toEqual(["in.jsonl"]);
  await prepareChat({ ...options, onError: "skip" });
  expect(readdirSync(at("saved"))).toContain("tokenizer.json");
});

test("a saved tokenizer replaces only one that we saved and nobody has changed", async () => {
  const at = scratch(sums(1));
  const options = { inputs: at("in.jsonl"), tokenizer, saveTokenizer: at("saved"), output: at("out.jsonl") };
  await prepareChat(options);
  writeFileSync(at("saved/model.safetensors"), "weights");
  await prepareChat({ ...options, addToken: ["<new>"] });
  expect((await loadTokenizer(at("saved"))).tokenToId("<new>")).toBe(tokenizer.vocabSize);
  writeFileSync(at("saved/tokenizer.json"), "mine");
  await expect(prepareChat(options)).rejects.toThrow("tokenizer.json, which has been changed");
  const texts = ["tokenizer.json", "model.safetensors"].map((name) => readFileSync(at(`saved/${name}`), "utf8"));
  expect(texts).toEqual(["mine", "weights"]);
});

test("Megatron's files from encode leave the test split out, since they cannot mark it", async () => {
  const at = scratch([{ text: "Learn" }]);
  writeFileSync(at("test.jsonl"), '{"text":"Secret"}');
  const encode = async (name) =>
    (await pipeline.encodeTexts({ inputs: at("."), tokenizer, output: scratch()(name) })).rows.read;
  expect([await encode("ids.bin"), await encode("ids.jsonl")]).toEqual([1, 2]);
});
