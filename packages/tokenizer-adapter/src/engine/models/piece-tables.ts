// SentencePiece's models as the kernel takes them. A model that no trainer writes, such as one with a piece whose
// characters are no pieces, gets no tables and runs in TypeScript.
import type { StageConfig } from "../stage-config.js";
import { widthOf } from "../text/code-points.js";
import { deriveMerges, type SpelledTokens } from "./derive-merges.js";
import type { ModelTables } from "./model.js";
import { isSpellable, NORMAL, type Pieces, pathScores, rankPieces, UNUSED, USER_DEFINED } from "./pieces.js";
import { byteTokenIds, spell, type Vocabulary } from "./vocabulary.js";

export function pieceTables(pieces: Pieces, vocabulary: Vocabulary, config: StageConfig): ModelTables | undefined {
  const { texts, types } = pieces;
  const { algorithm } = config.fields;
  const unknownId = config.has("unk_id") ? config.count("unk_id") : -1;
  const fallsBackToBytes = config.flag("byte_fallback", false);
  const isUsual =
    isSpellable(types[vocabulary.idOf("▁")]) &&
    !(fallsBackToBytes && byteTokenIds(vocabulary).includes(-1)) &&
    texts.every((text, id) => types[id] !== UNUSED && vocabulary.idOf(text) === id);
  const spellings = isUsual && spell(texts.map((text, id) => (isSpellable(types[id]) ? text : undefined)));
  if (!spellings) return undefined;

  if (algorithm === "unigram" && texts[unknownId] !== undefined && !isSpellable(types[unknownId])) {
    const sentencePiece = { isSinglePrecision: !config.flag("double_precision", false) };
    return { type: "Unigram", ...pathScores(pieces, config), unknownId, fallsBackToBytes, sentencePiece, spellings };
  }
  const merging = algorithm === "bpe" && mergesOf(pieces);
  return merging ? { type: "BPE", ...merging, fallsBackToBytes, ignoresMerges: false, spellings } : undefined;
}

function mergesOf(pieces: Pieces): Pick<Extract<ModelTables, { type: "BPE" }>, "merges" | "sentencePiece"> | undefined {
  const spelled = spellInCharacters(pieces);
  if (!spelled) return undefined;
  const rankOf = rankPieces(pieces);
  const { leftIds, rightIds, mergedIds } = deriveMerges(spelled, rankOf);
  // A rank above its place makes one number, which sorts without a call for each comparison.
  const keys = new Float64Array(mergedIds.length).map((_, at) => rankOf[mergedIds[at]] * mergedIds.length + at).sort();
  const order = mergedIds.map((_, at) => keys[at] % mergedIds.length);
  const sorted = (column: Int32Array): Int32Array => order.map((at) => column[at]);
  const merges = { leftIds: sorted(leftIds), rightIds: sorted(rightIds), mergedIds: sorted(mergedIds) };
  // Merges of one score all have the place of the first as their rank.
  const ranks = new Int32Array(order.length);
  for (let at = 1; at < ranks.length; at++) {
    ranks[at] = rankOf[merges.mergedIds[at]] === rankOf[merges.mergedIds[at - 1]] ? ranks[at - 1] : at;
  }
  const { texts, types } = pieces;
  const symbolIds = Array.from(texts.keys()).filter((id) => types[id] === USER_DEFINED && !isOneCharacter(texts[id]));
  return { merges, sentencePiece: { ranks, symbolIds } };
}

function isOneCharacter(text: string): boolean {
  return text.length === widthOf(text.codePointAt(0) as number);
}

/** Each piece that merging may make, as the pieces of its characters. */
function spellInCharacters({ texts, types }: Pieces): SpelledTokens | undefined {
  const characterIds = new Map<number, number>();
  for (let id = 0; id < texts.length; id++) {
    if (!isOneCharacter(texts[id])) continue;
    if (!isSpellable(types[id])) return undefined;
    characterIds.set(texts[id].codePointAt(0) as number, id);
  }
  const symbols = new Int32Array(texts.reduce((sum, { length }) => sum + length, 0));
  const bounds = new Int32Array(texts.length + 1);

  /** Says whether all its characters are pieces. */
  function spellPiece(text: string, id: number): boolean {
    let end = bounds[id];
    let mayMerge = types[id] === NORMAL;
    for (let at = 0; mayMerge && at < text.length; ) {
      const point = text.codePointAt(at) as number;
      const character = characterIds.get(point);
      if (character === undefined) return false;
      // A user-defined symbol merges with nothing.
      mayMerge = types[character] === NORMAL;
      symbols[end++] = character;
      at += widthOf(point);
    }
    bounds[id + 1] = mayMerge ? end : bounds[id];
    return true;
  }
  return texts.every(spellPiece) ? { symbols, bounds } : undefined;
}
