// Agents' logs as input. A log's records become one row for each context. That happens on the main thread, since a row
// needs its whole file, and an answer that an earlier file holds is not trained again.
import type { LogNotice, LogReader, LogRow, OpenLog } from "@x/agent-logs";
import { describePlace, type JsonValue, type Notice, notice, option, phrase } from "@x/contracts";
import type { RawBatch, RawRow, Shard } from "@x/dataset-io";
import { createRowParser } from "@x/dataset-io/web";
import { dataError, optionError, problemOf, rowError } from "../pipeline-error.js";
import type { JobInput, LogInput } from "../run/mapping.js";
import { Redactor, textOfRaw } from "./redact.js";

type Library = typeof import("@x/agent-logs");

/** A run that is saved as one document may repeat its whole context at each step. */
export const MAX_LOG_RECORD_BYTES: number = 256 * 2 ** 20;

const BATCH_ROWS = 512;
const BATCH_CHARACTERS = 512 * 1024;

/** Why a log may give no row. Those that the user can mend come first. */
const CAUSES_OF_NO_ROW: readonly LogNotice["code"][] = [
  "missing-context",
  "no-content",
  "unread-answer",
  "unfinished-answer",
  "unasked-answer",
  "harness-answer",
  "copied-answer",
  "unknown-line",
];

const parseRecord = createRowParser({ exact: true });
const parseRow = createRowParser();

/** Those of the rows that can be parsed. */
export function parseSome(rows: readonly RawRow[]): JsonValue[] {
  return rows.flatMap(({ content }) => {
    try {
      return [parseRow(content) as JsonValue];
    } catch {
      return [];
    }
  });
}

/** One reading of the inputs, from their start. Batches of other files go through as they are, or redacted. */
export class LogPass {
  private readonly library: Library;
  private readonly reader: LogReader;
  private readonly redactor: Redactor | undefined;
  private readonly logs: LogInput | undefined;

  constructor(library: Library, { logs, redact }: JobInput) {
    this.library = library;
    this.logs = logs;
    const { allowGaps, pictures, dropRoles } = logs ?? {};
    this.reader = library.createLogReader({ redact, allowGaps, pictures, dropRoles });
    this.redactor = redact ? new Redactor(library) : undefined;
  }

  /** `shard` is the one that the batches are of. */
  async *convert(batches: AsyncIterable<RawBatch>, shard?: Shard, signal?: AbortSignal): AsyncGenerator<RawBatch> {
    let file: { name: string; lastRow: number; log?: LogFileReading } | undefined;
    let progress: number | undefined = 0;
    for await (const batch of batches) {
      signal?.throwIfAborted();
      if (file?.name !== batch.file || batch.rows[0].row <= file.lastRow) {
        yield* this.finish(file?.log);
        file = { name: batch.file, lastRow: 0, log: this.open(batch, progress, shard) };
      }
      file.lastRow = batch.rows[batch.rows.length - 1].row;
      progress = batch.progress;
      if (file.log) yield* file.log.add(batch);
      else yield this.redactor?.redact(batch) ?? batch;
    }
    yield* this.finish(file?.log);
  }

  private open({ file, rows }: RawBatch, progress: number | undefined, shard?: Shard): LogFileReading | undefined {
    const { detectLogFormat, RECORDS_TO_DETECT } = this.library;
    const format = this.logs && detectLogFormat(parseSome(rows.slice(0, RECORDS_TO_DETECT)), file);
    if (!format) return undefined;
    if (shard && shard.count > 1) {
      throw optionError(phrase`${file} is a log, which ${option("shard")} can share out only from a file of JSON`);
    }
    return new LogFileReading(this.reader.open(format), file, progress);
  }

  private *finish(log: LogFileReading | undefined): Generator<RawBatch> {
    if (!log) return;
    yield* log.end();
    const loss = this.logs?.strict && this.reader.notices().find(({ isLoss }) => isLoss);
    if (loss)
      throw rowError({ ...loss, phrase: phrase`${loss.phrase}, which ${option("strict")} refuses` }, loss.place ?? {});
  }

