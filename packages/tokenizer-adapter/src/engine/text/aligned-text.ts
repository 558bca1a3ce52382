import { withRoom } from "./buffers.js";
import { isLowSurrogate } from "./code-points.js";

const UNITS_PER_CALL = 8192;
const FIRST_SIZE = 8192;
/** Below this length, a native call costs more than a loop. */
const LEAST_NATIVE_COPY = 64;

const ENCODER = new TextEncoder();
const ASCII_BUFFER = new Uint8Array(1 << 16);

/**
 * Text as UTF-16 units, each with the span of the original text that it came from. Each stage writes to one of its
 * own, again and again, so a result is good only until that stage's next call.
 */
export class AlignedText {
  /** It is always at least one unit longer than the text. */
  units: Uint16Array = new Uint16Array(FIRST_SIZE);
  view: DataView = new DataView(this.units.buffer);
  /** A character came from `starts[its first unit]` to `ends[its last unit]`, counted from `origin`. */
  starts: Int32Array = new Int32Array(0);
  ends: Int32Array = new Int32Array(0);
  origin = 0;
  length = 0;
  /** Has every bit that any unit has. */
  private bits = 0;
  private spelled: string | undefined = undefined;

  get isAscii(): boolean {
    return this.bits < 0x80;
  }

  toString(): string {
    if (this.spelled !== undefined) return this.spelled;
    this.spelled = "";
    for (let at = 0; at < this.length; at += UNITS_PER_CALL) {
      const units = this.units.subarray(at, Math.min(this.length, at + UNITS_PER_CALL));
      this.spelled += Reflect.apply(String.fromCharCode, undefined, units);
    }
    return this.spelled;
  }

  /** Becomes a stretch of the original. A text that is loaded is never written to, so its alignment is set up once. */
  load(original: string, start: number, end: number): this {
    const length = end - start;
    const text = original.slice(start, end);
    if (this.ends.length < length) {
      this.reserveUnits(length);
      this.starts = new Int32Array(this.units.length + 1).map((_, at) => at);
      this.ends = this.starts.subarray(1, -1);
    }
    const { units } = this;
    const isNative = length >= LEAST_NATIVE_COPY && length < ASCII_BUFFER.length && !/[^\0-\x7f]/.test(text);
    let bits = 0;
    if (isNative) units.set(ASCII_BUFFER.subarray(0, ENCODER.encodeInto(text, ASCII_BUFFER).written));
    for (let at = isNative ? length : 0; at < length; at++) {
      const unit = text.charCodeAt(at);
      units[at] = unit;
      bits |= unit;
    }
    this.bits = bits;
    this.length = length;
    this.origin = start;
    this.spelled = text;
    return this;
  }

  /** Becomes `source` with each unit as `table` maps it, sharing its alignment. It fails if a unit maps to 0. */
  mirror(source: AlignedText, table: Uint16Array): boolean {
    const { units: sourceUnits, length } = source;
    if (this.units.length <= length) this.reserveUnits(length);
    const { units } = this;
    let bits = 0;
    for (let at = 0; at < length; at++) {
      const unit = table[sourceUnits[at]];
      if (unit === 0) return false;
      units[at] = unit;
      bits |= unit;
    }
    ({ starts: this.starts, ends: this.ends, origin: this.origin, length: this.length } = source);
    this.bits = bits;
    this.spelled = undefined;
    return true;
  }

  /** Starts over, as an empty rewrite of `source`. */
  begin(source: AlignedText): this {
    this.origin = source.origin;
    this.length = 0;
    this.bits = 0;
    this.spelled = undefined;
    this.reserve(source.length);
    return this;
  }

  copy(source: AlignedText, start: number, end: number): void {
    this.reserve(end - start);
    const { units, starts, ends } = this;
    const shift = this.length - start;
    if (end - start >= LEAST_NATIVE_COPY) {
      units.set(source.units.subarray(start, end), this.length);
      starts.set(source.starts.subarray(start, end), this.length);
      ends.set(source.ends.subarray(start, end), this.length);
    } else {
      for (let at = start; at < end; at++) {
        units[shift + at] = source.units[at];
        starts[shift + at] = source.starts[at];
        ends[shift + at] = source.ends[at];
      }
    }
    this.length = shift + end;
    this.bits |= source.bits;
  }

  /** Adds units of `source`, each as `table` maps it, until one maps to 0. Returns where it stopped. */
  copyMapped(source: AlignedText, start: number, end: number, table: Uint16Array): number {
    this.reserve(end - start);
    const { units, starts, ends } = this;
    const { units: sourceUnits, starts: sourceStarts, ends: sourceEnds } = source;
    const shift = this.length - start;
    let { bits } = this;
    let at = start;
    for (; at < end; at++) {
      const unit = table[sourceUnits[at]];
      if (unit === 0) break;
      bits |= unit;
      units[shift + at] = unit;
      starts[shift + at] = sourceStarts[at];
      ends[shift + at] = sourceEnds[at];
    }
    this.length = shift + at;
    this.bits = bits;
    return at;
  }

  addPoint(point: number, start: number, end: number): void {
    if (point > 0xffff) {
      this.addUnit(0xd7c0 + (point >> 10), start, end);
      this.addUnit(0xdc00 + (point & 0x3ff), start, end);
    } else {
      this.addUnit(point, start, end);
    }
  }

  /** Adds `text` as coming from the character of `source` that holds unit `at`, or from nothing if `at` is -1. */
  insert(text: string, source: AlignedText, at: number): void {
    let start = 0;
    let end = 0;
    if (at >= 0) {
      start = source.starts[isLowSurrogate(source.units[at]) ? at - 1 : at];
      end = source.ends[(source.units[at] & 0xfc00) === 0xd800 ? at + 1 : at];
    }
    for (let index = 0; index < text.length; index++) this.addUnit(text.charCodeAt(index), start, end);
  }

  addUnit(unit: number, start: number, end: number): void {
    if (this.length >= this.starts.length) this.reserve(1);
    this.bits |= unit;
    this.units[this.length] = unit;
    this.starts[this.length] = start;
    this.ends[this.length++] = end;
  }

  private reserve(extra: number): void {
    if (this.length + extra <= this.starts.length) return;
    this.starts = withRoom(this.starts, Math.max(FIRST_SIZE, this.length + extra));
    this.ends = withRoom(this.ends, this.starts.length);
    this.reserveUnits(this.starts.length);
  }

  private reserveUnits(length: number): void {
    this.units = withRoom(this.units, length + 1);
    this.view = new DataView(this.units.buffer);
  }
}
