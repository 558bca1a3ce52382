import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { contexts, sourceCode, splitUnseen } from "./data.js";
import {
  askPython,
  cpuSeconds,
  eachRun,
  geometricMean,
  median,
  medianOf,
  printTable,
  readFlags,
  times,
} from "./harness.js";

const { dataFile, full, peers } = readFlags();
const FOLDERS: Record<string, string> = {
  "GPT-2": realTokenizerFolder("gpt2"),
  BERT: dataFile("tokenizers/bert-base-uncased"),
  T5: dataFile("tokenizers/t5"),
  "SentencePiece BPE": realTokenizerFolder("llama2"),
  Qwen3: realTokenizerFolder("qwen3"),
};
const CORPORA: Record<string, string[]> = {
  English: contexts("squad2-dev-no-offsets", "covid-qa"),
  code: sourceCode(),
  multilingual: contexts(...["ar", "de", "th", "vi", "zh"].map((language) => `xquad/xquad.${language}`)),
};
const corpora: string[][][] = Object.values(CORPORA).map(splitUnseen);

function runNode(library: string, folder: string): { load: number; seconds: number[] } {
  const args = [...process.execArgv, join(import.meta.dirname, "encode-once.ts")];
  const input = JSON.stringify({ library, folder, corpora });
  const results: ReturnType<typeof runNode>[] = eachRun(() =>
    JSON.parse(execFileSync(process.execPath, args, { input, encoding: "utf8" })),
  );
  return {
    load: median(results.map(({ load }) => load)),
    seconds: corpora.map((_, at) => median(results.map(({ seconds }) => seconds[at]))),
  };
}

function runPython(library: string, folder: string, python?: string): number[] {
  const job = { file: join(folder, "tokenizer.json"), corpora, library };
  const results = eachRun(() => askPython<number[]>("encode", job, python));
  return corpora.map((_, at) => median(results.map((seconds) => seconds[at])));
}

const ratios: Record<string, string | number>[] = [];
for (const [name, folder] of Object.entries(FOLDERS)) {
  const ours = runNode("ours", folder);
  const transformers = runNode("transformers", folder);
  const isBpe = name !== "BERT" && name !== "T5";
  const others = {
    "`tokenizers` 0.22": runPython("offsets", folder),
    "transformers.js": transformers.seconds,
    "`tokenizers` 1": peers && runPython("compiled", folder, peers),
    Gigatoken: peers && isBpe && runPython("gigatoken", folder, peers),
  };
  for (const [at, text] of Object.keys(CORPORA).entries()) {
    const rate = (Buffer.byteLength(corpora[at][1].join("")) / 1e6 / ours.seconds[at]).toFixed(1);
    const row = Object.entries(others).map(([peer, seconds]) => [peer, seconds ? seconds[at] / ours.seconds[at] : ""]);
    ratios.push({ Tokenizer: name, Text: text, "MB/s": rate, ...Object.fromEntries(row) });
  }
  if (name === "Qwen3")
    console.log(`Qwen3 loads in ${ours.load.toFixed(2)} s; in transformers.js, ${transformers.load.toFixed(2)} s\n`);
}
const means = Object.keys(ratios[0]).map((key) => {
  const values = ratios.map((row) => row[key]).filter((value) => typeof value === "number");
  return [key, values.length > 0 ? geometricMean(values) : key === "Tokenizer" ? "Geometric mean" : ""];
});
const spell = (row: object): Record<string, string> =>
  Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key, typeof value === "number" ? times(value) : value]),
  );
printTable([...ratios, Object.fromEntries(means)].map(spell));

const [idsOnly, gptTokenizer] = ["oursIdsOnly", "gptTokenizer"].map(
  (library) => runNode(library, FOLDERS["GPT-2"]).seconds,
);
console.log(
  `Ids only, against gpt-tokenizer: ${gptTokenizer.map((seconds, at) => times(seconds / idsOnly[at])).join(", ")}\n`,
);

const prose: string = CORPORA.English.join(" ");
for (const [name, folder] of Object.entries(FOLDERS)) {
  const tokenizer = await loadTokenizer(folder);
  const growth = [prose.replace(/[^a-z]/g, ""), " ".repeat(1e6), prose].map((text) => {
    // The same text whole and in tenths, so that both find the caches equally warm.
    const tenths = Array.from({ length: 10 }, (_, at) => text.slice(at * 1e5, (at + 1) * 1e5).toWellFormed());
    const whole = tenths.join("");
    const seconds = (inputs: string[]): number => cpuSeconds(() => inputs.map((one) => tokenizer.encode(one).ids));
    seconds([whole, ...tenths]);
    return times(medianOf(() => (10 * seconds([whole])) / seconds(tenths)));
  });
  console.log(`${name}: ten times a word, spaces and prose cost ${growth.join(", ")}`);
}

if (full) {
  const qwen3 = await loadTokenizer(FOLDERS.Qwen3);
  const texts = Object.values(CORPORA).flat();
  const sizes: number[] = [];
  for (let bytes = 0, round = 0; bytes < 1e9; round++) {
    // A suffix makes many words new in each round, so the cache keeps filling up.
    const vary = (text: string): string => text.replace(/e\b/g, `e${round.toString(26)}`);
    for (const text of texts.map(vary)) {
      qwen3.encode(text, { offsets: true });
      bytes += Buffer.byteLength(text);
    }
    sizes[Math.floor(bytes / 1e8)] = process.memoryUsage.rss();
  }
  console.log(`Memory in MB after each 100 MB of text: ${sizes.map((size) => Math.round(size / 1e6)).join(", ")}`);
}
