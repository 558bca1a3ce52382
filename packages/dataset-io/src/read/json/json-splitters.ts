// A splitter finds where each row's JSON starts and ends, and parses nothing. Parsing costs ten times as much, so it is
// left to the threads that use the rows.
import { JsonReader, phrase, toPhrase } from "@x/contracts";
import { type DatasetError, errorAt } from "../../dataset-error.js";
import { joinBytes, lenientText } from "../bytes/byte-stream.js";
import { type RawRow, rowTooLarge } from "../raw-row.js";

const encoder = new TextEncoder();
const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = encoder.encode('\n ",\\');
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = encoder.encode("[]{}");

export interface SplitterOptions {
  readonly file: string;
  readonly maxRowBytes: number;
  /** The byte that ends a line. */
  readonly lineEnd: number;
}

export abstract class JsonSplitter {
  protected readonly options: SplitterOptions;
  protected line = 1;
  #held: Uint8Array[] = [];
  #heldBytes = 0;
  #rows: RawRow[] = [];
  #rowCount = 0;

  constructor(options: SplitterOptions) {
    this.options = options;
  }

  abstract push(chunk: Uint8Array): void;
  abstract end(): void;

  /** The rows that have ended since the last call. */
  takeRows(): RawRow[] {
    return this.#rows.splice(0);
  }

