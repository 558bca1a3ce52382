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

  return async ({ file, rows: rawRows }: RawBatch): Promise<BatchResult<Item>> => {
    const items: BatchResult<Item>["items"][number][] = [];
    const rows: Row[] = [];
    const rejects: Reject[] = [];
    const tally = emptyTally();
    let failure: BatchResult["failure"];
    let isLong = false;
    function keep(place: RowPlace, reason: Notice, content: RawContent): void {
      if (settings.keepsRejects) rejects.push({ place, reason, raw: describeRaw(content) });
    }

    for (const { row, line, content } of rawRows) {
      const place = { file, row, line };
      const notes = new RowNotes(place);
      try {
        const step = (): ReturnType<typeof mapping.mapRow> => mapChosen(parseRow(content), notes);
        const isLongRow =
          runLongStep !== undefined && ("json" in content ? content.json.length : sizeOf(content)) > LONG_ROW_SIZE;
        isLong ||= isLongRow;
        const pending = isLongRow ? runLongStep(step) : step();
        const result = pending instanceof Promise ? await pending : pending;
        const given = (Array.isArray(result) ? result : [result]) as readonly Item[];
        if (gives === "items") {
          const from = settings.namesLines ? place : namesFiles ? { file, row } : { row };
          for (const item of given) items.push({ item, place: from });
        } else if (gives !== "summary") for (const made of given.map((item) => rowOf(item, place))) rows.push(made);
        notes.addTo(tally, given.length > 0);
        if (given.length === 0) keep(place, notes.dropReason, content);
      } catch (error) {
        const reason = problemOf(error);
        if (!reason) throw new Error(`while working on ${describePlace(place)}`, { cause: error });
        if (notes.dropsFor(reason)) {
          addCause(tally.dropped, notes.dropReason, place);
          keep(place, notes.dropReason, content);
        } else if (settings.skipsBadRows) {
          addCause(tally.rejected, reason, place);
          keep(place, reason, content);
        } else {
          failure = { place, reason };
          break;
        }
      }
      if (input?.isDone?.()) break;
    }
    const outcome = { items, rejects, tally, failure, isLong, summary: output.summarize?.() };
    if (!encode) return { ...outcome, rows };
    return { ...outcome, rows: [], encoded: isLong ? await runLongStep?.(() => encode(rows)) : encode(rows) };
  };
}

/** Roughly the bytes of a table's values. */
function sizeOf(value: unknown, depth = 0): number {
  if (typeof value === "string") return value.length;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== "object" || value === null || depth > 8) return 1;
  const children = Array.isArray(value) ? value : Object.values(value);
  if (typeof children[0] === "number" && children === value) return children.length;
  return children.reduce((sum: number, child) => sum + sizeOf(child, depth + 1), 0);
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
