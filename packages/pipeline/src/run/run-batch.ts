// The work that threads share out: parse a batch of rows, map each, and encode what they give.
import { describePlace, type Notice, option, type Problem, phrase, quote } from "@x/contracts";
import {
  type ColumnTypes,
  createEncoder,
  createRowParser,
  describeRaw,
  type EncodedRows,
  type EncodeOptions,
  megatronIds,
  type OutputFormat,
  type RawBatch,
  type RawContent,
  type Row,
  type RowPlace,
  rawSize,
} from "@x/dataset-io";
import type { Reject } from "../outputs/rejects.js";
import { PipelineError, problemOf } from "../pipeline-error.js";
import type { JobOutput, Mapping, PlaceColumns } from "./mapping.js";
import { addCause, emptyTally, RowNotes, type Tally } from "./report.js";
import type { RunOptions } from "./run.js";

/** What every thread must know of a run, as plain data. */
export interface BatchSettings {
  /** What the sink takes: the mapping's summary alone, its items, the rows for them, or those rows encoded in a format. */
  readonly gives: "summary" | "items" | "rows" | OutputFormat;
  readonly types?: ColumnTypes;
  /** The columns of a table whose schema is settled. Each row gets them all, and may have no other. */
  readonly columns?: readonly string[];
  readonly skipsBadRows?: boolean;
  readonly keepsRejects?: boolean;
  readonly namesFiles?: boolean;
  /** A row of a log also gets the line of its first trained answer. */
  readonly namesLines?: boolean;
  readonly joinsSplits?: boolean;
}

/** What became of a batch. The settings' `gives` says which of `items`, `rows` and `encoded` holds its output. */
export interface BatchResult<Item = object> {
  readonly items: readonly { readonly item: Item; readonly place: PlaceColumns }[];
  readonly rows: readonly Row[];
  readonly encoded?: EncodedRows;
  readonly rejects: readonly Reject[];
  readonly tally: Tally;
  /** What the mapping's `summarize` gave. */
  readonly summary?: unknown;
  /** The bad row that ended the batch. */
  readonly failure?: { readonly place: RowPlace; readonly reason: Problem };
  /** Whether a row was so long that each step on it may take seconds. */
  readonly isLong: boolean;
}

/** A batch's result in the making. */
interface Outcome<Item> {
  readonly items: BatchResult<Item>["items"][number][];
  readonly rows: Row[];
  readonly rejects: Reject[];
  readonly tally: Tally;
  failure: BatchResult["failure"];
  isLong: boolean;
}

export type BatchRunner<Item = object> = (batch: RawBatch) => Promise<BatchResult<Item>>;

/** The slowest tokenizers take about a third of a second for this many bytes. */
const LONG_ROW_SIZE = 2 ** 20;

export function encodeOptionsOf<Item>(output: JobOutput<Item> | undefined, settings: BatchSettings): EncodeOptions {
  const { types, columns } = settings;
  return { types, columns, vocabularySize: output?.vocabularySize, infersOthers: output?.keepsColumns };
}

