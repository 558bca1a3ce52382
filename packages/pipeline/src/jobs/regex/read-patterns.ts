import type { Place } from "@x/contracts";
import { readLines, readRows } from "@x/dataset-io";
import { dataError, problemOf, rowError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";

const DATASET_FILE = /\.(jsonl?|ndjson|csv|tsv|parquet|arrow|feather)(\.\w+)?$/i;

/** A user's patterns, from a list, a dataset or a file of lines. One that cannot be taught is an error with its place. */
export async function readPatterns(source: string | readonly string[]): Promise<string[]> {
  const { sampleTask } = await import("@x/regex-synth");
  const patterns: string[] = [];

  function add(place: Place, read: () => string): void {
    try {
      patterns.push(sampleTask(read(), { examples: "literal", maxExamples: 1 }).target);
    } catch (error) {
      const problem = problemOf(error);
      throw problem ? rowError(problem, place) : error;
    }
  }

  if (typeof source !== "string") {
    for (const [row, pattern] of source.entries()) add({ file: "patterns", row }, () => pattern);
  } else if (DATASET_FILE.test(source)) {
    for await (const { value, ...place } of readRows(source, { columns: ["pattern", "target"] })) {
      add(place, () => textColumn(value, "target" in value && !("pattern" in value) ? "target" : "pattern"));
    }
  } else {
    let line = 0;
    for await (const texts of readLines({ path: source })) {
      for (const text of texts) {
        line++;
        if (text.trim() !== "") add({ file: source, line }, () => text);
      }
    }
  }
  if (patterns.length === 0) throw dataError("there are no patterns to make tasks of");
  return patterns;
}
