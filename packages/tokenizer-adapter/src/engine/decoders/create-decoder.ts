// A decoder turns tokens, as the vocabulary spells them, back into text. It undoes what the other stages did for the
// model's sake: `Ġ` or `▁` for a space, `##` within a word, `<0x41>` for a byte.
import { readRegex } from "../patterns/pattern.js";
import { readPrependScheme } from "../pre-tokenizers/metaspace.js";
import type { StageConfig } from "../stage-config.js";
import { decodeByteFallback, decodeByteLevel } from "./bytes.js";

type Step = (tokens: readonly string[]) => readonly string[];

export interface Decoder {
  /** The types of its steps. */
  readonly types: readonly string[];
  decode(tokens: readonly string[]): string;
}

/** What WordPiece's clean-up replaces, in its order. */
const CLEAN_UPS = [
  ...[".", "?", "!", ","].map((mark) => [` ${mark}`, mark]),
  [" ' ", "'"],
  [" n't", "n't"],
  [" 'm", "'m"],
  [" do not", " don't"],
  ...["'s", "'ve", "'re"].map((ending) => [` ${ending}`, ending]),
];

const DECODERS: Record<string, (config: StageConfig) => Step> = {
  ByteLevel: () => decodeByteLevel,
  ByteFallback: () => decodeByteFallback,
  Fuse: () => (tokens) => [tokens.join("")],
  Replace: replace,
  Strip: strip,
  Metaspace: metaspace,
  WordPiece: wordPiece,
  BPEDecoder: endOfWord,
  CTC: ctc,
};

export function createDecoder(config: StageConfig | undefined): Decoder {
  if (!config) return { types: [], decode: (tokens) => tokens.join(" ") };
  const stages = config.flatten("decoders");
  const steps = stages.map((stage) => stage.build(DECODERS));
  return {
    types: stages.map((stage) => stage.text("type")),
    decode: (tokens) => steps.reduce((decoded, step) => step(decoded), tokens).join(""),
  };
}

function cleanUp(text: string): string {
  return CLEAN_UPS.reduce((cleaned, [dirty, clean]) => cleaned.replaceAll(dirty, clean), text);
}

function replace(config: StageConfig): Step {
  const pattern = readRegex(config);
  const content = config.text("content");
  return (tokens) => tokens.map((token) => token.replace(pattern, () => content));
}

function strip(config: StageConfig): Step {
  const content = config.character("content");
  const [atStart, atEnd] = [config.count("start"), config.count("stop")];
  return (tokens) =>
    tokens.map((token) => {
      let rest = token;
      for (let cuts = 0; cuts < atStart && rest.startsWith(content); cuts++) rest = rest.slice(content.length);
      for (let cuts = 0; cuts < atEnd && rest.endsWith(content); cuts++) rest = rest.slice(0, -content.length);
      return rest;
    });
}

function metaspace(config: StageConfig): Step {
  const marker = config.character("replacement");
  const inFirstToken = readPrependScheme(config) === "never" ? " " : "";
  return (tokens) => tokens.map((token, index) => token.replaceAll(marker, index === 0 ? inFirstToken : " "));
}

function wordPiece(config: StageConfig): Step {
  const prefix = config.text("prefix", "##");
  const cleans = config.flag("cleanup", true);
  return (tokens) =>
    tokens.map((token, index) => {
      const text = index === 0 ? token : token.startsWith(prefix) ? token.slice(prefix.length) : ` ${token}`;
      return cleans ? cleanUp(text) : text;
    });
}

function endOfWord(config: StageConfig): Step {
  const suffix = config.text("suffix", "</w>");
  return (tokens) => tokens.map((token, index) => token.replaceAll(suffix, index === tokens.length - 1 ? "" : " "));
}

function ctc(config: StageConfig): Step {
  const padding = config.text("pad_token", "<pad>");
  const delimiter = config.text("word_delimiter_token", "|");
  const cleans = config.flag("cleanup", true);
  return (tokens) =>
    tokens
      .filter((token, index) => token !== tokens[index - 1])
      .map((token) => token.replaceAll(padding, ""))
      .map((text) => (cleans ? cleanUp(text).replaceAll(delimiter, " ") : text))
      .filter((text) => text !== "");
}
