import type { Tokenizer } from "@x/tokenizer-adapter";
import { checkCount, LabelError } from "../label-error.js";
import { asColumns, type Columns } from "../rows/columns.js";
import { isTokenizedRow, readSequences } from "../rows/read-sequences.js";
import { type Sequence, splitExamples } from "../rows/sequence.js";
import type { RowView, ViewPart } from "./row-view.js";
import { isQaFeature, viewQaFeature } from "./view-qa-feature.js";
import { viewTokens } from "./view-tokens.js";

/**
 * Every token of a row, with its text and what the trainer does with it. The row may be plain, packed, a preference
 * pair (as ids or as text), a KTO row or a question-answering feature.
 *
 * @example
 * viewRow(gpt2, { input_ids: [15496, 995], labels: [-100, 995] }).parts[0].tokens;
 * // [{ id: 15496, label: -100, text: "Hello", kind: "masked", … }, { id: 995, text: " world", kind: "trained", … }]
 */
export function viewRow(tokenizer: Tokenizer, row: object): RowView {
  const columns = encodePair(tokenizer, asColumns(row));
  const sequences = readSequences(tokenizer, columns);
  const mismatch = sequences.find((sequence) => sequence.mismatch)?.mismatch;
  if (mismatch) throw new LabelError("length-mismatch", `${mismatch}. Cut and pad all of a row's columns together.`);
  const parts = sequences.flatMap((sequence, index) => viewSequence(tokenizer, sequence, index === 0));
  return { parts: (isQaFeature(columns) && viewQaFeature(tokenizer, columns, parts[0].tokens)) || parts };
}

/** Options of `viewRows`. */
export interface ViewRowsOptions {
  /** The most rows to view. Default: 5. */
  readonly count?: number;
}

/** Views of the first rows, titled with their numbers. No row past those is read. */
export function viewRows(tokenizer: Tokenizer, rows: Iterable<object>, { count = 5 }: ViewRowsOptions = {}): RowView[] {
  checkCount("count", count, 1);
  const views: RowView[] = [];
  for (const row of rows) {
    if (views.push({ title: `row ${views.length}`, ...viewRow(tokenizer, row) }) === count) break;
  }
  return views;
}

function viewSequence(tokenizer: Tokenizer, sequence: Sequence, withPrompt: boolean): ViewPart[] {
  const { name, promptLength = 0 } = sequence;
  const examples = splitExamples(sequence, { start: promptLength, end: sequence.ids.length });
  const parts = examples.map((range, index): ViewPart => {
    const partName = examples.length > 1 ? `example ${index + 1} of ${examples.length}` : name;
    return { ...(partName && { name: partName }), tokens: viewTokens(tokenizer, sequence, range) };
  });
  if (!withPrompt || promptLength === 0) return parts;
  return [{ name: "prompt", tokens: viewTokens(tokenizer, sequence, { start: 0, end: promptLength }) }, ...parts];
}

/** Tokenizes a pair of texts as TRL's DPO trainer does: no special token is added but an EOS after each answer. */
function encodePair(tokenizer: Tokenizer, row: Columns): Columns {
  const { prompt, chosen, rejected } = row;
  if (typeof prompt !== "string" || typeof chosen !== "string" || typeof rejected !== "string") return row;
  if (isTokenizedRow(row)) return row;
  const encode = (text: string): number[] => [...tokenizer.encode(text, { addSpecialTokens: false }).ids];
  const { eos } = tokenizer.specialTokens;
  const answer = (text: string): number[] =>
    eos && !text.trimEnd().endsWith(eos.text) ? [...encode(text), eos.id] : encode(text);
  return { prompt_ids: encode(prompt), chosen_ids: answer(chosen), rejected_ids: answer(rejected) };
}
