import type { AlignedText } from "./aligned-text.js";
import { pointAt, utf8Byte, utf8Length, widthOf } from "./code-points.js";

/** GPT-2's printable stand-in for each byte: the byte's own character where that is visible, else one from U+0100 on. */
export const CHARACTER_OF_BYTE: Uint16Array = new Uint16Array(256);

/** The reverse, with -1 for a character that stands for no byte. */
export const BYTE_OF_CHARACTER: Int16Array = new Int16Array(512).fill(-1);

for (let byte = 0, spare = 256; byte < 256; byte++) {
  const isVisible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
  CHARACTER_OF_BYTE[byte] = isVisible ? byte : spare++;
  BYTE_OF_CHARACTER[CHARACTER_OF_BYTE[byte]] = byte;
}

export function spellBytes(source: AlignedText, start: number, end: number, output: AlignedText): void {
  for (let at = start; at < end; ) {
    const point = pointAt(source.units, at);
    const next = at + widthOf(point);
    const length = utf8Length(point);
    for (let index = 0; index < length; index++) {
      output.addUnit(CHARACTER_OF_BYTE[utf8Byte(point, length, index)], source.starts[at], source.ends[next - 1]);
    }
    at = next;
  }
}
