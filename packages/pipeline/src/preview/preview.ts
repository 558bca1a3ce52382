// A job's pass over one `Blob`, with nothing written. The reader, the logs, the limit, the mapping and the accounting are
// those of the command. A bad row is skipped, as `onError: "skip"` does it.
import type { Notice } from "@x/contracts";
import type { RawBatch, RawRow, Row, RowPlace } from "@x/dataset-io";
import { createRowParser, readBlobBatches } from "@x/dataset-io/web";
import { withLimit } from "../inputs/first-rows.js";
import { withLogs } from "../inputs/log-source.js";
import { MAX_LOG_RECORD_BYTES, parseSome } from "../inputs/logs.js";
import { problemOf, wordedForJob } from "../pipeline-error.js";
import type { JobInput, RowContext } from "../run/mapping.js";
import { addCause, causeOf, emptyTally, type Report, RowNotes, type Tally, toReport } from "../run/report.js";

/** A mapping that gives its items at once. */
export interface RowMapping<Item> {
  readonly input?: JobInput;
  mapRow(row: Row, context: RowContext): readonly Item[];
}

/** What became of one row. */
export interface RowOutcome<Item> {
  readonly place: RowPlace;
  /** The row as the job got it, so a log's has its stand-ins for credentials. A row that cannot be parsed has none. */
  readonly row?: Row;
  readonly items: readonly Item[];
  readonly notices: readonly Notice[];
  /** Why it is bad, or why it is left out on purpose. */
  readonly rejected?: Notice;
  readonly dropped?: Notice;
}

/** What the command's summary would say. */
export interface PreviewReport extends Report {
  /** The rows that one of the report's causes is about, each by its index among the rows that were read. */
  rowsOf(cause: Notice): readonly number[];
}

/** What `Preview.run` tells its caller. `index` counts the rows that were read, from 0. */
export interface PreviewVisitor<Item> {
  /** Gets each item in order. It may throw as a mapping does, which makes the row a bad one. */
  visit?(item: Item, place: RowPlace, index: number): void;
  /** Awaited after each row, so that the caller can pause, or throw to stop. */
  afterRow?(index: number): void | Promise<void>;
}

/** One job on one file. Each method reads the file anew, and throws where the command would stop. */
export interface Preview<Item> {
  /** Every row in order. It is parsed and mapped only when its function is called, so passing over rows is quick. */
  rows(): AsyncGenerator<() => RowOutcome<Item>>;
  run(visitor?: PreviewVisitor<Item>): Promise<PreviewReport>;
}

/** What a file's first rows say about it. */
export interface FileStart {
  /** Those that can be parsed. */
  readonly rows: readonly unknown[];
  /** Set for an agent's log. */
  readonly logFormat?: string;
}

/** A file that cannot be read has no first rows here. The pass over it says why. */
export async function readStart(file: File, encoding?: string): Promise<FileStart> {
  const { detectLogFormat, RECORDS_TO_DETECT } = await import("@x/agent-logs");
  const reading = { encoding, maxRowBytes: MAX_LOG_RECORD_BYTES, listColumn: "messages" };
  try {
    for await (const batch of readBlobBatches(file, reading)) {
      const rows = parseSome(batch.rows.slice(0, RECORDS_TO_DETECT));
      return { rows, logFormat: detectLogFormat(rows, file.name) };
    }
  } catch (error) {
    if (!problemOf(error)) throw error;
  }
  return { rows: [] };
}

/** `notices` are those of setting the job up. */
export function createPreview<Item>(
  mapping: RowMapping<Item>,
  file: File,
  encoding: string | undefined,
  notices: readonly Notice[],
): Preview<Item> {
  const { input = {} } = mapping;
  const { exact, columns, jsonColumns, listColumn } = input;
  const parseRow = createRowParser({ exact, columns, jsonColumns, listColumn });

  async function open(): Promise<{ rows: AsyncGenerator<RawRow>; notices(): Notice[] }> {
    const isLog = input.logs && (await readStart(file, encoding)).logFormat !== undefined;
    const files = [{ path: file.name, isLog }];
    const maxRowBytes = isLog ? MAX_LOG_RECORD_BYTES : undefined;
    const read = (): AsyncGenerator<RawBatch> =>
      readBlobBatches(file, { columns, jsonColumns, listColumn, encoding, maxRowBytes });
    const source = withLimit({ files, canReadAgain: true, ...(await withLogs(read, files, input, undefined)) }, input);
    async function* rows(): AsyncGenerator<RawRow> {
      for await (const batch of source.read()) yield* batch.rows;
    }
    return { rows: rows(), notices: source.notices };
  }

  function outcomeOf(
    { row, line, content }: RawRow,
    tally: Tally,
    visit?: (item: Item, place: RowPlace) => void,
  ): RowOutcome<Item> {
    return mapOneRow(mapping, () => parseRow(content), { file: file.name, row, line }, tally, visit);
  }

  return {
    async *rows(): ReturnType<Preview<Item>["rows"]> {
      for await (const raw of (await open()).rows) yield (): RowOutcome<Item> => outcomeOf(raw, emptyTally());
    },

    async run({ visit, afterRow } = {}): Promise<PreviewReport> {
      const source = await open();
      const tally = emptyTally();
      const rowsByCause = new Map<string, number[]>();
      let [index, rowsOut] = [0, 0];
      for await (const raw of source.rows) {
        const outcome = outcomeOf(raw, tally, (item, place) => visit?.(item, place, index));
        rowsOut += outcome.items.length;
        for (const found of [outcome.rejected, outcome.dropped, ...outcome.notices]) {
          const cause = found && causeOf(found);
          // The tally bounds the number of causes.
          if (!cause || ![tally.rejected, tally.dropped, tally.warnings].some((known) => known.has(cause))) continue;
          if (!rowsByCause.get(cause)?.push(index)) rowsByCause.set(cause, [index]);
        }
        await afterRow?.(index);
        index++;
      }
      const ofRun = [...notices, ...source.notices()].map((found) => wordedForJob(found));
      const report = toReport(tally, rowsOut, { notices: ofRun, worded: wordedForJob });
      input.confirm?.(report.notices, report.rows.written + report.rows.dropped);
      return { ...report, rowsOf: (cause) => rowsByCause.get(causeOf(cause)) ?? [] };
    },
  };
}

/** Maps a row, and enters its fate in the tally. */
function mapOneRow<Item>(
  { input, mapRow }: RowMapping<Item>,
  parse: () => Row,
  place: RowPlace,
  tally: Tally,
  visit?: (item: Item, place: RowPlace) => void,
): RowOutcome<Item> {
  const notes = new RowNotes(place);
  let row: Row | undefined;
  try {
    row = parse();
    const items = input?.where?.(row, notes) === false ? [] : mapRow(row, notes);
    for (const item of items) visit?.(item, place);
    notes.addTo(tally, items.length > 0);
    const notices = Array.from(notes.notices, (found) => wordedForJob(found));
    return { place, row, items, notices, dropped: items.length === 0 ? wordedForJob(notes.dropReason) : undefined };
  } catch (error) {
    const problem = problemOf(error);
    if (!problem) throw error;
    const [fate, cause] = notes.dropsFor(problem)
      ? (["dropped", notes.dropReason] as const)
      : (["rejected", problem] as const);
    addCause(tally[fate], cause, place);
    return { place, row, items: [], notices: [], [fate]: wordedForJob(cause) };
  }
}
