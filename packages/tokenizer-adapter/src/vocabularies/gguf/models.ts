// The stages that do what each of llama.cpp's tokenizers does. `tokenizer.ggml.model` says which one a file is for.
import { notice, phrase, quote } from "@x/contracts";
import { CHARACTER_OF_BYTE } from "../../engine/text/byte-alphabet.js";
import { BYTE_LEVEL, metaspaceStage, replaceStage, sentencePieceDecoder, splitStage } from "../../pretrained/stages.js";
import { invalidFile, type JsonObject } from "../../pretrained/tokenizer-files.js";
import type { SpecialTokenRole } from "../../tokenizer.js";
import { TokenizerError, type TokenizerNotice } from "../../tokenizer-error.js";
import { idsByToken, PIECE_TYPES, toBase64 } from "../conversion.js";
import type { Metadata } from "./metadata.js";
import { findPreTokenizer } from "./pre-tokenizers.js";

export interface GgufVocabulary {
  readonly metadata: Metadata;
  readonly tokens: readonly string[];
  readonly types: readonly number[];
  readonly unknownId: number | undefined;
  readonly notices: TokenizerNotice[];
}

interface Stages {
  readonly normalizers: readonly JsonObject[];
  readonly preTokenizers: readonly JsonObject[];
  readonly model: JsonObject;
  readonly decoder: JsonObject;
  /** What goes around a text, unless the file says otherwise. */
  readonly addsBos?: boolean;
  readonly addsEos?: boolean;
}

interface GgufModel {
  readonly stages: (vocabulary: GgufVocabulary) => Stages;
  /** The id of each role, unless the file says otherwise. */
  readonly usualIds: { readonly [Role in SpecialTokenRole]?: number };
}

export const GGUF_MODELS: ReadonlyMap<string | undefined, GgufModel> = new Map<string, GgufModel>([
  ["llama", { stages: sentencePieceBpe, usualIds: { unk: 0, bos: 1, eos: 2 } }],
  ["t5", { stages: unigram, usualIds: { pad: 0, eos: 1, unk: 2 } }],
  ["bert", { stages: wordPiece, usualIds: { pad: 0, unk: 100, bos: 101, sep: 102, mask: 103 } }],
  ["gpt2", { stages: (vocabulary) => bpe(vocabulary, preTokenizerName(vocabulary)), usualIds: {} }],
  ["gemma4", { stages: (vocabulary) => bpe(vocabulary, "gemma4"), usualIds: {} }],
  ["whitespace", { stages: spacedBpe, usualIds: {} }],
  ["rwkv", { stages: longestMatch, usualIds: {} }],
]);

const NO_LIMIT = 2 ** 31 - 1;

function preTokenizerName({ metadata, notices }: GgufVocabulary): string {
  const name = metadata.one("tokenizer.ggml.pre", "string");
  if (name) return name;
  const message =
    "The file does not say how text is split, so it is split as llama.cpp does by default, which may not be how the model was trained. Convert the model again, or give its tokenizer.json.";
  notices.push(notice("assumed-setting", message));
  return "default";
}

function bpe({ metadata, tokens, unknownId }: GgufVocabulary, name: string): Stages {
  const splitter = findPreTokenizer(name);
  if (!splitter) {
    const message = phrase`The GGUF pre-tokenizer ${quote(name)} is unknown. Give the model's tokenizer.json.`;
    throw new TokenizerError("unsupported-tokenizer", message);
  }
  const merges = metadata.list("tokenizer.ggml.merges", "string");
  if (!merges) throw invalidFile("The file", "has a BPE vocabulary without its merges.");
  const { patterns, normalizers = [], spellsCharacters = false, ignoresMerges = false, addsBos } = splitter;
  const addsPrefix = spellsCharacters && metadata.one("tokenizer.ggml.metaspace.prepend_scheme", "string") === "first";
  const splits = patterns.map((pattern) => splitStage(pattern));
  return {
    normalizers,
    preTokenizers: [
      ...(addsPrefix ? [metaspaceStage("first")] : []),
      ...splits,
      ...(spellsCharacters ? [] : [BYTE_LEVEL]),
    ],
    model: {
      type: "BPE",
      vocab: idsByToken(tokens),
      // Of two equal merges the first counts, and in `tokenizer.json` the last would.
      merges: [...new Set(merges)],
      ignore_merges: ignoresMerges,
      byte_fallback: spellsCharacters && name !== "soprano",
      unk_token: name === "soprano" && unknownId !== undefined ? tokens[unknownId] : null,
    },
    decoder: spellsCharacters ? sentencePieceDecoder(addsPrefix || name === "mmbert") : BYTE_LEVEL,
    addsBos,
  };
}

/** BPE over the words between white space, which is dropped. */
function spacedBpe(vocabulary: GgufVocabulary): Stages {
  const name = preTokenizerName(vocabulary);
  const stages = bpe(vocabulary, name);
  const lowers = vocabulary.metadata.flag("tokenizer.ggml.normalizer.lowercase", name !== "whitespace");
  return {
    ...stages,
    normalizers: [...(lowers ? [{ type: "Lowercase" }] : []), ...stages.normalizers],
    preTokenizers: [{ type: "WhitespaceSplit" }, ...stages.preTokenizers],
  };
}

