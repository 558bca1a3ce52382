// A GGUF header becomes the files of a model's folder: the vocabulary, the tokens that are matched whole, their roles,
// and the chat templates. `models.ts` has the stages in between.
import { phrase, quote } from "@x/contracts";
import { isAmong, ROLES } from "../../pretrained/tokenizer-classes.js";
import { invalidFile, type JsonObject, type ReadRange, type TokenizerFiles } from "../../pretrained/tokenizer-files.js";
import type { SpecialTokenRole } from "../../tokenizer.js";
import { TokenizerError, type TokenizerNotice } from "../../tokenizer-error.js";
import { addedToken, frameTexts, hasRunOfZeros, LOST_BYTES, PIECE_TYPES } from "../conversion.js";
import { Metadata } from "./metadata.js";
import { GGUF_MODELS } from "./models.js";
import { readGgufHeader } from "./read-header.js";

/** How `tokenizer.ggml.…_token_id` names each role. The misspelling is the format's. */
const ROLE_KEYS: Readonly<Record<SpecialTokenRole, string>> = {
  bos: "bos",
  eos: "eos",
  unk: "unknown",
  pad: "padding",
  sep: "seperator",
  cls: "cls",
  mask: "mask",
};

/** llama.cpp takes these for control tokens, whatever type the file gives them. */
const CONTROL_TOKENS: ReadonlySet<string> = new Set(
  [
    "<|eot_id|> <|eom_id|> <|eot|> <|im_end|> <|ifm|im_end|> <|end|> <|return|> <|call|> <|calls|> <|flush|> <turn|>",
    "<end_of_turn> <end_of_utterance> <|endoftext|> <|end_of_text|> <｜end▁of▁sentence｜> </s> <eos> <|tool_response>",
    "<EOT> _<EOT> [EOT] [EOS] [e~[ <|channel|> <|message|> <|start|> <|constrain|>",
    "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|> <|prefix|>",
    "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|> <|suffix|>",
    "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|> <|middle|>",
    "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD] <|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame> <|file_sep|>",
  ].flatMap((line) => line.split(" ")),
);

const TEMPLATE_KEY = "tokenizer.chat_template";
/** Half of the smallest block that a disk can lose. */
const LOST_SCORES = 64;

export async function convertGguf(readRange: ReadRange, notices: TokenizerNotice[]): Promise<TokenizerFiles> {
  const metadata = new Metadata((await readGgufHeader(readRange)).metadata);
  if (isPartlyZeroed(metadata))
    throw invalidFile("The file", "is damaged: a part of it is all zeros. Download it again.");
  const name = metadata.one("tokenizer.ggml.model", "string");
  const tokens = readTokens(metadata);
  const model = GGUF_MODELS.get(name);
  if (!model) {
    const message = phrase`The GGUF tokenizer ${quote(name)} is none of ${[...GGUF_MODELS.keys()].join(", ")}. Give the model's tokenizer.json.`;
    throw new TokenizerError("unsupported-tokenizer", message);
  }
  const types = readTypes(metadata, tokens);
  function idOf(key: string, usual?: number): number | undefined {
    const stated = metadata.one(`tokenizer.ggml.${key}_token_id`, "number");
    return [stated, usual].find((id) => id !== undefined && tokens[id] !== undefined);
  }
  const tokenOf = (role: SpecialTokenRole): string | undefined =>
    tokens[idOf(ROLE_KEYS[role], model.usualIds[role]) ?? -1];

  const stages = model.stages({ metadata, tokens, types, unknownId: idOf(ROLE_KEYS.unk, model.usualIds.unk), notices });
  const addsBos = name === "gemma4" || metadata.flag("tokenizer.ggml.add_bos_token", stages.addsBos ?? false);
  const addsEos = metadata.flag("tokenizer.ggml.add_eos_token", stages.addsEos ?? false);
  const [cls, sep] = [tokenOf("bos"), tokenOf("sep")].map((text) => [text, tokens.indexOf(text ?? "")]);
  const stopIds = ["eos", "eot", "eom"].flatMap((key) => idOf(key) ?? []);
  const architecture = metadata.one("general.architecture", "string");
  const contextLength = metadata.values[`${architecture}.context_length`];
  return {
    "tokenizer.json": {
      added_tokens: addedTokens(metadata, tokens, types),
      normalizer: { type: "Sequence", normalizers: stages.normalizers },
      pre_tokenizer: { type: "Sequence", pretokenizers: stages.preTokenizers },
      model: stages.model,
      post_processor:
        name === "bert"
          ? { type: "BertProcessing", cls, sep }
          : frameTexts(tokens, addsBos ? tokenOf("bos") : undefined, addsEos ? tokenOf("eos") : undefined),
      decoder: stages.decoder,
    },
    "tokenizer_config.json": {
      ...Object.fromEntries(ROLES.map((role) => [`${role}_token`, tokenOf(role)])),
      ...(name === "bert" && { cls_token: tokenOf("bos") }),
      model_max_length: typeof contextLength === "bigint" ? Number(contextLength) : contextLength,
      chat_template: chatTemplates(metadata),
    },
    "generation_config.json": { eos_token_id: [...new Set(stopIds)] },
  };
}