  /** Keeps the start of a row that goes on in the next chunk. */
  protected hold(part: Uint8Array, line: number): void {
    const { file, maxRowBytes } = this.options;
    this.#held.push(part);
    this.#heldBytes += part.length;
    if (this.#heldBytes > maxRowBytes) throw rowTooLarge({ file, line }, maxRowBytes);
  }

  protected release(last: Uint8Array, line: number): Uint8Array {
    if (this.#held.length === 0 && last.length <= this.options.maxRowBytes) return last;
    this.hold(last, line);
    const whole = joinBytes(this.#held);
    this.#held = [];
    this.#heldBytes = 0;
    return whole;
  }

  protected addRow(json: Uint8Array, line: number): void {
    if (json[0] > SPACE || json.some((byte) => byte > SPACE))
      this.#rows.push({ row: this.#rowCount++, line, content: { json } });
  }
}

/** JSON Lines. A broken line is one bad row, and leaves the others readable. */
export class LineSplitter extends JsonSplitter {
  push(chunk: Uint8Array): void {
    const { lineEnd } = this.options;
    let start = 0;
    for (let end = chunk.indexOf(lineEnd); end >= 0; end = chunk.indexOf(lineEnd, start)) {
      this.addRow(this.release(chunk.subarray(start, end), this.line), this.line++);
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start), this.line);
  }

  end(): void {
    this.addRow(this.release(new Uint8Array(), this.line), this.line);
  }
}

/** The elements of a JSON array, or objects that follow one another over several lines each. */
export class ValueSplitter extends JsonSplitter {
  #array: "none" | "open" | "closed" | undefined;
  /** The line on which the current row starts; 0 between rows. */
  #rowLine = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  push(chunk: Uint8Array): void {
    const { lineEnd } = this.options;
    let start = 0;
    const finish = (end: number): void => {
      this.addRow(this.release(chunk.subarray(start, end), this.#rowLine), this.#rowLine);
      this.#rowLine = 0;
    };
    for (let at = 0; at < chunk.length; at++) {
      if (this.#inString) {
        at = this.#skipString(chunk, at);
        continue;
      }
      const byte = chunk[at];
      if (byte === lineEnd) this.line++;
      if (byte <= SPACE) continue;
      if (this.#rowLine && this.#depth === 0 && (byte === COMMA || byte === CLOSE_LIST)) finish(at);
      if (!this.#rowLine) {
        if (this.#array === "open" && byte === CLOSE_LIST) {
          this.#array = "closed";
          const rest = this.afterArray();
          if (!rest) continue;
          this.#goOnWith(rest, chunk.subarray(at));
          return;
        }
        if (!this.#startsRow(byte)) continue;
        this.#rowLine = this.line;
        start = at;
      }
      if (byte === QUOTE) this.#inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (this.#depth === 0) throw this.#broken(this.line, "a closing bracket has no opening one");
        if (--this.#depth === 0) finish(at + 1);
      }
    }
    if (this.#rowLine) this.hold(chunk.subarray(start), this.#rowLine);
  }

  end(): void {
    if (this.#rowLine) {
      const line = lineOfSyntaxError(this.release(new Uint8Array(), this.#rowLine), this.#rowLine);
      if (line !== undefined) throw this.#broken(line, "a bracket or a quote is missing here, or just above");
      throw this.#broken(this.#rowLine, "the row that starts here never ends. Is the file cut off?");
    }
    if (this.#array === "open") throw this.#broken(this.line, "the array never ends. Is the file cut off?");
  }

  /** If the array was inside an object: the text that opens both, under which the object's end is read. */
  protected afterArray(): Uint8Array | undefined {
    return undefined;
  }

  #goOnWith(opening: Uint8Array, rest: Uint8Array): void {
    this.#array = "none";
    this.push(opening);
    this.push(rest);
  }

  /** The index of the string's closing quote, or the chunk's length if the string goes on. */
  #skipString(chunk: Uint8Array, from: number): number {
    let at = this.#escaped ? from + 1 : from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === BACKSLASH) at++;
      else if (byte === NEWLINE) throw this.#broken(this.line, "a string has no closing quote on its line");
      else if (byte === QUOTE) {
        this.#inString = false;
        break;
      }
    }
    this.#escaped = at > chunk.length;
    return at;
  }

  #startsRow(byte: number): boolean {
    if (this.#array === "closed") throw this.#broken(this.line, "there is more text after the array of rows");
    if (this.#array !== undefined) return byte !== COMMA;
    this.#array = byte === OPEN_LIST ? "open" : "none";
    return this.#array === "none";
  }

  #broken(line: number, reason: string): DatasetError {
    return errorAt({ file: this.options.file, line }, "invalid-file", phrase`invalid JSON: ${toPhrase(reason)}`);
  }
}

const CLOSING = encoder.encode("]}");

/**
 * Cuts one large document into small ones of the same shape, so that it is never in memory whole.
 *
 *     {"version": 2, "data": [A, B], "x": 0}
 *     {"version": 2, "data": [A]}   {"version": 2, "data": [B]}   {"version": 2, "data": [], "x": 0}
 */
export class DocumentSplitter extends ValueSplitter {
  /** The document's text up to and with the list's `[`, on one line. */
  readonly #opening: Uint8Array;
  #bytesToSkip: number;
  #isInList = true;

  constructor(options: SplitterOptions, opening: Uint8Array) {
    super(options);
    this.#opening = Uint8Array.from(opening, (byte) => Math.max(byte, SPACE));
    this.#bytesToSkip = opening.length - 1;
    this.line += opening.filter((byte) => byte === options.lineEnd).length;
  }

  override push(chunk: Uint8Array): void {
    const skipped = Math.min(this.#bytesToSkip, chunk.length);
    this.#bytesToSkip -= skipped;
    super.push(chunk.subarray(skipped));
  }

  protected override addRow(json: Uint8Array, line: number): void {
    super.addRow(this.#isInList ? joinBytes([this.#opening, json, CLOSING]) : json, line);
  }

  protected override afterArray(): Uint8Array {
    this.#isInList = false;
    return this.#opening;
  }
}

/** The line at which JSON that starts on `firstLine` goes wrong; nothing if it is right as far as it goes. */
export function lineOfSyntaxError(json: Uint8Array, firstLine: number): number | undefined {
  const text = lenientText(json).trimEnd();
  const reader = new JsonReader(text);
  try {
    reader.readValue();
    reader.expectEnd();
  } catch {
    if (reader.position < text.length) return firstLine + text.slice(0, reader.position).split("\n").length - 1;
  }
  return undefined;
}
