import { readPattern } from "../patterns/pattern.js";
import type { StageConfig } from "../stage-config.js";
import { AlignedText } from "../text/aligned-text.js";
import { Spans } from "../text/buffers.js";
import { spellBytes } from "../text/byte-alphabet.js";
import { referenceTable, WHITE_SPACE } from "../text/unicode.js";
import { bertNormalizer } from "./bert.js";
import { chain, mapCharacters, type Normalizer } from "./normalizer.js";
import { precompiled } from "./precompiled.js";
import { sentencePieceNormalizer } from "./sentence-piece.js";
import { unicodeForm } from "./unicode-forms.js";

const MARK = referenceTable("mark");
const NMT_SPACES = "\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd";

const NORMALIZERS: Record<string, (config: StageConfig) => Normalizer> = {
  NFC: () => unicodeForm("NFC"),
  NFD: () => unicodeForm("NFD"),
  NFKC: () => unicodeForm("NFKC"),
  NFKD: () => unicodeForm("NFKD"),
  // One character at a time, as in Rust, so that a final sigma gets no form of its own.
  Lowercase: () => mapCharacters((character) => character.toLowerCase()),
  StripAccents: () => mapCharacters((character, point) => (MARK.of(point) ? "" : character)),
  Nmt: () => mapCharacters(cleanLikeNmt),
  BertNormalizer: bertNormalizer,
  Precompiled: precompiled,
  SentencePiece: sentencePieceNormalizer,
  Strip: strip,
  Replace: replace,
  Prepend: prepend,
  ByteLevel: () => rewrite((text, output) => spellBytes(text, 0, text.length, output)),
};

export function createNormalizer(stages: readonly StageConfig[]): Normalizer {
  return chain(stages.map((stage) => stage.build(NORMALIZERS, stage.has("clean_text") ? "BertNormalizer" : undefined)));
}

function cleanLikeNmt(character: string, point: number): string {
  if (NMT_SPACES.includes(character)) return " ";
  return (point > 0 && point < 0x20) || point === 0x7f || point === 0x8f || point === 0x9f ? "" : character;
}

function rewrite(write: (text: AlignedText, output: AlignedText) => void): Normalizer {
  const output = new AlignedText();
  return (text) => {
    if (text.length === 0) return text;
    write(text, output.begin(text));
    return output;
  };
}

function prepend(config: StageConfig): Normalizer {
  const prefix = config.text("prepend");
  return rewrite((text, output) => {
    output.insert(prefix, text, 0);
    output.copy(text, 0, text.length);
  });
}

function strip(config: StageConfig): Normalizer {
  const stripsLeft = config.flag("strip_left");
  const stripsRight = config.flag("strip_right");
  const output = new AlignedText();
  return (text) => {
    let start = 0;
    let end = text.length;
    while (stripsLeft && start < end && WHITE_SPACE.of(text.units[start])) start++;
    while (stripsRight && start < end && WHITE_SPACE.of(text.units[end - 1])) end--;
    if (end - start === text.length) return text;
    output.begin(text).copy(text, start, end);
    return output;
  };
}

function replace(config: StageConfig): Normalizer {
  const content = config.text("content");
  const literal = config.child("pattern").text("String", "");
  if (literal.length === 1) return mapCharacters((character) => (character === literal ? content : character));
  const findMatches = readPattern(config);
  const matches = new Spans();
  const output = new AlignedText();
  return (text) => {
    if (text.length === 0) return text;
    findMatches(text, 0, text.length, matches.clear());
    if (matches.size === 0) return text;
    output.begin(text);
    let copied = 0;
    for (let index = 0; index < matches.size; index += 2) {
      output.copy(text, copied, matches.bounds[index]);
      copied = matches.bounds[index + 1];
      output.insert(content, text, copied - 1);
    }
    output.copy(text, copied, text.length);
    return output;
  };
}
