import { phrase } from "@x/contracts";
import type { StageConfig } from "../stage-config.js";
import type { Vocabulary } from "./vocabulary.js";

/** BPE's merges by rank, as ids. The lowest rank merges first. */
export interface Merges {
  readonly leftIds: Int32Array;
  readonly rightIds: Int32Array;
  readonly mergedIds: Int32Array;
}

export function arePacked(merges: unknown): merges is Merges {
  return ArrayBuffer.isView((merges as Partial<Merges> | undefined)?.mergedIds);
}

export function readMerges(config: StageConfig, vocabulary: Vocabulary, prefix: string): Merges {
  if (arePacked(config.fields.merges)) return config.fields.merges;
  const merges = config.list("merges").filter((merge) => typeof merge !== "string" || !merge.startsWith("#version"));
  const [leftIds, rightIds, mergedIds] = [0, 1, 2].map(() => new Int32Array(merges.length));
  const tokens = vocabulary.tokens();
  let mergedId = -1;

  for (let rank = 0; rank < merges.length; rank++) {
    const merge = merges[rank];
    const pair: unknown = typeof merge === "string" ? merge.split(" ") : merge;
    if (!Array.isArray(pair) || pair.length !== 2 || typeof pair[0] !== "string" || typeof pair[1] !== "string") {
      throw config.invalid(phrase`has the merge ${JSON.stringify(merge)}, which is not a pair of tokens`);
    }
    const merged = pair[0] + pair[1].slice(prefix.length);
    // Most vocabularies list their tokens in the order of the merges, and a comparison is cheaper than a lookup.
    mergedId = tokens[mergedId + 1] === merged ? mergedId + 1 : vocabulary.idOf(merged);
    leftIds[rank] = vocabulary.idOf(pair[0]);
    rightIds[rank] = vocabulary.idOf(pair[1]);
    mergedIds[rank] = mergedId;
    if (leftIds[rank] < 0 || rightIds[rank] < 0 || mergedId < 0) {
      throw config.invalid(
        phrase`has the merge ${JSON.stringify(merge)}, which needs a token that the vocabulary lacks`,
      );
    }
  }
  return { leftIds, rightIds, mergedIds };
}

/** Whether any merge takes one of these tokens. */
export function mergesAnyOf({ leftIds, rightIds }: Merges, ids: Int32Array): boolean {
  const isListed = new Uint8Array(Math.max(0, ...ids) + 1);
  for (const id of ids) if (id >= 0) isListed[id] = 1;
  const takes = (id: number): boolean => id < isListed.length && isListed[id] === 1;
  for (let rank = 0; rank < leftIds.length; rank++) if (takes(leftIds[rank]) || takes(rightIds[rank])) return true;
  return false;
}
