// One library on one tokenizer, in a process of its own, so that no cache or compiled code is left from another.
import { readFileSync } from "node:fs";
import { cpuSeconds } from "./harness.js";

export interface EncodeJob {
  readonly library: string;
  readonly folder: string;
  /** The name of its vocabulary among hypertok's. */
  readonly vocabulary?: string;
  readonly corpora: readonly (readonly [warmUp: readonly string[], unseen: readonly string[]])[];
}

export interface EncodeResult {
  /** Seconds by the clock, from reading the files to the first token. */
  readonly load: number;
  /** For each corpus, the CPU time of its unseen texts. */
  readonly seconds: readonly number[];
  readonly tokens: number;
  /** How much the resident memory grew, by the end. */
  readonly megabytes: number;
}

/** Imports a library, and gives what loads its tokenizer, which in turn gives what counts a text's tokens. */
type Library = (job: EncodeJob) => Promise<() => Promise<(text: string) => number>>;

function ours(offsets: boolean, webAssembly: boolean): Library {
  return async ({ folder }) => {
    const { loadTokenizer } = await import("@x/tokenizer-adapter/node");
    return async () => {
      const tokenizer = await loadTokenizer(folder, { webAssembly });
      return (text: string): number => tokenizer.encode(text, { addSpecialTokens: false, offsets }).ids.length;
    };
  };
}

const transformers: Library = async ({ folder }) => {
  const { AutoTokenizer } = await import("@huggingface/transformers");
  return async () => {
    const tokenizer = await AutoTokenizer.from_pretrained(folder);
    return (text: string): number => tokenizer.encode(text, { add_special_tokens: false }).length;
  };
};

/** Its vocabulary is a module, so to import it is to load it. */
const gptTokenizer: Library = async () => async () => {
  const { encode } = await import("gpt-tokenizer/encoding/gpt2");
  return (text: string): number => encode(text, { allowedSpecial: "all" }).length;
};

const hypertok: Library = async ({ vocabulary }) => {
  const { fromBytes } = await import("hypertok");
  const file: URL = (await import(`@hypertok/vocab-${vocabulary}`)).vocabulary;
  return async () => {
    const tokenizer = await fromBytes(readFileSync(file), { tier: "single" });
    return (text: string): number => tokenizer.encodeSync(text).length;
  };
};

const LIBRARIES: Record<string, Library> = {
  ids: ours(false, true),
  offsets: ours(true, true),
  typescript: ours(true, false),
  transformers,
  gptTokenizer,
  hypertok,
};

const job: EncodeJob = JSON.parse(readFileSync(0, "utf8"));
const loadTokenizer = await LIBRARIES[job.library](job);
const memory: number = process.memoryUsage.rss();
const started: number = performance.now();
const count: (text: string) => number = await loadTokenizer();
count("a");
const load: number = (performance.now() - started) / 1000;
let tokens = 0;
const seconds: number[] = job.corpora.map(([warmUp, unseen]) => {
  for (const text of warmUp) count(text);
  return cpuSeconds(() => {
    for (const text of unseen) tokens += count(text);
  });
});
const result: EncodeResult = { load, seconds, tokens, megabytes: (process.memoryUsage.rss() - memory) / 1e6 };
console.log(JSON.stringify(result));
