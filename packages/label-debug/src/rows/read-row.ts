// Trainers lay out their rows in many ways: labels or a mask, padded or packed, one text or a prompt with answers.
// This file reads them all as sequences, which is all that the views and the audit know.
import { IGNORED_LABEL, type Phrase, phrase, quote } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { LabelError } from "../label-error.js";
import { hasClassLabels } from "./class-labels.js";
import { asColumns, asInteger, type Columns, findColumn, isList, readIntegers } from "./columns.js";
import { type QaRowOptions, type QaWindow, readQaWindow } from "./qa-window.js";
import type { Sequence, TokenRange } from "./sequence.js";

/** A row as the checks and the views know it. */
export interface ReadRow {
  readonly columns: Columns;
  readonly sequences: readonly Sequence[];
  readonly qa?: QaWindow;
}

/** Where a tokenized row came from, by its own `row`, `file` and `dataset` columns. */
export interface RowSource {
  /** Counted from 0. */
  readonly row: number;
  readonly file?: string;
  readonly dataset?: string;
}

const LOSS_MASKS: readonly string[] = ["completion_mask", "assistant_masks", "loss_mask"];
const SIDES = ["chosen", "rejected", "completion"] as const;
const ID_COLUMNS = {
  prompt: ["prompt_input_ids", "prompt_ids"],
  chosen: ["chosen_input_ids", "chosen_ids"],
  rejected: ["rejected_input_ids", "rejected_ids"],
  completion: ["completion_input_ids", "completion_ids"],
} as const;

/** Whether a value has token ids: under a column name that trainers use, or as an encoder's sample. */
export function isTokenizedRow(row: unknown): boolean {
  if (typeof row !== "object" || row === null || isList(row)) return false;
  return findColumn(asColumns(row), "input_ids", ...Object.values(ID_COLUMNS).flat()) !== undefined;
}

export function readRow(tokenizer: Tokenizer, columns: Columns, options: QaRowOptions): ReadRow {
  const sequences = readSequences(tokenizer, columns);
  return { columns, sequences, qa: readQaWindow(tokenizer, columns, sequences[0], options) };
}

/** What a model is given for a row, whichever trainer wrote it. */
function readSequences(tokenizer: Tokenizer, row: Columns): Sequence[] {
  const sides = SIDES.map((side) => readSide(row, side)).filter((side) => side !== undefined);
  const ids = readIntegers(row, "input_ids");
  if (ids) {
    const sequence = readSequence(row, ids);
    // Axolotl's ORPO rows keep the chosen side in input_ids.
    if (sides.length === 1 && sides[0].name === "rejected") return [{ ...sequence, name: "chosen" }, ...sides];
    if (hasClassLabels(tokenizer, sequence)) return [{ ...sequence, hasClasses: true }];
    return tokenizer.config.isEncoderDecoder ? splitTarget(sequence) : [sequence];
  }
  if (sides.length > 0) return sides;
  const prompt = readIntegers(row, ...ID_COLUMNS.prompt);
  if (prompt) return [{ name: "prompt", ids: prompt, boundaries: [] }];
  const names = Object.keys(row).slice(0, 8).map(quote).join(", ") || "none";
  throw new LabelError(
    "not-tokenized",
    phrase`The row has no input_ids (its columns: ${names}). Tokenize the dataset first.`,
  );
}

function readSequence(row: Columns, ids: Int32Array, prefix = ""): Sequence {
  let mismatch: Phrase | undefined;
  function aligned(name: string): Int32Array | undefined {
    const column = readIntegers(row, prefix + name);
    if (column && column.length !== ids.length) {
      mismatch ??= phrase`${prefix + name} has ${column.length} values for ${ids.length} ids`;
    }
    return column;
  }
  // A classifier's label is one number, and says nothing about tokens.
  const isClassLabel = asInteger(row[`${prefix}labels`]) !== undefined;
  let labels = isClassLabel ? undefined : aligned("labels");
  for (const name of LOSS_MASKS) {
    const mask = aligned(name);
    if (mask) labels = (labels ?? ids).map((label, at) => (mask[at] ? label : IGNORED_LABEL));
  }
  const attentionMask = aligned("attention_mask");
  const boundaries = findBoundaries(aligned("position_ids"), readIntegers(row, `${prefix}seq_lengths`), attentionMask);
  return { ids, labels, attentionMask, boundaries, mismatch };
}

