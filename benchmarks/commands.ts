// Whole commands, with start-up, reading and writing.
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { conversations, questions } from "./data.js";
import { askPython, medianOf, printTable, readFlags, runCommand, times, type Usage } from "./harness.js";

const { dataFile, full } = readFlags();
const scratch = scratchFolder();

function run(args: readonly string[], workers = 1, format = "arrow"): Usage {
  return runCommand([...args, "--workers", String(workers), "-o", join(scratch.path, `out.${format}`)]);
}

const folder: string = realTokenizerFolder("qwen3");
const rows: object[] = conversations();
const lines: Buffer = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));

function chatOver(copies: number): string[] {
  const path = join(scratch.path, "chat.jsonl");
  rmSync(path, { force: true });
  for (let copy = 0; copy < copies; copy++) appendFileSync(path, lines);
  return ["chat", path, "--tokenizer", folder];
}

const chatArgs: string[] = chatOver(20);
const pythonChat: number = medianOf(() => askPython("chat", { folder, rows: Array(20).fill(rows).flat() }));
for (const format of ["arrow", "parquet"]) {
  const ratio = pythonChat / medianOf(() => run(chatArgs, 1, format).cpuSeconds);
  console.log(`chat to ${format}: ${times(ratio)} apply_chat_template`);
}

const bert: string = dataFile("tokenizers/bert-base-uncased");
const qaArgs: string[] = [
  "qa",
  "features",
  ...Array(3).fill(dataFile("qa/squad2-dev-half.json")),
  "--tokenizer",
  bert,
  "--reader",
  "intensive",
  "--mode",
  "train",
];
const qaRows: object[] = Array(3).fill(questions("squad2-dev-half")).flat();
const pythonQa: number = medianOf(() => askPython("qa", { folder: bert, rows: qaRows }));
console.log(`qa features: ${times(pythonQa / medianOf(() => run(qaArgs).cpuSeconds))} Python's tokenizer call\n`);

printTable(
  (full ? [100, 1000] : [100]).flatMap((megabytes) => {
    const args = chatOver(Math.round((megabytes * 1e6) / lines.length));
    return ["arrow", "parquet"].map((format) => {
      const [one, two] = [1, 2].map((workers) => run(args, workers, format));
      return {
        Input: `${megabytes} MB`,
        Output: format,
        "One worker": `${one.seconds.toFixed(1)} s`,
        "Two workers": `${two.seconds.toFixed(1)} s`,
        Gain: times(one.seconds / two.seconds),
        "Peak memory": `${Math.round(one.peakMegabytes)} and ${Math.round(two.peakMegabytes)} MB`,
      };
    });
  }),
);
scratch.remove();
