import type { StageConfig } from "../stage-config.js";
import type { Model } from "./model.js";
import { PairTable } from "./pair-table.js";
import type { Vocabulary } from "./vocabulary.js";

const SPACE_MARKER = 0x2581;

export interface MergeTable {
  /** The rank of each pair of ids that merges. The lowest merges first. */
  readonly ranks: PairTable;
  /** The token that each rank makes. */
  readonly mergedIds: Int32Array;
  /** SentencePiece models take a whole text as one word, but hardly any of their merges cross into a `▁`. */
  readonly safeCut: Model["safeCut"];
}

export function readMerges(config: StageConfig, vocabulary: Vocabulary, prefix: string): MergeTable {
  const merges = config.list("merges");
  const ranks = new PairTable(merges.length);
  const mergedIds = new Int32Array(merges.length);
  const unlessAfter = new Set<number>();
  const unknownToken = config.text("unk_token", "");
  let canCut = vocabulary.idOf("▁") >= 0 && unknownToken !== "";

  for (let rank = 0; rank < merges.length; rank++) {
    const merge = merges[rank];
    if (typeof merge === "string" && merge.startsWith("#version")) continue;
    const pair: unknown = typeof merge === "string" ? merge.split(" ") : merge;
    if (!Array.isArray(pair) || pair.length !== 2 || typeof pair[0] !== "string" || typeof pair[1] !== "string") {
      throw config.invalid(`has the merge ${JSON.stringify(merge)}, which is not a pair of tokens`);
    }
    const left: string = pair[0];
    const right: string = pair[1];
    const leftId = vocabulary.idOf(left);
    const rightId = vocabulary.idOf(right);
    mergedIds[rank] = vocabulary.idOf(left + right.slice(prefix.length));
    if (leftId < 0 || rightId < 0 || mergedIds[rank] < 0) {
      throw config.invalid(`has the merge ${JSON.stringify(merge)}, which needs a token that the vocabulary lacks`);
    }
    ranks.set(leftId, rightId, rank);
    if (!canCut || right.charCodeAt(0) !== SPACE_MARKER) continue;
    unlessAfter.add(left.charCodeAt(left.length - 1));
    canCut = !left.endsWith(unknownToken) && !/<0x..>$/.test(left);
  }
  return { ranks, mergedIds, safeCut: canCut ? { unit: SPACE_MARKER, unlessAfter } : undefined };
}
