import { withRoom } from "./buffers.js";
import { isLowSurrogate } from "./code-points.js";

const UNITS_PER_CALL = 8192;

/**
 * Text as UTF-16 units, each with the span of the original text that it came from. Each stage writes to one of its
 * own, again and again, so a result is good only until that stage's next call.
 */
export class AlignedText {
  units: Uint16Array = new Uint16Array(1024);
  /** A character came from `starts[its first unit]` to `ends[its last unit]`, counted from `origin`. */
  starts: Int32Array = new Int32Array(0);
  ends: Int32Array = new Int32Array(0);
  origin = 0;
  length = 0;
  /** All the units, or-ed together. */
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
    this.units = withRoom(this.units, length);
    if (this.ends.length < length) {
      this.starts = new Int32Array(this.units.length + 1).map((_, at) => at);
      this.ends = this.starts.subarray(1);
    }
    const { units } = this;
    let bits = 0;
    for (let at = 0; at < length; at++) {
      const unit = original.charCodeAt(start + at);
      units[at] = unit;
      bits |= unit;
    }
    this.bits = bits;
    this.length = length;
    this.origin = start;
    this.spelled = original.slice(start, end);
    return this;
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
    let { length, bits } = this;
    for (let at = start; at < end; at++, length++) {
      bits |= source.units[at];
      units[length] = source.units[at];
      starts[length] = source.starts[at];
      ends[length] = source.ends[at];
    }
    this.length = length;
    this.bits = bits;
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
    this.starts = withRoom(this.starts, this.length + extra);
    this.ends = withRoom(this.ends, this.starts.length);
    this.units = withRoom(this.units, this.starts.length);
  }
}
