import { type OptionNames, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { checkOption, LabelError } from "../label-error.js";
import { asColumns, type Columns } from "../rows/columns.js";
import { readPictureNames } from "../rows/pictures.js";
import { checkQaOptions, type QaRowOptions, type QaWindow } from "../rows/qa-window.js";
import { isTokenizedRow, type ReadRow, readRow, readSource, splitExamples } from "../rows/read-row.js";
import type { Sequence } from "../rows/sequence.js";
import type { RowView, ViewPart } from "./row-view.js";
import { viewTokens } from "./view-tokens.js";

const QA_ROW_OPTIONS: OptionNames<QaRowOptions> = { paddingSide: true };

/**
 * Every token of a row, with its text and what the trainer does with it. The row may be plain, packed, a preference
 * pair (as ids or as text), a KTO row, tagged words or a question-answering feature, from a file or straight from an encoder.
 *
 * @example
 * viewRow(gpt2, { input_ids: [15496, 995], labels: [-100, 995] }).parts[0].tokens;
 * // [{ id: 15496, label: -100, text: "Hello", kind: "masked", … }, { id: 995, text: " world", kind: "trained", … }]
 */
export function viewRow(tokenizer: Tokenizer, row: object, options: QaRowOptions = {}): RowView {
  checkOption.known(options, QA_ROW_OPTIONS);
  checkQaOptions(options);
  const read = readRow(tokenizer, encodePair(tokenizer, asColumns(row)), options);
  if (read.qa?.fault) throw new LabelError("invalid-row", read.qa.fault.reason);
  return viewReadRow(tokenizer, read);
}

export function viewReadRow(tokenizer: Tokenizer, { columns, sequences, qa }: ReadRow): RowView {
  const mismatch = sequences.find((sequence) => sequence.mismatch)?.mismatch;
  if (mismatch) {
    throw new LabelError("length-mismatch", phrase`${mismatch}. Cut and pad all of a row's columns together.`);
  }
  const parts = qa
    ? viewQaWindow(tokenizer, sequences[0], qa)
    : sequences.flatMap((sequence, index) => viewSequence(tokenizer, columns, sequence, index === 0));
  const source = parts.some((part) => part.source) ? undefined : readSource(columns, 0);
  const pictures = readPictureNames(columns);
  return { parts, ...(source && { source }), ...(pictures?.length && { pictures }) };
}

/** Options of `viewRows`. */
export interface ViewRowsOptions extends QaRowOptions {
  /** The most rows to view. Default: 5. */
  readonly count?: number;
}

const VIEW_ROWS_OPTIONS: OptionNames<ViewRowsOptions> = { count: true, paddingSide: true };

/** Views of the first rows, titled with their numbers. No row past those is read. */
export function viewRows(tokenizer: Tokenizer, rows: Iterable<object>, options: ViewRowsOptions = {}): RowView[] {
  checkOption.known(options, VIEW_ROWS_OPTIONS);
  const count = checkOption.count("count", options.count ?? 5, 1, Number.POSITIVE_INFINITY);
  const views: RowView[] = [];
  for (const row of rows) {
    if (
      views.push({ title: `row ${views.length}`, ...viewRow(tokenizer, row, { paddingSide: options.paddingSide }) }) ===
      count
    )
      break;
  }
  return views;
}

function viewSequence(tokenizer: Tokenizer, row: Columns, sequence: Sequence, withPrompt: boolean): ViewPart[] {
  const { name, promptLength = 0 } = sequence;
  const examples = splitExamples(sequence, { start: promptLength, end: sequence.ids.length });
  const parts = examples.map((range, index): ViewPart => {
    const tokens = viewTokens(tokenizer, sequence, range);
    if (examples.length === 1) return { ...(name && { name }), tokens };
    const source = readSource(row, index);
    return { name: `example ${index + 1} of ${examples.length}`, ...(source && { source }), tokens };
  });
  if (!withPrompt || promptLength === 0) return parts;
  return [{ name: "prompt", tokens: viewTokens(tokenizer, sequence, { start: 0, end: promptLength }) }, ...parts];
}

function viewQaWindow(tokenizer: Tokenizer, sequence: Sequence, qa: QaWindow): ViewPart[] {
  const tokens = viewTokens(tokenizer, sequence, { start: 0, end: sequence.ids.length }, qa);
  if (!qa.texts) return [{ tokens }];
  const { question, context } = qa.texts;
  const names = ["question", `context${describeLabel(qa)}`];
  if (context.start < question.start) names.reverse();
  const second = Math.max(question.start, context.start);
  return [
    { name: names[0], tokens: tokens.slice(0, second) },
    { name: names[1], tokens: tokens.slice(second) },
  ];
}

function describeLabel({ span, texts, sketchLabel }: QaWindow): string {
  if (span && texts) {
    const isInContext = span.first >= texts.context.start && span.first < texts.context.end;
    return isInContext ? `, answer at tokens ${span.first} to ${span.last}` : ", labelled as holding no answer";
  }
  if (sketchLabel === undefined) return "";
  return sketchLabel === 0 ? ", labelled answerable" : ", labelled unanswerable";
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
