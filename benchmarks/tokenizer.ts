// Encoding beside other tokenizers: speed, load time, memory and bundle size. Then how time grows with a text's length.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { realTokenizerFolder } from "@x/testing";
import { restoreTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { build } from "esbuild";
import { contexts, sourceCode, splitUnseen } from "./data.js";
import type { EncodeJob, EncodeResult } from "./encode-once.js";
import { askPython, cpuSeconds, geometricMean, median, medianOf, printTable, readFlags, times } from "./harness.js";

const { dataFile, full, peers } = readFlags();
/** The libraries take turns, so that a slow minute of the machine does not fall on one of them. */
const ROUNDS = 3;

interface Model extends Pick<EncodeJob, "folder" | "vocabulary"> {
  readonly isBpe: boolean;
}

const MODELS: Record<string, Model> = {
  "GPT-2": { folder: realTokenizerFolder("gpt2"), isBpe: true, vocabulary: "gpt2" },
  "Llama 3.1": { folder: realTokenizerFolder("llama3_1"), isBpe: true, vocabulary: "llama3" },
  Qwen3: { folder: realTokenizerFolder("qwen3"), isBpe: true },
  "SentencePiece BPE": { folder: realTokenizerFolder("llama2"), isBpe: true },
  BERT: { folder: dataFile("tokenizers/bert-base-uncased"), isBpe: false },
  T5: { folder: dataFile("tokenizers/t5"), isBpe: false },
};
const CORPORA: Record<string, string[]> = {
  English: contexts("squad2-dev-no-offsets", "covid-qa"),
  code: sourceCode(),
  multilingual: contexts(...["ar", "de", "th", "vi", "zh"].map((language) => `xquad/xquad.${language}`)),
};
const corpora: EncodeJob["corpora"] = Object.values(CORPORA).map(splitUnseen);

function inNode(library: string, model: Model): EncodeResult {
  const args = [...process.execArgv, join(import.meta.dirname, "encode-once.ts")];
  const input = JSON.stringify({ ...model, library, corpora } satisfies EncodeJob);
  return JSON.parse(execFileSync(process.execPath, args, { input, encoding: "utf8" }));
}

function inPython(library: string, { folder }: Model, python?: string): EncodeResult {
  return askPython<EncodeResult>("encode", { folder, corpora, library }, python);
}

const [OURS, WITH_OFFSETS] = ["Ours", "Ours, with offsets"];

/** Each gives nothing for a model that it does not have. */
const LIBRARIES: Record<string, (model: Model) => EncodeResult | undefined> = {
  [OURS]: (model) => inNode("ids", model),
  [WITH_OFFSETS]: (model) => inNode("offsets", model),
  "Ours in TypeScript, with offsets": (model) => inNode("typescript", model),
  "`tokenizers` 0.22, with offsets": (model) => inPython("offsets", model),
  "`tokenizers` 1": (model) => (peers ? inPython("compiled", model, peers) : undefined),
  Gigatoken: (model) => (peers && model.isBpe ? inPython("gigatoken", model, peers) : undefined),
  hypertok: (model) => (model.vocabulary ? inNode("hypertok", model) : undefined),
  "`gpt-tokenizer`": (model) => (model.vocabulary === "gpt2" ? inNode("gptTokenizer", model) : undefined),
  "transformers.js": (model) => inNode("transformers", model),
};

/** The medians of each library that has the model. */
function measure(model: Model): Map<string, EncodeResult> {
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(LIBRARIES).map((run) => run(model)));
  const results = new Map<string, EncodeResult>();
  for (const [index, library] of Object.keys(LIBRARIES).entries()) {
    const runs = rounds.flatMap((round) => round[index] ?? []);
    if (runs.length === 0) continue;
    results.set(library, {
      load: median(runs.map(({ load }) => load)),
      seconds: corpora.map((_, at) => median(runs.map(({ seconds }) => seconds[at]))),
      tokens: runs[0].tokens,
      megabytes: median(runs.map(({ megabytes }) => megabytes)),
    });
  }
  return results;
}

const measured = Object.entries(MODELS).map(([name, model]) => ({ name, results: measure(model) }));

/** A row for each library, and a column for each model. */
function printByLibrary(
  title: string,
  spell: (result: EncodeResult) => string,
  last?: (library: string) => object,
): void {
  const rows = Object.keys(LIBRARIES).map((library) => {
    const cells = measured.map(({ name, results }) => {
      const result = results.get(library);
      return [name, result ? spell(result) : ""];
    });
    return { [title]: library, ...Object.fromEntries(cells), ...last?.(library) };
  });
  printTable(rows);
}

