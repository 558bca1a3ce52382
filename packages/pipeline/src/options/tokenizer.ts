// The options that choose a tokenizer and set up its special tokens.
import { isRecord } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { SWITCH, TEXT, TEXTS, textOr } from "./kinds.js";
import { type Given, headed, optional, required } from "./option.js";

const HEADING = "Tokenizer";

export const TOKENIZER_SOURCE_OPTIONS = headed(HEADING, {
  tokenizer: required(
    textOr<URL | Tokenizer>(
      (value) => value instanceof URL || (isRecord(value) && typeof value.encode === "function"),
      "a model's name on the hub, a folder or a tokenizer.json",
    ),
    "a hub name, a folder, or a tokenizer.json, GGUF, .model or .tiktoken file",
    { path: "read", mayBeName: true, placeholder: "name" },
  ),
  revision: optional(TEXT, "the hub model's branch, tag or commit", { otherwise: "main", placeholder: "name" }),
  splitPattern: optional(TEXT, "how to split words, for a tiktoken file that is not OpenAI's", {
    placeholder: "regex",
  }),
});

/** What changes a tokenizer once it is loaded. */
export const TOKEN_OPTIONS = headed(HEADING, {
  eosToken: optional(TEXT, "the token to use as EOS"),
  bosToken: optional(TEXT, "the token to use as BOS"),
  unkToken: optional(TEXT, "the token to use as UNK"),
  padToken: optional(TEXT, "the token to use as PAD"),
  addToken: optional(TEXTS, "a special token to add to the vocabulary"),
  initTokenizer: optional(SWITCH, "give the model the special tokens that it lacks, even if the vocabulary grows"),
});

export const TOKENIZER_OPTIONS = headed(HEADING, {
  ...TOKENIZER_SOURCE_OPTIONS,
  ...TOKEN_OPTIONS,
  followConfig: optional(SWITCH, "let add_bos_token, legacy and other settings in the config overrule tokenizer.json"),
  saveTokenizer: optional(TEXT, "also save the tokenizer, as these options leave it", {
    path: "written",
    placeholder: "folder",
  }),
});

/** A worker has no `tokenizer`, since the main thread hands it the loaded one. */
export type TokenizerOptions = Partial<Given<typeof TOKENIZER_OPTIONS>>;
