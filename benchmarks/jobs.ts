// Every job, through the command and through a script, on 10 rows and on a large input. Each figure is one new process on
// one worker, with start-up, reading and writing.
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { REPOSITORY, realTokenizerFolder, scratchFolder } from "@x/testing";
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

function asCommand(each: Case): Usage {
  const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
  const flags = Object.entries(optionsOf(each)).flatMap(([name, value]) => [flagOf(name), String(value)]);
  return runCommand([...each.command.split(" "), pathOf(each.input), ...flags]);
}

function asScript(each: Case): Usage {
  const entry = pathToFileURL(resolve(REPOSITORY, "packages/pipeline/dist/index.js"));
  const options = JSON.stringify({ inputs: [pathOf(each.input)], ...optionsOf(each) });
  return runNode(["--input-type=module", "-e", `await (await import("${entry}")).${each.exported}(${options})`]);
}

interface Timing {
  readonly megabytes: number;
  readonly command: Usage;
  readonly script: Usage;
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
    return { megabytes: statSync(pathOf(input)).size / 1e6, command: asCommand(each), script: asScript(each) };
  });
}

const small: Timing[] = timeAll(10, Number.POSITIVE_INFINITY);
const large: Timing[] = timeAll(Number.POSITIVE_INFINITY, full ? 100e6 : 25e6);
printTable(
  CASES.map(({ command: name, input }, at) => {
    const { megabytes, command, script } = large[at];
    const rateOf = ({ cpuSeconds }: Usage): string => (megabytes / cpuSeconds).toPrecision(3);
    return {
      Job: `\`${name}\``,
      Input: `${input}, ${megabytes.toFixed(megabytes < 10 ? 1 : 0)} MB`,
      "10 rows, command": `${small[at].command.cpuSeconds.toFixed(2)} s`,
      "10 rows, script": `${small[at].script.cpuSeconds.toFixed(2)} s`,
      "MB a CPU second, command": rateOf(command),
      "MB a CPU second, script": rateOf(script),
      "Peak memory": `${Math.round(command.peakMegabytes)} MB`,
    };
  }),
);
scratch.remove();
