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

/** A vocabulary's tokens are short, and few of them are common. */
const [LONGEST_REMEMBERED, MOST_REMEMBERED] = [32, 2 ** 17];

/** `change`, which is run only once for each token. */
function remembering(change: (token: string) => string): (token: string) => string {
  const known = new Map<string, string>();
  return (token) => {
    if (token.length > LONGEST_REMEMBERED) return change(token);
    let changed = known.get(token);
    if (changed === undefined) {
      changed = change(token);
      if (known.size < MOST_REMEMBERED) known.set(token, changed);
    }
    return changed;
  };
}

function cleanUp(text: string): string {
  return CLEAN_UPS.reduce((cleaned, [dirty, clean]) => cleaned.replaceAll(dirty, clean), text);
}

function replace(config: StageConfig): Step {
  const pattern = readRegex(config);
  const content = config.text("content");
  const replaced = remembering((token) => token.replace(pattern, () => content));
  return (tokens) => tokens.map(replaced);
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
  const later = remembering((token) => token.replaceAll(marker, " "));
  return (tokens) =>
    tokens.map((token, index) => (index === 0 ? token.replaceAll(marker, inFirstToken) : later(token)));
}

function wordPiece(config: StageConfig): Step {
  const prefix = config.text("prefix", "##");
  const cleans = config.flag("cleanup", true);
  const tidy = (text: string): string => (cleans ? cleanUp(text) : text);
  const later = remembering((token) => tidy(token.startsWith(prefix) ? token.slice(prefix.length) : ` ${token}`));
  return (tokens) => tokens.map((token, index) => (index === 0 ? tidy(token) : later(token)));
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