/** Packers mark examples by listing lengths, by restarting the positions, or by numbering them in the mask. */
function findBoundaries(positions?: Int32Array, lengths?: Int32Array, mask?: Int32Array): number[] {
  const boundaries: number[] = [];
  if (lengths) {
    for (const length of lengths.subarray(0, -1)) if (length > 0) boundaries.push((boundaries.at(-1) ?? 0) + length);
  } else if (positions) {
    for (let at = 1; at < positions.length; at++) if (positions[at] < positions[at - 1]) boundaries.push(at);
  } else if (mask) {
    for (let at = 1; at < mask.length; at++) if (mask[at] > 1 && mask[at] !== mask[at - 1]) boundaries.push(at);
  }
  return boundaries;
}

/** A side either has labels and holds its prompt, or follows the prompt's column and is trained whole. */
function readSide(row: Columns, name: (typeof SIDES)[number]): Sequence | undefined {
  const side = readIntegers(row, ...ID_COLUMNS[name]);
  if (!side) return undefined;
  const prompt = readIntegers(row, ...ID_COLUMNS.prompt);
  if (!prompt || isList(row[`${name}_labels`])) {
    const holdsPrompt = prompt?.every((id, at) => side[at] === id);
    return { ...readSequence(row, side, `${name}_`), name, promptLength: holdsPrompt ? prompt?.length : undefined };
  }
  const ids = new Int32Array(prompt.length + side.length);
  ids.set(prompt);
  ids.set(side, prompt.length);
  const labels = ids.slice().fill(IGNORED_LABEL, 0, prompt.length);
  const mask = name === "completion" ? undefined : readIntegers(row, `${name}_mask`);
  for (const [at, isTrained] of mask?.entries() ?? []) if (!isTrained) labels[prompt.length + at] = IGNORED_LABEL;
  const fits = !mask || mask.length === side.length;
  return {
    name,
    ids,
    labels,
    mismatch: fits ? undefined : phrase`${`${name}_mask`} has ${mask.length} values for ${side.length} ids`,
    boundaries: [],
    promptLength: prompt.length,
  };
}

/** An encoder-decoder model's labels are a text of their own, not one label for each input token. */
function splitTarget(sequence: Sequence): Sequence[] {
  const { ids, labels, attentionMask } = sequence;
  if (!labels || (!sequence.mismatch && labels.every((label, at) => label === IGNORED_LABEL || label === ids[at]))) {
    return [sequence];
  }
  const target = labels.filter((label) => label !== IGNORED_LABEL);
  return [
    { ...readSequence({ attention_mask: attentionMask }, ids), name: "input" },
    { name: "target", ids: target, labels: target, boundaries: [] },
  ];
}

/** The examples that are packed in a range of a sequence; the range itself when nothing is packed. */
export function splitExamples({ boundaries }: Sequence, { start, end }: TokenRange): TokenRange[] {
  const edges = [start, ...boundaries.filter((at) => at > start && at < end), end];
  return edges.slice(1).map((edge, index) => ({ start: edges[index], end: edge }));
}

/** The source of a row or, in a pack, of the example that has this index. */
export function readSource(row: Columns, example: number): RowSource | undefined {
  const cell = (name: string): unknown => {
    const list = row[`${name}s`];
    return isList(list) ? list[example] : row[name];
  };
  const [index, file, dataset] = [asInteger(cell("row")), cell("file"), cell("dataset")];
  if (index === undefined) return undefined;
  return {
    row: index,
    ...(typeof file === "string" && file !== "" && { file }),
    ...(typeof dataset === "string" && dataset !== "" && { dataset }),
  };
}
