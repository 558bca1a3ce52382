// The formats other than `tokenizer.json`: load time and speed. `--file` adds one, such as a `tekken.json`.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { contexts, sourceCode, splitUnseen } from "./data.js";
import type { EncodeJob, EncodeResult } from "./encode-once.js";
import { eachRun, median, printTable, readFlags } from "./harness.js";

const { dataFile, files: given } = readFlags();
const files: string[] = [
  ...readdirSync(dataFile("gguf"))
    .filter((name) => name.endsWith(".gguf"))
    .map((name) => dataFile(`gguf/${name}`)),
  join(import.meta.dirname, "node_modules/gpt-tokenizer/data/o200k_base.tiktoken"),
  ...given,
];
const corpora: EncodeJob["corpora"] = [contexts("squad2-dev-no-offsets", "covid-qa"), sourceCode()].map(splitUnseen);

function measure(file: string): Record<string, string | number> {
  const args = [...process.execArgv, join(import.meta.dirname, "encode-once.ts")];
  const input = JSON.stringify({ library: "ids", folder: file, corpora } satisfies EncodeJob);
  const runs = eachRun<EncodeResult>(() =>
    JSON.parse(execFileSync(process.execPath, args, { input, encoding: "utf8" })),
  );
  const [english, code] = corpora.map(([, unseen], at) =>
    Math.round(Buffer.byteLength(unseen.join("")) / 1e6 / median(runs.map(({ seconds }) => seconds[at]))),
  );
  const load = Math.round(1000 * median(runs.map((run) => run.load)));
  return { File: basename(file), "Load in ms": load, "English, MB/s": english, "Code, MB/s": code };
}

printTable(files.map(measure));
