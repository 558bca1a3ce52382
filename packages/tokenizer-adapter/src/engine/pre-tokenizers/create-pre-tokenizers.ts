import { characterPattern, literalPattern, readPattern } from "../patterns/pattern.js";
import { SCANNERS, scanLikeGpt2 } from "../patterns/scanners.js";
import { COVERING_PATTERNS, GPT2_PATTERN } from "../patterns/split-patterns.js";
import type { StageConfig } from "../stage-config.js";
import { spellBytes } from "../text/byte-alphabet.js";
import { CharacterTable } from "../text/unicode.js";
import { bertWords, PUNCTUATION, runsOfLength, scriptRuns, spacedWords, wordsAndSymbols } from "./character-runs.js";
import { metaspace } from "./metaspace.js";
import { BEHAVIORS, keepMatches, type PreTokenizer, rewritePieces, splitAt, withRule } from "./pre-tokenizer.js";

export interface PreTokenizers {
  readonly steps: readonly PreTokenizer[];
  /** The pieces are still to be spelled as bytes. That is left to the words that the cache does not hold. */
  readonly defersBytes: boolean;
}

const NUMERIC = new CharacterTable((point) => /\p{N}/u.test(String.fromCodePoint(point)));

const PRE_TOKENIZERS: Record<string, (config: StageConfig) => PreTokenizer[]> = {
  ByteLevel: byteLevel,
  Metaspace: metaspace,
  Split: (config) => [split(config)],
  BertPreTokenizer: () => [withRule("BertPreTokenizer", keepMatches(bertWords()))],
  Whitespace: () => [keepMatches(wordsAndSymbols())],
  WhitespaceSplit: () => [keepMatches(spacedWords())],
  UnicodeScripts: () => [keepMatches(scriptRuns)],
  FixedLength: (config) => [keepMatches(runsOfLength(Math.max(1, config.count("length", 5))))],
  CharDelimiterSplit: (config) => [splitAt(literalPattern(config.character("delimiter")), "Removed")],
  Punctuation: (config) => [splitAt(characterPattern(PUNCTUATION), config.choice("behavior", BEHAVIORS, "Isolated"))],
  Digits: (config) => [
    splitAt(characterPattern(NUMERIC), config.flag("individual_digits") ? "Isolated" : "Contiguous"),
  ],
};

export function createPreTokenizers(stages: readonly StageConfig[]): PreTokenizers {
  const steps = stages.flatMap((stage) => stage.build(PRE_TOKENIZERS));
  const defersBytes = stages.at(-1)?.fields.type === "ByteLevel";
  return { steps: defersBytes ? steps.slice(0, -1) : steps, defersBytes };
}

function byteLevel(config: StageConfig): PreTokenizer[] {
  const addPrefixSpace = rewritePieces((text, start, end, output) => {
    if (text.units[start] !== 0x20) output.insert(" ", text, start);
    output.copy(text, start, end);
  });
  return [
    ...(config.flag("add_prefix_space") ? [addPrefixSpace] : []),
    ...(config.flag("use_regex", true) ? [withRule(GPT2_PATTERN, keepMatches(scanLikeGpt2))] : []),
    rewritePieces(spellBytes),
  ];
}

function split(config: StageConfig): PreTokenizer {
  const behavior = config.choice("behavior", BEHAVIORS);
  const inverts = config.flag("invert", false);
  const source = config.child("pattern").fields.Regex;
  const covers = COVERING_PATTERNS.some((pattern) => pattern === source);
  const pattern = SCANNERS.get(source) ?? readPattern(config);
  // Where the matches cover the text, to remove what lies between them is to isolate them.
  const isolates = behavior === "Isolated" || (covers && behavior === "Removed" && inverts);
  if (!isolates || typeof source !== "string") return splitAt(pattern, behavior, inverts);
  return withRule(source, covers ? keepMatches(pattern) : splitAt(pattern, behavior));
}
