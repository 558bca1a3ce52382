// One library on one tokenizer, in a process of its own, so that no cache or compiled code is left from another.
import { readFileSync } from "node:fs";
import { cpuSeconds } from "./harness.js";

interface Job {
  readonly library: keyof typeof LOADERS;
  readonly folder: string;
  readonly corpora: readonly (readonly (readonly string[])[])[];
}

type Encode = (text: string) => unknown;

async function loadOurs(folder: string, offsets: boolean): Promise<Encode> {
  const tokenizer = await (await import("@x/tokenizer-adapter/node")).loadTokenizer(folder);
  return (text) => tokenizer.encode(text, { addSpecialTokens: false, offsets });
}

const LOADERS = {
  ours: (folder: string): Promise<Encode> => loadOurs(folder, true),
  oursIdsOnly: (folder: string): Promise<Encode> => loadOurs(folder, false),
  async transformers(folder: string): Promise<Encode> {
    const tokenizer = await (await import("@huggingface/transformers")).AutoTokenizer.from_pretrained(folder);
    return (text): unknown => tokenizer.encode(text, { add_special_tokens: false });
  },
  async gptTokenizer(): Promise<Encode> {
    const { encode } = await import("gpt-tokenizer/encoding/gpt2");
    return (text): unknown => encode(text, { allowedSpecial: "all" });
  },
};

const { library, folder, corpora }: Job = JSON.parse(readFileSync(0, "utf8"));
await import(library === "transformers" ? "@huggingface/transformers" : "@x/tokenizer-adapter/node");
const started: number = performance.now();
const encode: Encode = await LOADERS[library](folder);
const load: number = (performance.now() - started) / 1000;
const seconds: number[] = corpora.map(
  (parts) => parts.map((texts) => cpuSeconds(() => texts.reduce((_, text) => encode(text), undefined as unknown)))[1],
);
console.log(JSON.stringify({ load, seconds }));
