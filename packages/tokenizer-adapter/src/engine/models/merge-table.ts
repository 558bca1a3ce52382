import type { StageConfig } from "../stage-config.js";
import { Joins } from "./joins.js";
import { PairTable } from "./pair-table.js";
import type { Vocabulary } from "./vocabulary.js";

export interface MergeTable {
  /** The rank of each pair of ids that merges. The lowest merges first. */
  readonly ranks: PairTable;
  /** The token that each rank makes. */
  readonly mergedIds: Int32Array;
  /** Only where characters fall back to bytes, and no merge takes a byte. */
  readonly joins: Joins | undefined;
}

export function readMerges(config: StageConfig, vocabulary: Vocabulary, prefix: string): MergeTable {
  const merges = config.list("merges");
  const ranks = new PairTable(merges.length);
  const mergedIds = new Int32Array(merges.length);
  let joins = config.flag("byte_fallback", false) ? new Joins() : undefined;
  let mergedId = -1;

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
    const merged = left + right.slice(prefix.length);
    // Most vocabularies list their tokens in the order of the merges, and a comparison is cheaper than a lookup.
    mergedId = vocabulary.tokens[mergedId + 1] === merged ? mergedId + 1 : vocabulary.idOf(merged);
    mergedIds[rank] = mergedId;
    if (leftId < 0 || rightId < 0 || mergedId < 0) {
      throw config.invalid(`has the merge ${JSON.stringify(merge)}, which needs a token that the vocabulary lacks`);
    }
    ranks.set(leftId, rightId, rank);
    joins?.add(left, right);
    if (joins && (left.includes("<0x") || right.includes("<0x"))) joins = undefined;
  }
  return { ranks, mergedIds, joins };
}
