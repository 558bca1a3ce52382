// The pieces of a SentencePiece model, and their scores as its algorithms use them.
import type { StageConfig } from "../stage-config.js";

/** The types of piece that text can spell, as both formats number them. The rest are control, unknown and byte. */
export const NORMAL = 1;
export const USER_DEFINED = 4;
export const UNUSED = 5;

const UNKNOWN_PENALTY = 10;

export interface Pieces {
  readonly texts: readonly string[];
  readonly scores: readonly number[];
  readonly types: readonly number[];
}

export function readPieces(config: StageConfig): Pieces {
  const [texts, scores, types] = ["pieces", "scores", "types"].map((key) => config.list(key));
  for (let id = 0; id < texts.length; id++) {
    const text = texts[id];
    if (typeof text !== "string" || text === "" || !Number.isFinite(scores[id]) || !Number.isInteger(types[id])) {
      throw config.invalid(`needs a text, a score and a type for piece ${id}`);
    }
  }
  return { texts: texts as string[], scores: scores as number[], types: types as number[] };
}

export function isSpellable(type: number): boolean {
  return type === NORMAL || type === USER_DEFINED || type === UNUSED;
}

/** For BPE: a piece's rank is the number of pieces that score better. */
export function rankPieces({ scores }: Pieces): Int32Array {
  const sorted = new Float64Array(scores).sort();
  const ranks = new Int32Array(scores.length);
  for (let id = 0; id < scores.length; id++) {
    let low = 0;
    for (let high = sorted.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (sorted[middle] <= scores[id]) low = middle + 1;
      else high = middle;
    }
    ranks[id] = sorted.length - low;
  }
  return ranks;
}

/** For Unigram: a user-defined symbol scores by its length, and a file may state the lowest score. */
export function pathScores(
  { texts, scores, types }: Pieces,
  config: StageConfig,
): { scores: Float64Array; unknownScore: number } {
  const lowest = scores.reduce((least, score, id) => (types[id] === NORMAL ? Math.min(least, score) : least), Infinity);
  const stated = config.fields.lowest_score;
  const symbolScore = (text: string): number => Math.fround(0.1 * (new TextEncoder().encode(text).length - 1));
  return {
    scores: new Float64Array(texts.map((text, id) => (types[id] === USER_DEFINED ? symbolScore(text) : scores[id]))),
    unknownScore: Math.fround((typeof stated === "number" ? stated : lowest) - UNKNOWN_PENALTY),
  };
}
