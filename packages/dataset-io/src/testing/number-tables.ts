// Made-up tables with every shape of column that the kernel writes.
import fc from "fast-check";
import type { Row } from "../row.js";
import type { ColumnTypes } from "../write/column-types.js";

export const NUMBER_TYPES: ColumnTypes = {
  ids: { list: "int32" },
  mask: { list: "int8" },
  scores: { list: "float32" },
  spans: "pairs",
  groups: { list: { list: "int32" } },
  rows: { list: "int64" },
  names: { list: "string" },
  row: "int64",
  size: "int32",
  flag: "int8",
  score: "float32",
  name: "string",
};

/** Runs of equal values between others, as labels have. */
function runs(item: fc.Arbitrary<number>, lengths = [1, 1, 1, 2, 7, 8, 9, 16, 70]): fc.Arbitrary<number[]> {
  const run = fc.tuple(item, fc.constantFrom(...lengths));
  return fc
    .array(run, { maxLength: 24, size: "max" })
    .map((all) => all.flatMap(([value, count]) => Array(count).fill(value)));
}

/** Each table has its own range of integers, so that every width of packing is met. */
export const numberTables: fc.Arbitrary<Row[]> = fc
  .tuple(fc.integer({ min: 0, max: 31 }), fc.constantFrom(1, 2, 3, 5, 33, 129, 130, 260))
  .chain(([bits, length]) => {
    const integer = fc.integer({ min: -(2 ** bits), max: 2 ** bits - 1 });
    const float = fc.integer({ min: -999, max: 999 }).map((eighths) => eighths / 8);
    const name = fc.constantFrom("", "a.jsonl", "é😀", "long".repeat(5 * bits));
    const lists = fc.record({
      ids: fc.option(runs(fc.oneof(integer, fc.constant(-100)))),
      mask: fc.option(runs(fc.nat(bits % 4 === 3 ? 2 : 1), bits % 2 === 1 ? [1, 15, 16, 17, 64, 200] : undefined)),
      scores: fc.option(runs(float)),
      spans: fc.option(fc.array(fc.option(fc.tuple(fc.nat(), fc.nat())))),
      groups: fc.option(fc.array(fc.option(fc.array(integer)))),
      rows: fc.option(fc.array(integer)),
      names: fc.option(fc.array(fc.option(name, { freq: 50 }))),
    });
    const singles = fc.record({
      row: fc.option(bits === 31 ? fc.maxSafeInteger() : integer, { freq: 200 }),
      size: fc.option(integer),
      flag: fc.option(fc.integer({ min: -128, max: 127 })),
      score: fc.option(float),
      name: fc.option(name),
    });
    return fc
      .tuple(
        fc.array(lists, { minLength: 1, maxLength: 4 }),
        fc.array(singles, { minLength: length, maxLength: length }),
      )
      .map(([some, all]) => all.map((row, at): Row => ({ ...some[at % some.length], ...row })));
  });

/** The rows as a job gives them: every other one has typed arrays, and flat pairs. */
export function withTypedArrays(rows: readonly Row[]): Row[] {
  return rows.map((row, at) => {
    const { ids, mask, spans } = row as { ids: number[] | null; mask: number[] | null; spans: number[][] | null };
    if (at % 2 === 1) return row;
    const flat = spans?.flatMap((pair) => pair ?? [-1, -1]);
    return {
      ...row,
      ids: ids && Int32Array.from(ids),
      mask: mask && Uint8Array.from(mask),
      spans: flat ? new (at % 4 === 0 ? Int32Array : Uint32Array)(flat) : null,
    };
  });
}
