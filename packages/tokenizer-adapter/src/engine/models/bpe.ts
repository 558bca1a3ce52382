import type { StageConfig } from "../stage-config.js";
import { readMerges } from "./merge-table.js";
import { Merger } from "./merger.js";
import { addByteTokens, type Model, requireUnknownId, Symbols } from "./model.js";
import { byteTokenIds, readVocabulary } from "./vocabulary.js";

export function createBpe(config: StageConfig): Model {
  const prefix = config.text("continuing_subword_prefix", "");
  const suffix = config.text("end_of_word_suffix", "");
  const hasAffixes = prefix + suffix !== "";
  const fallsBack = config.flag("byte_fallback", false);
  if (config.fields.dropout) throw config.unsupported('has "dropout", which makes its tokens random. Set it to null');
  if (fallsBack && hasAffixes) throw config.unsupported('has "byte_fallback" together with a prefix or a suffix');

  const vocabulary = readVocabulary(config);
  const table = readMerges(config, vocabulary, prefix);
  const merger = new Merger(table);
  const unknownToken = config.has("unk_token") ? config.text("unk_token") : undefined;
  const unknownId = unknownToken === undefined ? -1 : vocabulary.idOf(unknownToken);
  const fusesUnknown = config.flag("fuse_unk", false);
  const triesWholeWord = config.flag("ignore_merges", false);
  const longestWholeWord = triesWholeWord
    ? vocabulary.tokens.reduce((longest, token) => Math.max(longest, token?.length ?? 0), 0)
    : 0;
  const byteIds = fallsBack ? byteTokenIds(vocabulary) : undefined;
  /** Each character's id plus 2, or 0 until it is looked up. */
  const characterIds = new Int32Array(0x110000);
  const symbols = new Symbols();

  function idAt(word: Symbols, at: number): number {
    const point = word.values[at];
    if (hasAffixes) {
      return vocabulary.idOf(
        (at > 0 ? prefix : "") + String.fromCodePoint(point) + (at === word.length - 1 ? suffix : ""),
      );
    }
    characterIds[point] ||= vocabulary.idOf(String.fromCodePoint(point)) + 2;
    return characterIds[point] - 2;
  }

  /** The tokens before any merge. Without an unknown token, a character that has no token is dropped, as in Python. */
  function readSymbols(word: Symbols): Symbols {
    const { values, starts, ends, length } = word;
    let unknownStart = -1;
    let unknownEnd = 0;
    symbols.clear();
    for (let at = 0; at < length; at++) {
      const id = idAt(word, at);
      if (id < 0 && byteIds && addByteTokens(byteIds, values[at], starts[at], ends[at], symbols)) continue;
      if (unknownStart >= 0 && (id >= 0 || !fusesUnknown)) {
        symbols.add(requireUnknownId(unknownId, word), unknownStart, unknownEnd);
        unknownStart = -1;
      }
      if (id >= 0) {
        symbols.add(id, starts[at], ends[at]);
      } else if (unknownToken !== undefined) {
        if (unknownStart < 0) unknownStart = starts[at];
        unknownEnd = ends[at];
      }
    }
    if (unknownStart >= 0) symbols.add(requireUnknownId(unknownId, word), unknownStart, unknownEnd);
    return symbols;
  }

  return {
    vocabulary,
    unknownToken,
    joins: triesWholeWord || byteIds?.includes(-1) ? undefined : table.joins,
    encodeWord(word: Symbols, tokens: Symbols): void {
      const wholeId = word.length <= longestWholeWord ? vocabulary.idOf(word.spell()) : -1;
      if (wholeId >= 0) tokens.add(wholeId, 0, word.ends[word.length - 1]);
      else merger.merge(readSymbols(word), tokens);
    },
  };
}
