// The models and the texts on which encoding is timed.
import { realTokenizerFolder } from "@x/testing";
import { contexts, sourceCode } from "./data.js";
import type { EncodeJob } from "./encode-once.js";
import { readFlags } from "./harness.js";

const { dataFile } = readFlags();

export interface Model extends Pick<EncodeJob, "folder" | "vocabulary"> {
  readonly isBpe: boolean;
}

export const MODELS: Record<string, Model> = {
  "GPT-2": { folder: realTokenizerFolder("gpt2"), isBpe: true, vocabulary: "gpt2" },
  "Llama 3.1": { folder: realTokenizerFolder("llama3_1"), isBpe: true, vocabulary: "llama3" },
  Qwen3: { folder: realTokenizerFolder("qwen3"), isBpe: true },
  "SentencePiece BPE": { folder: realTokenizerFolder("llama2"), isBpe: true },
  BERT: { folder: dataFile("tokenizers/bert-base-uncased"), isBpe: false },
  T5: { folder: dataFile("tokenizers/t5"), isBpe: false },
};
export const CORPORA: Record<string, string[]> = {
  English: contexts("squad2-dev-no-offsets", "covid-qa"),
  code: sourceCode(),
  multilingual: contexts(...["ar", "de", "th", "vi", "zh"].map((language) => `xquad/xquad.${language}`)),
};
