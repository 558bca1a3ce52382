import type { Tokenizer } from "@x/tokenizer-adapter";
import { LabelError } from "../label-error.js";
import { asColumns, type Columns, findColumn, isList, readIntegers } from "./columns.js";
import { IGNORED, type Sequence } from "./sequence.js";

const LOSS_MASKS: readonly string[] = ["completion_mask", "assistant_masks", "loss_mask"];
const SIDES: readonly string[] = ["chosen", "rejected", "completion"];

/** Whether a row has token ids under one of the column names that trainers use. */
export function isTokenizedRow(row: unknown): boolean {
  if (typeof row !== "object" || row === null) return false;
  return findColumn(row as Columns, "input_ids", ...SIDES.flatMap(idColumns)) !== undefined;
}

/** What a model is given for a row, whichever trainer wrote it. */
export function readSequences(tokenizer: Tokenizer, value: unknown): Sequence[] {
  const row = asColumns(value);
  const sides = SIDES.flatMap((side) => readSide(row, side) ?? []);
  const ids = readIntegers(row, "input_ids");
  // Axolotl's ORPO rows keep the chosen side in input_ids.
  if (ids && sides.length === 1 && sides[0].name === "rejected")
    return [{ ...read(row, ids), name: "chosen" }, ...sides];
  if (ids) return tokenizer.config.isEncoderDecoder ? splitTarget(read(row, ids)) : [read(row, ids)];
  if (sides.length > 0) return sides;
  const names = Object.keys(row)
    .slice(0, 8)
    .map((name) => JSON.stringify(name.slice(0, 40)));
  throw new LabelError(
    "not-tokenized",
    `The row has no input_ids (its columns: ${names.join(", ") || "none"}). Tokenize the dataset first.`,
  );
}

function idColumns(side: string): string[] {
  return [`${side}_input_ids`, `${side}_ids`];
}

function read(row: Columns, ids: Int32Array, prefix = ""): Sequence {
  let mismatch: string | undefined;
  function aligned(name: string): Int32Array | undefined {
    const column = readIntegers(row, prefix + name);
    if (column && column.length !== ids.length) {
      mismatch ??= `${prefix}${name} has ${column.length} values for ${ids.length} ids`;
    }
    return column;
  }
  // A classifier's label is one number, and says nothing about tokens.
  const isClassLabel = ["number", "bigint", "boolean"].includes(typeof row[`${prefix}labels`]);
  let labels = isClassLabel ? undefined : aligned("labels");
  for (const name of LOSS_MASKS) {
    const mask = aligned(name);
    if (mask) labels = (labels ?? ids).map((label, at) => (mask[at] ? label : IGNORED));
  }
  const attentionMask = aligned("attention_mask");
  const boundaries = findBoundaries(aligned("position_ids"), readIntegers(row, `${prefix}seq_lengths`), attentionMask);
  return { ids, labels, attentionMask, boundaries, mismatch };
}

/** Packers mark examples by restarting the positions, by listing lengths, or by numbering them in the mask. */
function findBoundaries(positions?: Int32Array, lengths?: Int32Array, mask?: Int32Array): number[] {
  const boundaries: number[] = [];
  if (positions) {
    for (let at = 1; at < positions.length; at++) if (positions[at] < positions[at - 1]) boundaries.push(at);
  } else if (lengths) {
    for (const length of lengths.subarray(0, -1)) if (length > 0) boundaries.push((boundaries.at(-1) ?? 0) + length);
  } else if (mask) {
    for (let at = 1; at < mask.length; at++) if (mask[at] > 1 && mask[at] !== mask[at - 1]) boundaries.push(at);
  }
  return boundaries;
}

/** A side either has labels and holds its prompt, or follows the prompt's column and is trained whole. */
function readSide(row: Columns, name: string): Sequence | undefined {
  const side = readIntegers(row, ...idColumns(name));
  if (!side) return undefined;
  const prompt = readIntegers(row, ...idColumns("prompt"));
  if (!prompt || isList(row[`${name}_labels`])) {
    const holdsPrompt = prompt?.every((id, at) => side[at] === id);
    return { ...read(row, side, `${name}_`), name, promptLength: holdsPrompt ? prompt?.length : undefined };
  }
  const ids = new Int32Array(prompt.length + side.length);
  ids.set(prompt);
  ids.set(side, prompt.length);
  return {
    name,
    ids,
    labels: ids.slice().fill(IGNORED, 0, prompt.length),
    boundaries: [],
    promptLength: prompt.length,
  };
}

/** An encoder-decoder model's labels are a text of their own, not one label for each input token. */
function splitTarget(sequence: Sequence): Sequence[] {
  const { ids, labels, attentionMask } = sequence;
  if (!labels || (!sequence.mismatch && labels.every((label, at) => label === IGNORED || label === ids[at]))) {
    return [sequence];
  }
  const target = labels.filter((label) => label !== IGNORED);
  return [
    { ...read({ attention_mask: attentionMask }, ids), name: "input" },
    { name: "target", ids: target, labels: target, boundaries: [] },
  ];
}
