// Mistral's `tekken.json`, as `mistral-common` reads it: the special tokens come first, and tiktoken's ranks follow
// them, up to the size that the model has. The file lists more ranks than that.
import { isRecord, phrase, quote } from "@x/contracts";
import { readSettings } from "../pretrained/read-settings.js";
import { invalidFile, type JsonObject, readJson, type TokenizerFiles } from "../pretrained/tokenizer-files.js";
import { addedToken, frameTexts } from "./conversion.js";
import { HIGHEST_RANK, rankedStages, readRankedTokens, tiktokenSplit } from "./ranked-tokens.js";

const FILE = "tekken.json";

/** Up to version 7, a file may leave its special tokens unnamed. */
const LAST_UNNAMED_VERSION = 7;
const USUAL_SPECIALS: readonly string[] = [
  "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS]",
  "[IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]",
].flatMap((line) => line.split(" "));
const ROLE_TOKENS = { bos_token: "<s>", eos_token: "</s>", unk_token: "<unk>", pad_token: "<pad>" };

const damaged = (reason: string): Error => invalidFile(FILE, `is damaged: ${reason}. Download it again.`);

/** `files` are those beside it in a model's folder, if any. */
export function convertTekken(content: Uint8Array, files: TokenizerFiles): TokenizerFiles {
  const { config, vocab, special_tokens: named } = readJson({ [FILE]: content }, FILE) as JsonObject;
  if (!isRecord(config) || !Array.isArray(vocab) || typeof config.pattern !== "string" || config.pattern === "") {
    throw damaged("it needs a vocab, and a config with a pattern");
  }
  const [specialCount, size] = [config.default_num_special_tokens, config.default_vocab_size].map((count) => {
    if (typeof count === "number" && Number.isInteger(count) && count >= 0 && count <= HIGHEST_RANK) return count;
    throw damaged("its config lacks the numbers of its tokens");
  });
  if (size < specialCount || size - specialCount > vocab.length) throw damaged("it has fewer tokens than it states");

  const lines = vocab.slice(0, size - specialCount).map((token, rank) => {
    if (token?.rank !== rank || typeof token.token_bytes !== "string") throw damaged(`it lacks the rank ${rank}`);
    return `${token.token_bytes} ${specialCount + rank}`;
  });
  const ranked = readRankedTokens(new TextEncoder().encode(lines.join("\n")));
  const specials = readSpecials(named, specialCount, config.version);
  const json = {
    added_tokens: specials.map((text, id) => ({ id, ...addedToken(text, true) })),
    ...rankedStages(ranked, new Map(specials.entries()), tiktokenSplit(config.pattern)),
    post_processor: frameTexts(specials, ROLE_TOKENS.bos_token, undefined),
  };
  const roles = Object.entries(ROLE_TOKENS).filter(([, text]) => specials.includes(text));
  const { values } = readSettings(files, undefined, []);
  const settings = { ...Object.fromEntries(roles), prompt_code: "mistral-common", ...values };
  return { ...files, "tokenizer.json": json, "tokenizer_config.json": settings };
}

function readSpecials(named: unknown, count: number, version: unknown): string[] {
  const mayBeUnnamed = Number(String(version).slice(1)) <= LAST_UNNAMED_VERSION;
  if (!Array.isArray(named) && !mayBeUnnamed) {
    throw invalidFile(FILE, phrase`has the version ${quote(version)}, and does not name its special tokens.`);
  }
  const texts: readonly string[] = Array.isArray(named)
    ? named.map((token, rank) => {
        if (token?.rank === rank && typeof token.token_str === "string" && token.token_str !== "")
          return token.token_str;
        throw damaged(`it lacks the special token ${rank}`);
      })
    : USUAL_SPECIALS;
  if (texts.length > count) throw damaged("it has more special tokens than it states");
  return Array.from({ length: count }, (_, id) => texts[id] ?? `<SPECIAL_${id}>`);
}
