/** The lengths of the sequences in a dataset, in tokens and without padding. */
export interface LengthStatistics {
  readonly min: number;
  readonly p50: number;
  readonly p90: number;
  readonly p99: number;
  readonly max: number;
  /** Equal bins, each from `from` up to but not including `to`. */
  readonly histogram: readonly { readonly from: number; readonly to: number; readonly count: number }[];
  /** What each common maximum length would cut, up to the first that cuts nothing. */
  readonly cuts: readonly { readonly maxLength: number; readonly sequences: number; readonly tokens: number }[];
}

const MAX_BINS = 16;
const SHORTEST_LIMIT = 512;

/** `counts` has the number of sequences of each length. */
export function summarizeLengths(counts: ReadonlyMap<number, number>): LengthStatistics {
  const sorted = [...counts].sort(([first], [second]) => first - second);
  const total = sorted.reduce((sum, [, count]) => sum + count, 0);
  function percentile(share: number): number {
    let left = Math.ceil(share * total);
    for (const [length, count] of sorted) {
      left -= count;
      if (left <= 0) return length;
    }
    return 0;
  }
  const [min, p50, p90, p99, max] = [0, 0.5, 0.9, 0.99, 1].map(percentile);

  const width = 2 ** Math.max(0, Math.ceil(Math.log2((max + 1) / MAX_BINS)));
  const histogram = Array.from({ length: total && Math.floor(max / width) + 1 }, (_, bin) => ({
    from: bin * width,
    to: (bin + 1) * width,
    count: 0,
  }));
  for (const [length, count] of sorted) histogram[Math.floor(length / width)].count += count;

  const cuts: { maxLength: number; sequences: number; tokens: number }[] = [];
  for (let maxLength = SHORTEST_LIMIT; cuts.at(-1)?.sequences !== 0; maxLength *= 2) {
    const over = sorted.filter(([length]) => length > maxLength);
    cuts.push({
      maxLength,
      sequences: over.reduce((sum, [, count]) => sum + count, 0),
      tokens: over.reduce((sum, [length, count]) => sum + (length - maxLength) * count, 0),
    });
  }
  return { min, p50, p90, p99, max, histogram, cuts };
}
