// Encoding beside other tokenizers: speed, load time, memory and bundle size.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { restoreTokenizer } from "@x/tokenizer-adapter";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { build } from "esbuild";
import { splitUnseen } from "./data.js";
import type { EncodeJob, EncodeResult } from "./encode-once.js";
import { askPython, geometricMean, median, medianOf, printTable, readFlags, times } from "./harness.js";
import { CORPORA, MODELS, type Model } from "./tokenizer-cases.js";

const { peers } = readFlags();
/** The libraries take turns, so that a slow minute of the machine does not fall on one of them. */
const ROUNDS = 3;
/** These take seconds for a round, so one is enough. */
const SLOW: readonly string[] = [
  "Ours in TypeScript, with offsets",
  "`tokenizers` 0.22, with offsets",
  "transformers.js",
];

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
  const rounds = Array.from({ length: ROUNDS }, (_, round) =>
    Object.entries(LIBRARIES).map(([library, run]) => (round > 0 && SLOW.includes(library) ? undefined : run(model))),
  );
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
