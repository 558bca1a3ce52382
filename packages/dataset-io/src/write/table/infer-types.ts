// Finds the narrowest type from which every value of a column comes back as it was.
//
//     1, null, 2          int64
//     1, 2.5              json: as floats, the 1 would come back as 1.0
//     [{a: 1}], [{b: 2}]  a list of structs of a and b
import type { ColumnType } from "../column-types.js";

/** What is known of a type so far. `undefined` is a place that has held only null. */
export type Inferred =
  undefined | "bool" | "int64" | "float64" | "string" | "json" | { list: Inferred } | { struct: Map<string, Inferred> };

const MOST_FIELDS = 32;

/** The type that holds both the values so far and one more, given as JSON. It is `json` unless nothing would be lost. */
export function widenColumn(known: Inferred, json: string): Inferred {
  if (known === "json") return known;
  if (json.startsWith('"')) return merge(known, "string");
  if (/^-?\d+$/.test(json)) return BigInt.asIntN(64, BigInt(json)) === BigInt(json) ? merge(known, "int64") : "json";
  if (/^-?(\d|NaN|Infinity)/.test(json)) return merge(known, "float64");
  try {
    const value: unknown = JSON.parse(json);
    // A nested float such as 100.0, a huge integer or a numeric key would not come back from a table as it was.
    return typeof value === "object" && JSON.stringify(value) !== json ? "json" : widen(known, value, 0);
  } catch {
    return "json";
  }
}

function merge(known: Inferred, scalar: Inferred): Inferred {
  return known === undefined || known === scalar ? scalar : "json";
}

function widen(known: Inferred, value: unknown, depth: number): Inferred {
  if (value === null || known === "json") return known;
  if (typeof value === "number") return merge(known, Number.isSafeInteger(value) ? "int64" : "float64");
  if (typeof value !== "object") return merge(known, typeof value === "string" ? "string" : "bool");
  if (Array.isArray(value)) {
    if (known !== undefined && (typeof known === "string" || !("list" in known))) return "json";
    const list = value.reduce<Inferred>((type, item) => widen(type, item, depth), known?.list);
    return list === "json" ? list : { list };
  }
  if (known !== undefined && (typeof known === "string" || !("struct" in known))) return "json";
  const entries = Object.entries(value);
  const struct = known?.struct ?? new Map<string, Inferred>();
  // Turns may differ in their keys. Deeper down, as in a tool's schema, padding with nulls would change the meaning.
  const differs = known !== undefined && entries.map(([name]) => name).join() !== [...struct.keys()].join();
  if (entries.length === 0 || (depth > 0 && differs)) return "json";
  for (const [name, field] of entries) {
    struct.set(name, field === null ? "json" : widen(struct.get(name), field, depth + 1));
    if (struct.get(name) === "json") return "json";
  }
  // Keys that keep changing, such as ids, are data. A field for each would make the table grow as the square of its rows.
  return struct.size > MOST_FIELDS ? "json" : { struct };
}

export function settle(inferred: Inferred): ColumnType {
  if (typeof inferred !== "object") return inferred ?? "string";
  if ("list" in inferred) return { list: settle(inferred.list) };
  return { struct: Object.fromEntries(Array.from(inferred.struct, ([name, field]) => [name, settle(field)])) };
}
