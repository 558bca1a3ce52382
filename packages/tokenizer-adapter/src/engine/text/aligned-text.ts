import { withRoom } from "@x/contracts";
import { isLowSurrogate } from "./code-points.js";

const UNITS_PER_CALL = 8192;
const FIRST_SIZE = 8192;
/** Below this length, a native call costs more than a loop. */
const LEAST_NATIVE_COPY = 64;

const NOT_ASCII = /[^\0-\x7f]/;
const ENCODER = new TextEncoder();
const ASCII_BUFFER = new Uint8Array(1 << 16);

/**
 * Text as UTF-16 units, each with the span of the original text that it came from. Each stage writes to one of its
 * own, again and again, so a result is good only until that stage's next call.
 *
 *   original  ﬁ  x        NFKC makes three units of two.
 *   units     f  i  x
 *   spans    0-1 0-1 1-2
 *
 * A stretch of the original stays a string until a stage asks for its arrays. The kernel takes a string as it is.
 */
export class AlignedText {
  /** Spans count from here in the original. */
  origin = 0;
  length = 0;
  /** No stage has rewritten it, so each unit is still in its place. */
  isOriginal = false;
  private isPacked = false;
  private unitBuffer: Uint16Array = new Uint16Array(FIRST_SIZE);
  private startBuffer: Int32Array = new Int32Array(0);
  private endBuffer: Int32Array = new Int32Array(0);
  /** All units joined by bitwise or, which tells without another pass whether they are all ASCII. */
  private bits = 0;
  private spelled: string | undefined = undefined;

  /** It is always at least one unit longer than the text. */
  get units(): Uint16Array {
    if (this.isPacked) this.unpack();
    return this.unitBuffer;
  }

  /** A character came from `starts[its first unit]` to `ends[its last unit]`. */
  get starts(): Int32Array {
    if (this.isPacked) this.unpack();
    return this.startBuffer;
  }

  get ends(): Int32Array {
    if (this.isPacked) this.unpack();
    return this.endBuffer;
  }

  get isAscii(): boolean {
    return this.isPacked ? !NOT_ASCII.test(this.toString()) : this.bits < 0x80;
  }

  unitAt(at: number): number {
    return this.isPacked ? this.toString().charCodeAt(at) : this.unitBuffer[at];
  }

  /** Where in the original a stretch that starts at this unit starts. */
  originalStart(start: number): number {
    return this.origin + (this.isOriginal ? start : this.startBuffer[start]);
  }

  originalEnd(end: number): number {
    return this.origin + (this.isOriginal ? end : this.endBuffer[end - 1]);
  }

  /** Rewrites the start, end pairs between two places of `offsets`, from this text's units to the original's. */
  alignOffsets(offsets: Uint32Array, from: number, to: number): void {
    const { origin, starts, ends } = this;
    for (let at = from; at < to; at += 2) {
      offsets[at] = origin + starts[offsets[at]];
      offsets[at + 1] = origin + ends[offsets[at + 1] - 1];
    }
  }

  toString(): string {
    if (this.spelled !== undefined) return this.spelled;
    this.spelled = "";
    for (let at = 0; at < this.length; at += UNITS_PER_CALL) {
      const units = this.unitBuffer.subarray(at, Math.min(this.length, at + UNITS_PER_CALL));
      this.spelled += Reflect.apply(String.fromCharCode, undefined, units);
    }
    return this.spelled;
  }

  /** Becomes a stretch of the original. */
  load(original: string, start: number, end: number): this {
    this.spelled = original.slice(start, end);
    this.origin = start;
    this.length = end - start;
    this.isOriginal = true;
    this.isPacked = true;
    return this;
  }

  /** Becomes `source` with each unit as `table` maps it, sharing its alignment. It fails if a unit maps to 0. */
  mirror(source: AlignedText, table: Uint16Array): boolean {
    const { units: sourceUnits, length } = source;
    if (this.unitBuffer.length <= length) this.reserveUnits(length);
    const units = this.unitBuffer;
    let bits = 0;
    for (let at = 0; at < length; at++) {
      const unit = table[sourceUnits[at]];
      if (unit === 0) return false;
      units[at] = unit;
      bits |= unit;
    }
    ({ starts: this.startBuffer, ends: this.endBuffer, origin: this.origin, length: this.length } = source);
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
    const { units: sourceUnits, starts: sourceStarts, ends: sourceEnds } = source;
    const shift = this.length - start;
    if (end - start >= LEAST_NATIVE_COPY) {
      units.set(sourceUnits.subarray(start, end), this.length);
      starts.set(sourceStarts.subarray(start, end), this.length);
      ends.set(sourceEnds.subarray(start, end), this.length);
    } else {
      for (let at = start; at < end; at++) {
        units[shift + at] = sourceUnits[at];
        starts[shift + at] = sourceStarts[at];
        ends[shift + at] = sourceEnds[at];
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
    if (this.length >= this.startBuffer.length) this.reserve(1);
    this.bits |= unit;
    this.unitBuffer[this.length] = unit;
    this.startBuffer[this.length] = start;
    this.endBuffer[this.length++] = end;
  }

  /** Fills the arrays of a loaded text. It is never written to, so its alignment is set up only when it grows. */
  private unpack(): void {
    const { length } = this;
    const text = this.toString();
    this.isPacked = false;
    if (this.endBuffer.length < length) {
      this.reserveUnits(length);
      this.startBuffer = new Int32Array(this.unitBuffer.length + 1);
      for (let at = 0; at < this.startBuffer.length; at++) this.startBuffer[at] = at;
      this.endBuffer = this.startBuffer.subarray(1, -1);
    }
    const units = this.unitBuffer;
    const isNative = length >= LEAST_NATIVE_COPY && length < ASCII_BUFFER.length && !NOT_ASCII.test(text);
    let bits = 0;
    if (isNative) units.set(ASCII_BUFFER.subarray(0, ENCODER.encodeInto(text, ASCII_BUFFER).written));
    for (let at = isNative ? length : 0; at < length; at++) {
      const unit = text.charCodeAt(at);
      units[at] = unit;
      bits |= unit;
    }
    this.bits = bits;
  }

  private reserve(extra: number): void {
    if (this.length + extra <= this.startBuffer.length) return;
    this.startBuffer = withRoom(this.startBuffer, Math.max(FIRST_SIZE, this.length + extra));
    this.endBuffer = withRoom(this.endBuffer, this.startBuffer.length);
    this.reserveUnits(this.startBuffer.length);
  }

  private reserveUnits(length: number): void {
    this.unitBuffer = withRoom(this.unitBuffer, length + 1);
  }
}