  /** An answer that is left out is no row, so the count of rows would show nothing amiss. */
  noRowsError(): Error {
    const notices = this.reader.notices();
    const [cause] = CAUSES_OF_NO_ROW.flatMap((wanted) => notices.filter(({ code }) => code === wanted));
    if (!cause) return dataError("the logs hold no answer. Give those of runs in which the model replied");
    const remedy = cause.code === "missing-context" || cause.code === "no-content" ? "" : ". Give other logs";
    return dataError(phrase`the logs give no row: ${withCount(cause).phrase}${remedy}`);
  }

  notices(): Notice[] {
    // A damaged line is reported as a bad row.
    const isSaid = ({ code }: LogNotice): boolean => code !== "damaged-line" && !this.logs?.isNeedless(code);
    return [...this.reader.notices().filter(isSaid), ...(this.redactor?.notices() ?? [])].map(withCount);
  }
}

function withCount({ code, count, place = {}, subject, phrase: said }: LogNotice): Notice {
  const counted = code === "missing-context" ? "" : `${count}, `;
  return notice(code, phrase`${said} (${counted}first at ${describePlace(place)})`, { place, subject });
}

/** Takes the batches of one log, and gives batches of its rows. */
class LogFileReading {
  private readonly log: OpenLog;
  private readonly file: string;
  private readonly start: number | undefined;
  private readonly rows: RawRow[] = [];
  private characters = 0;
  private lastRow = -1;
  private read: { row: number; progress?: number } = { row: 0 };
  /** The latest line, if it is not JSON. It is a bad row unless it is the last. */
  private damaged: RawRow | undefined;

  constructor(log: OpenLog, file: string, start: number | undefined) {
    this.log = log;
    this.file = file;
    this.start = start;
  }

  *add({ rows, progress }: RawBatch): Generator<RawBatch> {
    this.read = { row: rows[rows.length - 1].row, progress };
    for (const { row, line, content } of rows) {
      const place = { file: this.file, row, line };
      if (this.damaged) this.push(this.damaged);
      this.damaged = undefined;
      let record: JsonValue;
      try {
        record = parseRecord(content) as JsonValue;
      } catch (error) {
        if (!problemOf(error)) throw error;
        this.log.addDamaged(textOfRaw(content), place);
        // Its text is not kept, since no rule finds a credential that is cut in two.
        this.damaged = { row, line, content: { text: "", phrase: phrase`this line of the log is not a JSON object` } };
        continue;
      }
      yield* this.take(this.log.add(record, place));
    }
  }

  *end(): Generator<RawBatch> {
    yield* this.take(this.log.end());
    if (this.rows.length > 0) yield this.flush();
  }

  private *take(rows: Iterable<LogRow>): Generator<RawBatch> {
    for (const { place, value, columns } of rows) {
      this.push({
        row: place.row ?? 0,
        line: place.line,
        content: { value: { ...columns, log_record: place.row ?? 0, ...value }, isExact: true },
      });
      for (const { content } of value.messages) this.characters += typeof content === "string" ? content.length : 1e5;
      if (this.rows.length >= BATCH_ROWS || this.characters >= BATCH_CHARACTERS) yield this.flush();
    }
  }

  /** A row is known by its number, so those that come from one record count on from it. */
  private push(raw: RawRow): void {
    this.lastRow = Math.max(raw.row, this.lastRow + 1);
    this.rows.push({ ...raw, row: this.lastRow });
  }

  private flush(): RawBatch {
    const { start = 0, read } = this;
    const share = Math.min(1, (this.lastRow + 1) / (read.row + 1));
    this.characters = 0;
    return {
      file: this.file,
      rows: this.rows.splice(0),
      progress: read.progress && start + (read.progress - start) * share,
    };
  }
}
