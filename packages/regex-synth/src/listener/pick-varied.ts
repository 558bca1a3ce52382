import type { SortedExamples } from "./sort-examples.js";

const MAX_POSITIVES = 12;
const MAX_VALUES = 24;
const MAX_NEGATIVES = 24;
const ADDED_PER_ROUND = 3;
const MAX_TYPED_LENGTH = 500;
const MAX_VALUE_LENGTH = 100_000;

/** The few examples that the searches read. Their results are checked against all. */
export interface Sample extends SortedExamples {
  /** More and longer positives, for the search over real values, which is the quicker. */
  readonly values: readonly string[];
}

function upTo(length: number, texts: readonly string[]): string[] {
  return texts.filter((text) => text.length <= length);
}

export function pickSample({ positives, negatives }: SortedExamples): Sample {
  return {
    positives: pickVaried(upTo(MAX_TYPED_LENGTH, positives), MAX_POSITIVES),
    values: pickVaried(upTo(MAX_VALUE_LENGTH, positives), MAX_VALUES),
    negatives: pickVaried(upTo(MAX_TYPED_LENGTH, negatives), MAX_NEGATIVES),
  };
}

/** The sample with a few of these examples too; nothing if it can take none. */
export function widenSample(sample: Sample, more: SortedExamples): Sample | undefined {
  const widen = (texts: readonly string[], length: number, others: readonly string[]): string[] => [
    ...texts,
    ...upTo(length, others)
      .filter((text) => !texts.includes(text))
      .slice(0, ADDED_PER_ROUND),
  ];
  const wider = {
    positives: widen(sample.positives, MAX_TYPED_LENGTH, more.positives),
    values: widen(sample.values, MAX_VALUE_LENGTH, more.positives),
    negatives: widen(sample.negatives, MAX_TYPED_LENGTH, more.negatives),
  };
  return Object.values(wider).flat().length > Object.values(sample).flat().length ? wider : undefined;
}

/** What a text shows: the kind and length of each of its runs, by position, and the characters at their edges. */
function traitsOf(text: string): string[] {
  const runs = text.match(/[0-9]+|[a-z]+|[A-Z]+|\p{L}+|./gsu) ?? [];
  const kinds = runs.map((run) => run[0].replace(/[0-9]/, "0").replace(/[a-z]/, "a").replace(/[A-Z]/, "A"));
  return [
    `length ${text.length}`,
    `outline ${kinds.slice(0, 4).join("")}`,
    `ends ${kinds.at(-1)}`,
    ...kinds,
    ...runs.slice(0, 8).map((run, at) => `${at} ${kinds[at]} ${run.length}`),
  ];
}

/** At most `count` texts, in their order, chosen so that each shows as much as it can that the others do not. */
export function pickVaried(texts: readonly string[], count: number): string[] {
  if (texts.length <= count) return [...texts];
  const traits = texts.map(traitsOf);
  const shown = new Map<string, number>();
  const picked = new Set<number>();
  while (picked.size < count) {
    let [best, most] = [0, -1];
    traits.forEach((own, index) => {
      let novelty = 0;
      for (const trait of new Set(own)) novelty += 0.1 ** (shown.get(trait) ?? 0);
      if (novelty > most && !picked.has(index)) [best, most] = [index, novelty];
    });
    picked.add(best);
    for (const trait of traits[best]) shown.set(trait, (shown.get(trait) ?? 0) + 1);
  }
  return texts.filter((_, index) => picked.has(index));
}
