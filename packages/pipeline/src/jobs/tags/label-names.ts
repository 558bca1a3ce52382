// The names of the labels, in the order of their ids: given, or found in the input and sorted, as the `transformers`
// example script finds them.
import { notice, option, phrase } from "@x/contracts";
import { createRowParser } from "@x/dataset-io";
import { openSource } from "../../inputs/inputs.js";
import { isRecord, isText } from "../../options/kinds.js";
import type { InputOptions } from "../../options/rows.js";
import { optionError, problemOf } from "../../pipeline-error.js";
import type { JobInput } from "../../run/mapping.js";
import type { Run } from "../../run/run.js";
import { readTextFile } from "../../setup/read-text-file.js";
import { type Annotation, readAnnotation } from "./annotations.js";
import type { ColumnOptions } from "./conll.js";

/** A list, or a file: a name on each line, a JSON list, or JSON with `id2label`, as a model's `config.json` is. */
export function readLabelNames(labels: string | readonly string[]): string[] {
  const names = isText(labels) ? parseLabelFile(readTextFile(labels)) : [...labels];
  if (names.length > 0 && names.every(isText) && new Set(names).size === names.length) return names;
  throw optionError(phrase`${option("labels")} must have one name for each id from 0 on, and no name twice`);
}

function parseLabelFile(text: string): unknown[] {
  if (!/^\s*(\{|\[\s*")/.test(text))
    return text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  try {
    const json = JSON.parse(text);
    const byId = isRecord(json.id2label) ? json.id2label : json;
    return Object.keys(byId).map((_, id) => byId[id]);
  } catch (cause) {
    throw optionError(phrase`the file of ${option("labels")} is not valid JSON: ${(cause as Error).message}`);
  }
}

export function labelsJson(names: readonly string[]): string {
  const label2id = Object.fromEntries(names.map((name, id) => [name, id]));
  return `${JSON.stringify({ id2label: { ...names }, label2id }, null, 2)}\n`;
}

/** It reads the whole input, whatever the shard, so that all shards agree. There are none where tags are ids. */
export async function findLabelNames(
  options: InputOptions & ColumnOptions & { readonly saveLabels?: string },
  input: JobInput,
  run: Run,
): Promise<string[] | undefined> {
  const source = await openSource(options, { input, purpose: run.purpose }, run);
  if (!source.canReadAgain && !(source.files.length === 0 && Array.isArray(options.inputs))) return undefined;
  const parseRow = createRowParser({ jsonColumns: input.jsonColumns });
  const found = new Set<string>();
  for await (const { rows } of source.read()) {
    run.checkSignal();
    for (const { content } of rows) {
      const tags = tagsOf(() => readAnnotation(parseRow(content), options));
      if (found.size === 0 && typeof tags[0] === "number") return undefined;
      for (const tag of tags) if (isText(tag)) found.add(tag);
    }
  }
  if (found.size === 0) return undefined;
  const message = phrase`the ids of the ${found.size} labels follow from this input alone. So that other splits get the same, keep them with ${option("saveLabels")}, and give them as ${option("labels")}`;
  if (options.saveLabels === undefined) run.notify(notice("labels-found", message));
  return [...found].sort();
}

/** None for a bad row, which the run itself reports. */
function tagsOf(read: () => Annotation): readonly (string | number)[] {
  try {
    const annotation = read();
    if ("tags" in annotation) return annotation.tags;
    return ["O", ...annotation.spans.flatMap(({ label }) => [`B-${label}`, `I-${label}`])];
  } catch (error) {
    if (problemOf(error)) return [];
    throw error;
  }
}