/** How many times as fast ours is, with offsets where the library gives them, over all the cases that both have. */
function ourLead(library: string): object {
  const ratios = measured.flatMap(({ results }) => {
    const ours = results.get(library.endsWith("offsets") ? WITH_OFFSETS : OURS) as EncodeResult;
    return results.get(library)?.seconds.map((seconds, at) => seconds / ours.seconds[at]) ?? [];
  });
  const isOurs = library === OURS || library === WITH_OFFSETS;
  return { "Ours is": isOurs || ratios.length === 0 ? "" : times(geometricMean(ratios)) };
}

const megabytes: number[] = corpora.map(([, unseen]) => Buffer.byteLength(unseen.join("")) / 1e6);
const spellRate = (rate: number): string => rate.toFixed(rate < 10 ? 1 : 0);
const spellRates = ({ seconds }: EncodeResult): string =>
  seconds.map((time, at) => spellRate(megabytes[at] / time)).join(" / ");
printByLibrary(`MB/s: ${Object.keys(CORPORA).join(" / ")}`, spellRates, ourLead);
printByLibrary(
  "Load in ms / memory in MB",
  (result) => `${Math.round(1000 * result.load)} / ${Math.round(result.megabytes)}`,
);
for (const { name, results } of measured) {
  const expected = results.get(OURS)?.tokens;
  for (const [library, { tokens }] of results) {
    if (tokens !== expected) console.log(`On ${name}, ${library} gives ${tokens} tokens, and ours ${expected}.`);
  }
}

const qwen3 = await loadTokenizer(MODELS.Qwen3.folder);
const restoring: number = medianOf(() => {
  const started = performance.now();
  restoreTokenizer(structuredClone(qwen3.toSnapshot())).encode("a");
  return performance.now() - started;
});
console.log(`\nQwen3 from a snapshot, to its first token: ${Math.round(restoring)} ms\n`);

/** What a page must download to encode with GPT-2: the minified code, and the files beside it. */
async function printBundleSizes(): Promise<void> {
  const fileOf = (path: string): Buffer => readFileSync(join(import.meta.dirname, "node_modules", path));
  const json = readFileSync(join(MODELS["GPT-2"].folder, "tokenizer.json"));
  const kilobytes = (...files: Uint8Array[]): number =>
    Math.round(files.reduce((sum, file) => sum + gzipSync(file).length, 0) / 1000);
  const bundles: [library: string, source: string, binaries: Buffer[], vocabulary: Buffer[]][] = [
    [OURS, 'export { createTokenizer } from "@x/tokenizer-adapter"', [], [json]],
    [
      "hypertok",
      'export { fromBytes } from "hypertok"',
      [fileOf("hypertok/wasm/single/hypertok_wasm_core_bg.wasm")],
      [fileOf("@hypertok/vocab-gpt2/vocab.htk")],
    ],
    ["`gpt-tokenizer`, with its vocabulary", 'export { encode } from "gpt-tokenizer/encoding/gpt2"', [], []],
    ["transformers.js", 'export { AutoTokenizer } from "@huggingface/transformers"', [], [json]],
  ];
  const rows = [];
  for (const [library, contents, binaries, vocabulary] of bundles) {
    const stdin = { contents, resolveDir: import.meta.dirname };
    const { outputFiles } = await build({
      stdin,
      external: ["node:*"],
      format: "esm",
      bundle: true,
      minify: true,
      write: false,
      logLevel: "error",
    });
    rows.push({
      "Gzipped kB": library,
      Code: kilobytes(outputFiles[0].contents, ...binaries),
      "GPT-2's vocabulary": kilobytes(...vocabulary) || "",
    });
  }
  printTable(rows);
}
await printBundleSizes();

const prose: string = CORPORA.English.join(" ");
const LONG_TEXTS: Record<string, string> = {
  "one word": prose.replace(/[^a-z]/g, ""),
  spaces: " ".repeat(1e6),
  marks: "\u0301\u0323".repeat(5e5),
  prose,
};
const growth: Record<string, string>[] = [];
for (const [name, { folder }] of Object.entries(MODELS)) {
  const tokenizer = await loadTokenizer(folder);
  const cells = Object.entries(LONG_TEXTS).map(([kind, text]) => {
    // The same text whole and in tenths, so that both find the caches equally warm.
    const tenths = Array.from({ length: 10 }, (_, at) => text.slice(at * 1e5, (at + 1) * 1e5).toWellFormed());
    const whole = tenths.join("");
    const seconds = (inputs: string[]): number => cpuSeconds(() => inputs.map((one) => tokenizer.encode(one).ids));
    seconds([whole, ...tenths]);
    return [kind, times(median(Array.from({ length: ROUNDS }, () => (10 * seconds([whole])) / seconds(tenths))))];
  });
  growth.push({ "The cost of ten times the text": name, ...Object.fromEntries(cells) });
}
printTable(growth);

if (full) {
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