/** The format has no checksum, and zeros parse: as keys without a name, as empty texts, or as numbers in a list. */
function isPartlyZeroed(metadata: Metadata): boolean {
  const list = (key: string): number[] => metadata.list(`tokenizer.ggml.${key}`, "number") ?? [];
  const hasLostText = Object.entries(metadata.values).some(
    ([key, value]) => key === "" || key.includes("\0") || (typeof value === "string" && value.includes("\0\0")),
  );
  // Special tokens score zero, and they stand at either end or have a type of their own.
  const [scores, types] = [list("scores"), list("token_type")];
  const learnt = scores.filter((_, id) => (types[id] ?? PIECE_TYPES.normal) === PIECE_TYPES.normal);
  const [first, last] = [learnt.findIndex((score) => score < 0), learnt.findLastIndex((score) => score < 0)];
  return (
    hasLostText ||
    hasRunOfZeros(types, LOST_BYTES / 4) ||
    hasRunOfZeros(learnt.slice(first, last), LOST_SCORES) ||
    hasRunOfZeros(list("precompiled_charsmap"), LOST_BYTES)
  );
}

function readTokens(metadata: Metadata): string[] {
  const tokens = metadata.list("tokenizer.ggml.tokens", "string", 1);
  if (!tokens) {
    const message = "This GGUF file has no vocabulary. Give the model's own file or, if it has parts, the first.";
    throw new TokenizerError("tokenizer-not-found", message);
  }
  const seen = new Set<string>();
  return tokens.map((token, id) => {
    // llama.cpp reads a token up to its first NUL. Bytes that are no UTF-8 look alike here, and spell no text.
    const text = token.includes("\0") ? token.slice(0, token.indexOf("\0")) : token;
    if (text === "" || (text.includes("\ufffd") && seen.has(text))) return `[EMPTY_${id}]`;
    if (seen.has(text)) throw invalidFile("The file", phrase`is damaged: it has the token ${quote(text)} twice.`);
    seen.add(text);
    return text;
  });
}

function readTypes(metadata: Metadata, tokens: readonly string[]): number[] {
  const stated = metadata.list("tokenizer.ggml.token_type", "number", tokens.length);
  // Gemma 4 ends nothing with `</s>`. To it, that is HTML.
  const isText = (token: string): boolean => token === "</s>" && tokens.includes("<|tool_response>");
  return tokens.map((token, id) => {
    const type = stated?.[id] ?? PIECE_TYPES.normal;
    if (isText(token)) return PIECE_TYPES.normal;
    return CONTROL_TOKENS.has(token) && type !== PIECE_TYPES.userDefined ? PIECE_TYPES.control : type;
  });
}

/** The format has no place for a token that swallows white space, so llama.cpp knows those by their model. */
function addedTokens(metadata: Metadata, tokens: readonly string[], types: readonly number[]): JsonObject[] {
  const [name, architecture, splitter] = ["general.name", "general.architecture", "tokenizer.ggml.pre"].map(
    (key) => metadata.one(key, "string")?.toLowerCase() ?? "",
  );
  const hasWordMask =
    /jina-v2-(?:de|es|code)|mmbert/.test(splitter) || /nomic-bert-moe|jina-bert-v3/.test(architecture);
  const mask = hasWordMask ? "<mask>" : name.includes("modern-bert") && "[MASK]";
  const isPhi3 = /phi-?3/.test(name);
  return tokens.flatMap((text, id) => {
    const isSpecial = types[id] === PIECE_TYPES.control || types[id] === PIECE_TYPES.unknown;
    if (!isSpecial && types[id] !== PIECE_TYPES.userDefined) return [];
    const rstrip = isPhi3 && !isAmong(text, "<unk> <s> <|endoftext|>");
    return { ...addedToken(text, isSpecial || CONTROL_TOKENS.has(text)), lstrip: text === mask, rstrip };
  });
}

/** `tokenizer.chat_template` is the default, and `tokenizer.chat_template.NAME` another. */
function chatTemplates(metadata: Metadata): JsonObject {
  const keys = Object.keys(metadata.values).filter((key) => `${key}.`.startsWith(`${TEMPLATE_KEY}.`));
  return Object.fromEntries(
    keys.map((key) => [key.slice(TEMPLATE_KEY.length + 1) || "default", metadata.one(key, "string")]),
  );
}