function sentencePieceModel({ metadata, tokens, types, unknownId }: GgufVocabulary): JsonObject {
  const scores = metadata.list("tokenizer.ggml.scores", "number", tokens.length) ?? tokens.map(() => 0);
  // llama.cpp spells text with unused pieces too.
  const spelling: readonly number[] = [PIECE_TYPES.unused, PIECE_TYPES.userDefined];
  const plainTypes = types.map((type) => (spelling.includes(type) ? PIECE_TYPES.normal : type));
  return { type: "SentencePiece", pieces: tokens, scores, types: plainTypes, unk_id: unknownId };
}

function sentencePieceBpe(vocabulary: GgufVocabulary): Stages {
  const addsPrefix = vocabulary.metadata.flag("tokenizer.ggml.add_space_prefix", true);
  return {
    normalizers: [...(addsPrefix ? [{ type: "Prepend", prepend: "▁" }] : []), replaceStage(" ", "▁")],
    preTokenizers: [],
    model: { ...sentencePieceModel(vocabulary), algorithm: "bpe", byte_fallback: true },
    decoder: sentencePieceDecoder(addsPrefix),
    addsBos: true,
  };
}

function unigram(vocabulary: GgufVocabulary): Stages {
  const { metadata } = vocabulary;
  const tidiesSpaces = metadata.flag("tokenizer.ggml.remove_extra_whitespaces", false);
  const addsPrefix = tidiesSpaces || metadata.flag("tokenizer.ggml.add_space_prefix", false);
  const rules = Uint8Array.from(metadata.list("tokenizer.ggml.precompiled_charsmap", "number") ?? []);
  const normalizer = {
    type: "SentencePiece",
    precompiled_charsmap: toBase64(rules),
    add_dummy_prefix: addsPrefix,
    remove_extra_whitespaces: tidiesSpaces,
    escape_whitespaces: true,
  };
  return {
    normalizers: [...(metadata.flag("tokenizer.ggml.normalizer.nfc", false) ? [{ type: "NFC" }] : []), normalizer],
    preTokenizers: [],
    model: { ...sentencePieceModel(vocabulary), algorithm: "unigram", double_precision: true },
    decoder: sentencePieceDecoder(addsPrefix),
    addsEos: true,
  };
}

/**
 * To strip accents, llama.cpp keeps the first character of each decomposition. Of a Hangul syllable that is its first
 * consonant. Letters that were typed apart stay, so a control character, which is dropped later, goes between them.
 */
const STRIP_ACCENTS: readonly JsonObject[] = [
  replaceStage({ Regex: "(?<=[\u1100-\u1112\uac00-\ud7a3])(?=[\u1161-\u11c2])" }, "\u200b"),
  { type: "NFD" },
  replaceStage({ Regex: "(?<=[\u1100-\u1112])[\u1161-\u1175][\u11a8-\u11c2]?|\\p{M}" }, ""),
];

function wordPiece({ metadata, tokens, types, unknownId = 0 }: GgufVocabulary): Stages {
  const lowercase = metadata.flag("tokenizer.ggml.normalizer.lowercase", true);
  // GGUF marks the start of a word, where BERT marks what goes on: `▁play` and `ing` are `play` and `##ing`.
  const spellings = tokens.map((token, id) => {
    if (types[id] !== PIECE_TYPES.normal || /^\[.+\]$|^▁$/.test(token)) return token;
    return token.startsWith("▁") ? token.slice(1) : `##${token}`;
  });
  return {
    normalizers: [
      ...(metadata.flag("tokenizer.ggml.normalizer.strip_accents", lowercase) ? STRIP_ACCENTS : []),
      // These are white space to llama.cpp, and control characters to BERT.
      replaceStage({ Regex: "[\v\f\x85]" }, " "),
      { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, strip_accents: false, lowercase },
    ],
    preTokenizers: [{ type: "BertPreTokenizer" }],
    model: {
      type: "WordPiece",
      vocab: idsByToken(spellings),
      unk_token: tokens[unknownId],
      max_input_chars_per_word: NO_LIMIT,
    },
    decoder: { type: "WordPiece", prefix: "##", cleanup: true },
  };
}

/** RWKV takes the longest token again and again. Its tokens are bytes, spelt as in Python: `\n`, `\xe4`. */
function longestMatch({ tokens, types }: GgufVocabulary): Stages {
  const escapes: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r" };
  const spell = (character: string, escaped?: string): string => {
    const byte =
      escaped?.length === 3
        ? Number.parseInt(escaped.slice(1), 16)
        : (escapes[escaped ?? ""] ?? escaped ?? character).charCodeAt(0);
    return String.fromCharCode(CHARACTER_OF_BYTE[byte]);
  };
  const spellings = tokens.map((token, id) =>
    types[id] === PIECE_TYPES.normal ? token.replace(/\\(x..|.)|./gs, spell) : token,
  );
  return {
    normalizers: [],
    preTokenizers: [BYTE_LEVEL],
    model: {
      type: "WordPiece",
      vocab: idsByToken(spellings),
      unk_token: "",
      continuing_subword_prefix: "",
      max_input_chars_per_word: NO_LIMIT,
    },
    decoder: BYTE_LEVEL,
  };
}
