// The names of the labels, in the order of their ids: given, or found in the input and sorted, as the `transformers`
// example script finds them.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isRecord, notice, option, phrase } from "@x/contracts";
import { createRowParser, type InputFile, splitKindOf } from "@x/dataset-io";
import { openSource, pathsOf, type Source } from "../../inputs/inputs.js";
import { isText } from "../../options/kinds.js";
import type { InputOptions } from "../../options/rows.js";
import { optionError, problemOf, rowError } from "../../pipeline-error.js";
import type { JobInput } from "../../run/mapping.js";
import type { Run } from "../../run/run.js";
import { readTextFile } from "../../setup/read-text-file.js";
import { readAnnotation } from "./annotations.js";
import type { ColumnOptions } from "./conll.js";
import type { Annotation, Unannotated } from "./spans.js";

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

type SearchOptions = InputOptions & ColumnOptions & { readonly saveLabels?: string };

/**
 * It reads the whole input, whatever the shard, and then its other splits, so that all get the same ids. There are none
 * where tags are ids.
 */
export async function findLabelNames(options: SearchOptions, input: JobInput, run: Run): Promise<string[] | undefined> {
  const { columns, jsonColumns, listColumn } = input;
  const usualParser = createRowParser({ columns, jsonColumns, listColumn });
  const parseRow = input.wrapParser?.(usualParser) ?? usualParser;
  const found = new Set<string>();
  let [firstFault, goodRows]: [Error | undefined, number] = [undefined, 0];

  async function search(source: Source, files: readonly InputFile[] = source.files): Promise<void> {
    for await (const { file, rows } of source.read(undefined, files)) {
      run.checkSignal();
      for (const { content, row, line } of rows) {
        try {
          const tags = tagsOf(readAnnotation(parseRow(content), options));
          goodRows++;
          if (found.size === 0 && tags.some((tag) => !isText(tag) && tag >= 0)) return;
          for (const tag of tags) if (isText(tag)) found.add(tag);
        } catch (error) {
          // The run itself reports a bad row.
          const problem = problemOf(error);
          if (!problem) throw error;
          firstFault ??= rowError(problem, { file, row, line });
        }
      }
    }
  }

  const source = await openSource(options, { input, purpose: run.purpose }, run);
  if (!source.canReadAgain && !(source.files.length === 0 && Array.isArray(options.inputs))) return undefined;
  await search(source);
  if (goodRows === 0 && firstFault && (options.onError !== "skip" || options.saveLabels !== undefined))
    throw firstFault;
  if (found.size === 0) return undefined;

  const searched = new Set(source.files.map(({ path }) => resolve(path)));
  for (const path of new Set(pathsOf(options.inputs).flatMap((each) => [each, ...otherSplitsOf(each)]))) {
    try {
      const others = await openSource({ ...options, inputs: [path], split: "all" }, { input });
      const files = others.files.filter((file) => searched.size < searched.add(resolve(file.path)).size);
      if (files.length > 0) await search(others, files);
    } catch (error) {
      // A split that cannot be read gets no ids at all, so none can disagree with these.
      run.checkSignal();
      if (!problemOf(error)) throw error;
    }
  }
  const message = phrase`the ids of the ${found.size} labels follow from this dataset. To give other data the same, keep them with ${option("saveLabels")}, and give them as ${option("labels")}`;
  if (options.saveLabels === undefined) run.notify(notice("labels-found", message));
  return [...found].sort();
}

/** The files or folders beside this one whose names differ only in the split, as `ner-dev.conll` and `ner-train.conll` do. */
function otherSplitsOf(path: string): string[] {
  const shapeOf = (name: string): string =>
    name.replace(/\p{L}+/gu, (word) => (splitKindOf(word) || /^test[ab]$/.test(word) ? "*" : word));
  const [folder, shape] = [dirname(path), shapeOf(basename(path))];
  if (shape === basename(path) || !existsSync(path)) return [];
  return readdirSync(folder)
    .filter((name) => shapeOf(name) === shape)
    .map((name) => join(folder, name));
}

function tagsOf(annotation: Annotation | Unannotated): readonly (string | number)[] {
  if ("dropReason" in annotation) return [];
  if ("tags" in annotation) return annotation.tags;
  const tags = ["O"];
  for (const { label } of annotation.spans) tags.push(`B-${label}`, `I-${label}`);
  return tags;
}
