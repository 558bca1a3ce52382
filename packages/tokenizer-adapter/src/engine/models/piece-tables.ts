// SentencePiece's models as the kernel takes them. A model that no trainer writes, such as one with a piece whose
// characters are no pieces, gets no tables and runs in TypeScript.
import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";
import { deriveMerges } from "./derive-merges.js";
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
  const { texts, types } = pieces;
  const spelled = texts.map(pointsOf);
  const characterIds = new Map<number, number>();
  for (const [id, points] of spelled.entries()) {
    if (points.length > 1) continue;
    if (!isSpellable(types[id])) return undefined;
    characterIds.set(points[0], id);
  }
  const symbols: number[] = [];
  const bounds = new Int32Array(texts.length + 1);
  for (const [id, points] of spelled.entries()) {
    const ids = types[id] === NORMAL ? points.map((point) => characterIds.get(point) ?? -1) : [];
    if (ids.includes(-1)) return undefined;
    // A user-defined symbol merges with nothing.
    if (ids.every((one) => types[one] === NORMAL)) for (const one of ids) symbols.push(one);
    bounds[id + 1] = symbols.length;
  }

  const rankOf = rankPieces(pieces);
  const { leftIds, rightIds, mergedIds } = deriveMerges({ symbols: Int32Array.from(symbols), bounds }, rankOf);
  const order = mergedIds.map((_, at) => at).sort((a, b) => rankOf[mergedIds[a]] - rankOf[mergedIds[b]]);
  const sorted = (column: Int32Array): Int32Array => order.map((at) => column[at]);
  const merges = { leftIds: sorted(leftIds), rightIds: sorted(rightIds), mergedIds: sorted(mergedIds) };
  // Merges of one score all have the place of the first as their rank.
  const ranks = new Int32Array(order.length);
  for (let at = 1; at < ranks.length; at++) {
    ranks[at] = rankOf[merges.mergedIds[at]] === rankOf[merges.mergedIds[at - 1]] ? ranks[at - 1] : at;
  }
  const symbolIds = spelled.flatMap((points, id) => (types[id] === USER_DEFINED && points.length > 1 ? [id] : []));
  return { merges, sentencePiece: { ranks, symbolIds } };
}
