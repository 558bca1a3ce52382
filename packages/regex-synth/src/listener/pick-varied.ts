import type { SortedExamples } from "./sort-examples.js";

const MAX_POSITIVES = 12;
const MAX_NEGATIVES = 24;
const MAX_TAUGHT_LENGTH = 500;

export function isTeachable(text: string): boolean {
  return text.length <= MAX_TAUGHT_LENGTH;
}

/** The few examples that the search reads. Its results are checked against all. */
export function pickSample({ positives, negatives }: SortedExamples): { positives: string[]; negatives: string[] } {
  return {
    positives: pickVaried(positives.filter(isTeachable), MAX_POSITIVES),
    negatives: pickVaried(negatives.filter(isTeachable), MAX_NEGATIVES),
  };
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
