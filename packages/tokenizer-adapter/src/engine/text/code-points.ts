/** The character that starts at `at`, in well-formed UTF-16. */
export function pointAt(units: Uint16Array, at: number): number {
  const unit = units[at];
  return (unit & 0xfc00) === 0xd800 ? 0x10000 + ((unit & 0x3ff) << 10) + (units[at + 1] & 0x3ff) : unit;
}

/** The UTF-16 units that a character takes. */
export function widthOf(point: number): number {
  return point > 0xffff ? 2 : 1;
}

export function isLowSurrogate(unit: number): boolean {
  return (unit & 0xfc00) === 0xdc00;
}

export function pointsOf(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) as number);
}

export function utf8Length(point: number): number {
  return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
}

/** Byte number `index` of a character whose UTF-8 takes `length` bytes. */
export function utf8Byte(point: number, length: number, index: number): number {
  if (length === 1) return point;
  const bits = point >> (6 * (length - 1 - index));
  return index === 0 ? ((0xf00 >> length) & 0xff) | bits : 0x80 | (bits & 0x3f);
}

/** Rewrites offsets into `text` from UTF-16 units to code points. */
export function countInCodePoints(text: string, offsets: Uint32Array): void {
  if (!/[\ud800-\udbff]/.test(text)) return;
  const pointsBefore = new Uint32Array(text.length + 1);
  for (let at = 0; at < text.length; at++) {
    pointsBefore[at + 1] = pointsBefore[at] + (isLowSurrogate(text.charCodeAt(at)) ? 0 : 1);
  }
  for (let at = 0; at < offsets.length; at++) offsets[at] = pointsBefore[offsets[at]];
}