export async function createBatchRunner<Item extends object>(
  mapping: Mapping<Item>,
  settings: BatchSettings,
  runLongStep?: RunOptions["runLongStep"],
): Promise<BatchRunner<Item>> {
  const { input = {}, output = {} } = mapping;
  const { exact, jsonColumns, listColumn } = input;
  const { gives, columns, namesFiles } = settings;
  const usualParser = createRowParser({ exact, columns: input.columns, jsonColumns, listColumn });
  const parseRow = input.wrapParser?.(usualParser) ?? usualParser;
  const isFormat = gives !== "summary" && gives !== "items" && gives !== "rows";
  const encode = isFormat ? await createEncoder(gives, encodeOptionsOf(output, settings)) : undefined;

  function mapChosen(row: Row, notes: RowNotes): ReturnType<typeof mapping.mapRow> {
    return input?.where?.(row, notes) === false ? [] : mapping.mapRow(row, notes);
  }

  function rowOf(item: Item, place: RowPlace): Row {
    const own = output.toRow ? output.toRow(item) : (item as Row);
    const { file, row: index } = place;
    let row = output.addsPlace === false ? own : namesFiles ? { file, row: index, ...own } : { row: index, ...own };
    if (settings.namesLines && output.addsPlace !== false) row = { file, row: index, line: place.line ?? null, ...own };
    if (output.marksSplits && settings.joinsSplits) {
      row = { ...own, ...(own.file !== undefined && { original_file: own.file }), file };
    }
    // The encoder would refuse the whole batch, and could not say for which row.
    if (gives === "bin") megatronIds(row);
    return columns ? fitToTable(row, columns, output) : row;
  }

  function mapRaw(content: RawContent, notes: RowNotes, outcome: Outcome<Item>): ReturnType<typeof mapping.mapRow> {
    if (!runLongStep || rawSize(content) <= LONG_ROW_SIZE) return mapChosen(parseRow(content), notes);
    outcome.isLong = true;
    return runLongStep(() => mapChosen(parseRow(content), notes)) as Promise<Item | readonly Item[]>;
  }

  function accept(result: Item | readonly Item[], content: RawContent, notes: RowNotes, outcome: Outcome<Item>): void {
    const given = (Array.isArray(result) ? result : [result]) as readonly Item[];
    const { place } = notes;
    if (gives === "items") {
      const from = settings.namesLines ? place : namesFiles ? { file: place.file, row: place.row } : { row: place.row };
      for (const item of given) outcome.items.push({ item, place: from });
    } else if (gives !== "summary") {
      // None is written if one is refused.
      const made: Row[] = [];
      for (const item of given) made.push(rowOf(item, place));
      for (const row of made) outcome.rows.push(row);
    }
    notes.addTo(outcome.tally, given.length > 0);
    if (given.length === 0) keep(notes.dropReason, content, notes, outcome);
  }

  function refuse(error: unknown, content: RawContent, notes: RowNotes, outcome: Outcome<Item>): void {
    const { place } = notes;
    const reason = problemOf(error);
    if (!reason) throw new Error(`while working on ${describePlace(place)}`, { cause: error });
    if (notes.dropsFor(reason)) {
      addCause(outcome.tally.dropped, notes.dropReason, place);
      keep(notes.dropReason, content, notes, outcome);
    } else if (settings.skipsBadRows) {
      addCause(outcome.tally.rejected, reason, place);
      keep(reason, content, notes, outcome);
    } else outcome.failure = { place, reason };
  }

  function keep(reason: Notice, content: RawContent, { place }: RowNotes, { rejects }: Outcome<Item>): void {
    if (settings.keepsRejects) rejects.push({ place, reason, raw: describeRaw(content) });
  }

  /** It is kept small, and nothing follows its loop, since V8 compiles it while that runs. */
  async function mapBatch({ file, rows }: RawBatch, outcome: Outcome<Item>): Promise<void> {
    for (let at = 0; at < rows.length && !outcome.failure; at++) {
      const { row, line, content } = rows[at];
      const notes = new RowNotes({ file, row, line });
      try {
        const pending = mapRaw(content, notes, outcome);
        accept(pending instanceof Promise ? await pending : pending, content, notes, outcome);
      } catch (error) {
        refuse(error, content, notes, outcome);
      }
      if (input.isDone?.()) break;
    }
  }

  async function runBatch(batch: RawBatch): Promise<BatchResult<Item>> {
    const tally = emptyTally();
    const outcome: Outcome<Item> = { items: [], rows: [], rejects: [], tally, failure: undefined, isLong: false };
    await mapBatch(batch, outcome);
    const { rows, isLong } = outcome;
    const summary = output.summarize?.();
    if (!encode) return { ...outcome, summary };
    return { ...outcome, summary, rows: [], encoded: isLong ? await runLongStep?.(() => encode(rows)) : encode(rows) };
  }

  // A worker is handed several batches at once. They take turns, or one's summary would hold the rows of the others.
  let previous: Promise<unknown> = Promise.resolve();
  return (batch: RawBatch): Promise<BatchResult<Item>> => {
    const result = previous.then(() => runBatch(batch));
    previous = result.then(
      () => {},
      () => {},
    );
    return result;
  };
}

function fitToTable<Item>(row: Row, columns: readonly string[], output: JobOutput<Item>): Row {
  const { keepsColumns, optionalColumn, types = {} } = output;
  for (const name in row) {
    if (row[name] === undefined || columns.includes(name) || (keepsColumns && !Object.hasOwn(types, name))) continue;
    const remedy =
      name === optionalColumn
        ? phrase`Use ${option("keep", name)} to give every row that column`
        : phrase`Keep each kind in a file of its own, or write JSON Lines`;
    throw new PipelineError(
      "other-kind",
      phrase`the row gives the column ${quote(name)}, which the first row does not, and a table holds one kind of row. ${remedy}`,
    );
  }
  for (const name of columns) row[name] ??= null;
  return row;
}
