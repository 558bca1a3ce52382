// Byte-pair encoding. A word starts as a token for each character, and the merges join neighbours in order of rank.
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";
import { CutTable } from "./cut-table.js";
import { Merger } from "./merger.js";
import { type Merges, mergesAnyOf, readMerges } from "./merges.js";
import { addByteTokens, type Model, requireUnknownId, Symbols, type WordModel } from "./model.js";
import { PairTable } from "./pair-table.js";
import { byteTokenIds, readVocabulary, type Vocabulary } from "./vocabulary.js";

export function createBpe(config: StageConfig): Model {
  const prefix = config.text("continuing_subword_prefix", "");
  const suffix = config.text("end_of_word_suffix", "");
  const hasAffixes = prefix + suffix !== "";
  const fallsBackToBytes = config.flag("byte_fallback", false);
  if (config.fields.dropout) throw config.unsupported('has "dropout", which makes its tokens random. Set it to null');
  if (fallsBackToBytes && hasAffixes)
    throw config.unsupported('has "byte_fallback" together with a prefix or a suffix');

  const vocabulary = readVocabulary(config);
  const merges = readMerges(config, vocabulary, prefix);
  const unknownToken = config.has("unk_token") ? config.text("unk_token") : undefined;
  const unknownId = unknownToken === undefined ? -1 : vocabulary.idOf(unknownToken);
  const fusesUnknown = config.flag("fuse_unk", false);
  const ignoresMerges = config.flag("ignore_merges", false);
  const byteIds = fallsBackToBytes ? byteTokenIds(vocabulary) : undefined;
  const ranks = once(() => rankPairs(merges));
  const longestToken = once(() => vocabulary.tokens().reduce((most, token) => Math.max(most, token?.length ?? 0), 0));
  /** Each character's id plus 2, or 0 until it is looked up. */
  const characterIds = new Int32Array(0x110000);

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
  function readSymbols(word: Symbols, symbols: Symbols): Symbols {
    const { values, starts, ends, length } = word;
    let unknownStart = -1;
    let unknownEnd = 0;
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

  function createEncoder(): WordModel {
    const merger = new Merger(ranks(), merges.mergedIds);
    const symbols = new Symbols();
    const longestWholeWord = ignoresMerges ? longestToken() : 0;
    return (word, tokens) => {
      const wholeId = word.length <= longestWholeWord ? vocabulary.idOf(word.spell()) : -1;
      if (wholeId >= 0) tokens.add(wholeId, 0, word.ends[word.length - 1]);
      else merger.merge(readSymbols(word, symbols.clear()), tokens);
    };
  }

  /** A cut goes by the text that merges join. So no character may be unknown, and `<0x41>` must not merge as an `A`. */
  function cuts(): CutTable | undefined {
    const mayCut = !ignoresMerges && byteIds && !byteIds.includes(-1) && !mergesAnyOf(merges, byteIds);
    return mayCut ? cutTableOf(merges, vocabulary) : undefined;
  }

  const tables = hasAffixes ? undefined : ({ type: "BPE", merges, fallsBackToBytes, ignoresMerges } as const);
  return { vocabulary, unknownToken, tables: () => tables, cuts: once(cuts), createEncoder };
}

function rankPairs({ leftIds, rightIds }: Merges): PairTable {
  const ranks = new PairTable(leftIds.length);
  for (let rank = 0; rank < leftIds.length; rank++) ranks.set(leftIds[rank], rightIds[rank], rank);
  return ranks;
}

function cutTableOf({ leftIds, rightIds }: Merges, vocabulary: Vocabulary): CutTable {
  const tokens = vocabulary.tokens() as readonly string[];
  const cuts = new CutTable();
  for (let rank = 0; rank < leftIds.length; rank++) cuts.add(tokens[leftIds[rank]], tokens[rightIds[rank]]);
  return cuts;
}
