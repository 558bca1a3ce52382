// What the rule of the turns costs. A row is split where its template prints a turn otherwise once more turns follow,
// and each of its samples then repeats the history.
import { formatCount, formatShare } from "../text.js";

type Counts = Readonly<Partial<Record<string, number>>>;

export const SPLIT_COUNTS = ["split_rows", "split_samples", "split_tokens"] as const;

/** `sizes` are the tokens of one row's samples. What they have beyond the longest is the cost. */
export function countSplit(sizes: readonly number[], count: (name: string, amount: number) => void): void {
  if (sizes.length < 2) return;
  count("split_rows", 1);
  count("split_samples", sizes.length);
  count("split_tokens", sizes.reduce((sum, size) => sum + size) - sizes.reduce((most, size) => Math.max(most, size)));
}

/**
 * The summary's lines on split rows, from a report's `counts`. The notice `turns-split` names what would avoid them.
 *
 * @example
 * describeSplits(report.counts); // ["3 rows split into 9 samples, which takes 412 more tokens (+61.0%)"]
 */
export function describeSplits(counts: Counts): string[] {
  const { tokens = 0, split_rows: rows = 0, split_samples: samples = 0, split_tokens: extra = 0 } = counts;
  const { unserved_turns: unserved = 0 } = counts;
  const cost = `${formatCount(extra)} more tokens (+${formatShare(extra, tokens - extra)})`;
  return [
    ...(rows > 0
      ? [`${formatCount(rows, "row")} split into ${formatCount(samples)} samples, which takes ${cost}`]
      : []),
    ...(unserved > 0 ? [`${formatCount(unserved, "turn")} not trained as served`] : []),
  ];
}
