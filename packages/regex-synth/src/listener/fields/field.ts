import type { Shape } from "../../shapes/shape.js";

/** One way to write a field. Its score is the logarithm of its prior times the likelihood of the field's values. */
export interface Reading {
  readonly shape: Shape;
  readonly score: number;
  /** It checks values and not just digits, as `[01][0-9]|2[0-3]` does. Who checks one field tends to check all. */
  readonly checksRange?: boolean;
  /** The first number past its range. A negative example that holds just this number was aimed at the range. */
  readonly justBeyond?: string;
  /** It is, or holds, a well-known format. */
  readonly isKnown?: boolean;
  /** How far below the positives' best reading the negatives have pushed it. */
  readonly repairCost?: number;
}

/** The values in one column, read. Most fields end up in no good format, so readings are built only when asked for. */
export interface Field {
  /** That of the best reading. */
  readonly score: number;
  /** Best first. Each matches all of the field's values. */
  readonly readings: () => readonly Reading[];
}

/** A field that can come next, and the value that it takes from the start of each text. */
export interface Cut {
  readonly values: readonly string[];
  readonly field: Field;
}

export type ReadValues = (values: readonly string[]) => Field;

export function lazyField(score: number, build: () => readonly Reading[]): Field {
  let readings: readonly Reading[] | undefined;
  return { score, readings: () => (readings ??= build().toSorted((a, b) => b.score - a.score)) };
}

export function fieldOf(readings: readonly Reading[]): Field {
  return lazyField(Math.max(...readings.map(({ score }) => score)), () => readings);
}

/** The same field at a cost, and perhaps in other surroundings. */
export function wrapped(field: Field, cost: number, wrap: (shape: Shape) => Shape = (shape) => shape): Field {
  return lazyField(field.score - cost, () =>
    field.readings().map((reading) => ({ ...reading, shape: wrap(reading.shape), score: reading.score - cost })),
  );
}

/** Several ways to read the same values, as one field. */
export function merged(fields: readonly Field[]): Field {
  return lazyField(Math.max(...fields.map(({ score }) => score)), () => fields.flatMap(({ readings }) => readings()));
}

/** What a pattern with a `^` takes from each text, if it takes something from all. */
export function takeFromAll(texts: readonly string[], start: RegExp): string[] | undefined {
  const values: string[] = [];
  for (const text of texts) {
    const value = start.exec(text)?.[0];
    if (!value) return undefined;
    values.push(value);
  }
  return values;
}

export function distinct<Value>(values: readonly Value[]): Value[] {
  return [...new Set(values)];
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The log probability of draws from an urn that favours what it gave before. `fresh` is the chance of a new draw. */
export function urnScore<Value>(draws: readonly Value[], fresh: (draw: Value) => number, novelty = 2): number {
  const counts = new Map<Value, number>();
  return sum(
    draws.map((draw, earlier) => {
      const count = counts.get(draw) ?? 0;
      counts.set(draw, count + 1);
      return Math.log((count + novelty * fresh(draw)) / (earlier + novelty));
    }),
  );
}
