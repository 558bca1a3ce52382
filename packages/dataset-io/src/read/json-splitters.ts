import { DatasetError } from "../dataset-error.js";
import { rowTooLarge } from "./limits.js";
import type { RawRow } from "./raw-row.js";

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = Buffer.from('\n ",\\');
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from("[]{}");

/**
 * Finds where each row's JSON starts and ends, and parses nothing: parsing is left to the threads that use the rows,
 * and to the caller's parser, which may keep more than `JSON.parse` does.
 */
export abstract class JsonSplitter {
  protected readonly path: string;
  protected line = 1;
  private readonly maxRowBytes: number;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private rowCount = 0;

  constructor(path: string, maxRowBytes: number) {
    this.path = path;
    this.maxRowBytes = maxRowBytes;
  }

  /** Adds the rows that end in this chunk to `rows`. */
  abstract push(chunk: Buffer, rows: RawRow[]): void;
  abstract end(rows: RawRow[]): void;

  /** Keeps the start of a row that goes on in the next chunk. */
  protected hold(part: Buffer, line: number): void {
    this.held.push(part);
    this.heldBytes += part.length;
    if (this.heldBytes > this.maxRowBytes) throw rowTooLarge(`${this.path}:${line}`, this.maxRowBytes);
  }

  protected finishRow(last: Buffer, line: number, rows: RawRow[]): void {
    this.hold(last, line);
    const json = this.held.length === 1 ? last : Buffer.concat(this.held);
    this.held = [];
    this.heldBytes = 0;
    if (json.some((byte) => byte > SPACE)) rows.push({ row: this.rowCount++, line, content: { json } });
  }
}

/** JSON Lines. A broken line is one bad row, and leaves the others readable. */
export class LineSplitter extends JsonSplitter {
  push(chunk: Buffer, rows: RawRow[]): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.finishRow(chunk.subarray(start, end), this.line++, rows);
      start = end + 1;
    }
    this.hold(chunk.subarray(start), this.line);
  }

  end(rows: RawRow[]): void {
    this.finishRow(Buffer.alloc(0), this.line, rows);
  }
}

/** The elements of a JSON array, or objects that follow one another over several lines each. */
export class ValueSplitter extends JsonSplitter {
  private array: "none" | "open" | "closed" | undefined;
  /** The line on which the current row starts; 0 between rows. */
  private rowLine = 0;
  private depth = 0;
  private inString = false;
  private escaped = false;

  push(chunk: Buffer, rows: RawRow[]): void {
    let start = 0;
    const finish = (end: number): void => {
      this.finishRow(chunk.subarray(start, end), this.rowLine, rows);
      this.rowLine = 0;
    };
    for (let at = 0; at < chunk.length; at++) {
      if (this.inString) {
        at = this.skipString(chunk, at);
        continue;
      }
      const byte = chunk[at];
      if (byte === NEWLINE) this.line++;
      if (byte <= SPACE) continue;
      if (this.rowLine && this.depth === 0 && (byte === COMMA || byte === CLOSE_LIST)) finish(at);
      if (!this.rowLine) {
        if (!this.startsRow(byte)) continue;
        this.rowLine = this.line;
        start = at;
      }
      if (byte === QUOTE) this.inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (this.depth === 0) throw this.broken(this.line, "a closing bracket has no opening one");
        if (--this.depth === 0) finish(at + 1);
      }
    }
    if (this.rowLine) this.hold(chunk.subarray(start), this.rowLine);
  }

  end(): void {
    if (this.rowLine) throw this.broken(this.rowLine, "the row that starts here never ends. Is the file cut off?");
    if (this.array === "open") throw this.broken(this.line, "the array never ends. Is the file cut off?");
  }

  /** The index of the string's closing quote, or the chunk's length if the string goes on. */
  private skipString(chunk: Buffer, from: number): number {
    let at = this.escaped ? from + 1 : from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === BACKSLASH) at++;
      else if (byte === NEWLINE) throw this.broken(this.line, "a string has no closing quote on its line");
      else if (byte === QUOTE) {
        this.inString = false;
        break;
      }
    }
    this.escaped = at > chunk.length;
    return at;
  }

  private startsRow(byte: number): boolean {
    if (this.array === "closed") throw this.broken(this.line, "there is more text after the array of rows");
    if (this.array === undefined) {
      this.array = byte === OPEN_LIST ? "open" : "none";
      return this.array === "none";
    }
    if (this.array === "open" && byte === CLOSE_LIST) this.array = "closed";
    return this.array !== "closed" && byte !== COMMA;
  }

  private broken(line: number, reason: string): DatasetError {
    return new DatasetError("invalid-file", `${this.path}:${line}: invalid JSON: ${reason}`);
  }
}
