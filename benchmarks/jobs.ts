// Every job, through the command, a script and Python, on 10 rows and on a large input. Each figure is one new process on
// one worker, with start-up, reading and writing.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { installedPythonPackage, PYTHON, REPOSITORY, realTokenizerFolder, scratchFolder } from "@x/testing";
import { printTable, readFlags, runCommand, runNode, type Usage } from "./harness.js";
import { ROW_MAKERS, writeInput, writeLogits } from "./job-inputs.js";

const { dataFile, full } = readFlags();
const scratch = scratchFolder();
const pathOf = (name: string): string => join(scratch.path, name);

interface Case {
  readonly command: string;
  readonly exported: string;
  /** A file of `ROW_MAKERS`, or the output of an earlier case. */
  readonly input: string;
  readonly output?: string;
  readonly options?: Readonly<Record<string, string | number>>;
  /** For a job whose rows are small and slow: how many of them are a large input. */
  readonly rows?: number;
}

const qwen = { tokenizer: realTokenizerFolder("qwen3") };
const bert = { tokenizer: dataFile("tokenizers/bert-base-uncased") };
const windows = { ...bert, maxLength: 384 };
const gpt2 = { tokenizer: realTokenizerFolder("gpt2") };

function job(command: string, exported: string, files: string, options?: Case["options"], rows?: number): Case {
  const [input, output] = files.split(" > ");
  return { command, exported, input, output, options, rows };
}

const CASES: readonly Case[] = [
  job("chat", "prepareChat", "chat.jsonl > chat.parquet", qwen),
  job("audit", "auditRows", "chat.parquet", qwen),
  job("show", "showRows", "chat.parquet", qwen),
  job("stats", "measureChat", "chat.jsonl", qwen),
  job("render", "renderChat", "chat.jsonl > out.jsonl", qwen),
  job("convert", "convertChat", "chat.jsonl > out.jsonl", { to: "sharegpt" }),
  job("prompts", "preparePrompts", "prompts.jsonl > out.parquet", qwen),
  job("parse", "parseReplies", "replies.jsonl > out.jsonl", qwen),
  job("pretrain", "preparePretraining", "texts.jsonl > out.parquet", { ...qwen, block: 2048 }),
  job("encode", "encodeTexts", "texts.jsonl > ids.parquet", qwen),
  job("decode", "decodeTexts", "ids.parquet > out.jsonl", qwen),
  job("code encode", "encodeCode", "code.jsonl > code.parquet", gpt2),
  job("code decode", "decodeCode", "code.parquet > out.jsonl", gpt2),
  job("code stats", "measureCode", "code.jsonl", gpt2),
  job("tags", "prepareTags", "words.jsonl > out.parquet", bert),
  job("tags", "prepareTags", "words.conll > out.parquet", bert),
  job("tags", "prepareTags", "spans.jsonl > out.parquet", { ...bert, alignment: "expand" }),
  job("qa features", "prepareQa", "questions.jsonl > out.parquet", {
    ...windows,
    reader: "intensive",
    mode: "train",
    summary: pathOf("summary.json"),
  }),
  job("qa answer", "answerQuestions", "questions.jsonl > answers.jsonl", { ...windows, logits: pathOf("logits.npy") }),
  job("qa score", "scoreAnswers", "questions.jsonl", { predictions: pathOf("answers.jsonl") }),
  job("regex extract", "extractSpans", "texts.jsonl > out.jsonl", { pattern: "[0-9]+(?:\\.[0-9]+)?%" }),
  job("regex rank", "rankRegexCandidates", "beams.jsonl > out.jsonl", {}, 2000),
];

function optionsOf({ output, options }: Case): Record<string, string | number> {
  return { ...options, workers: 1, ...(output && { output: pathOf(output) }) };
}

/** `maxLength` becomes `max-length` or `max_length`. */
function spelledOptions(each: Case, separator: "-" | "_"): [name: string, value: string | number][] {
  const spell = (name: string): string => name.replace(/[A-Z]/g, `${separator}$&`).toLowerCase();
  return Object.entries(optionsOf(each)).map(([name, value]) => [spell(name), value]);
}

function asCommand(each: Case): Usage {
  const flags = spelledOptions(each, "-").flatMap(([name, value]) => [`--${name}`, String(value)]);
  return runCommand([...each.command.split(" "), pathOf(each.input), ...flags]);
}

function asScript(each: Case): Usage {
  const entry = pathToFileURL(resolve(REPOSITORY, "packages/pipeline/dist/index.js"));
  const options = JSON.stringify({ inputs: [pathOf(each.input)], ...optionsOf(each) });
  return runNode(["--input-type=module", "-e", `await (await import("${entry}")).${each.exported}(${options})`]);
}

function asPython(each: Case): Usage {
  const script = fileURLToPath(new URL("time_job.py", import.meta.url));
  const keywords = JSON.stringify({ inputs: pathOf(each.input), ...Object.fromEntries(spelledOptions(each, "_")) });
  const env = { ...process.env, PYTHONPATH: installedPythonPackage() };
  const args = [script, each.command.replace(" ", "_"), keywords];
  return JSON.parse(execFileSync(PYTHON, args, { env, encoding: "utf8", stdio: "pipe" }));
}

const INTERFACES = { command: asCommand, script: asScript, Python: asPython };

interface Timing {
  readonly megabytes: number;
  /** One for each of `INTERFACES`. */
  readonly usages: readonly Usage[];
}

function timeAll(rows: number, bytes: number): Timing[] {
  const written = new Set<string>();
  return CASES.map((each) => {
    const { input } = each;
    if (input in ROW_MAKERS && !written.has(input)) {
      writeInput(pathOf(input), ROW_MAKERS[input], Math.min(rows, each.rows ?? rows), bytes);
      written.add(input);
    }
    if (each.command === "qa answer") {
      writeLogits(pathOf("logits.npy"), JSON.parse(readFileSync(pathOf("summary.json"), "utf8")).rows_out, 384);
    }
    const usages = Object.values(INTERFACES).map((run) => run(each));
    return { megabytes: statSync(pathOf(input)).size / 1e6, usages };
  });
}

const small: Timing[] = timeAll(10, Number.POSITIVE_INFINITY);
const large: Timing[] = timeAll(Number.POSITIVE_INFINITY, full ? 100e6 : 25e6);
const order: string = Object.keys(INTERFACES).join(" / ");
printTable(
  CASES.map(({ command, input }, at) => {
    const { megabytes, usages } = large[at];
    const seconds = small[at].usages.map(({ cpuSeconds }) => cpuSeconds.toFixed(2));
    const rates = usages.map(({ cpuSeconds }) => (megabytes / cpuSeconds).toPrecision(3));
    return {
      Job: `\`${command}\``,
      Input: `${input}, ${megabytes.toFixed(megabytes < 10 ? 1 : 0)} MB`,
      [`CPU seconds for 10 rows: ${order}`]: seconds.join(" / "),
      [`MB a CPU second: ${order}`]: rates.join(" / "),
      "Peak memory of the command": `${Math.round(usages[0].peakMegabytes)} MB`,
    };
  }),
);
scratch.remove();
