import { phrase, quote, withRoom } from "@x/contracts";
import { checkText } from "../inputs/check-text.js";
import { TokenizerError } from "../tokenizer-error.js";

/** Words as they stand in a file, so that a reader need not make a string of each. */
export interface Utf8Words {
  readonly bytes: Uint8Array;
  /** A start and an end in `bytes` for each word. */
  readonly bounds: Int32Array;
}

const ENCODER = new TextEncoder();
const USUAL_BYTES = new Uint8Array(2 ** 14);
const USUAL_BOUNDS = new Int32Array(2 ** 12);

/** Its arrays are good until the next call. */
export function toUtf8Words(words: readonly string[]): Utf8Words {
  const bounds = withRoom(USUAL_BOUNDS, 2 * words.length).subarray(0, 2 * words.length);
  for (let index = 0, start = 0; index < words.length; index++) {
    const word = words[index];
    if (typeof word !== "string") {
      throw new TokenizerError("invalid-text", phrase`Word ${index} must be text, but it is ${quote(word)}.`);
    }
    bounds[2 * index] = start;
    bounds[2 * index + 1] = start + word.length;
    start += word.length + 1;
  }
  const text = words.join(" ");
  if (!text.isWellFormed()) for (const word of words) checkText(word);
  const room = withRoom(USUAL_BYTES, 3 * text.length);
  const bytes = room.subarray(0, ENCODER.encodeInto(text, room).written);
  if (bytes.length > text.length) countInBytes(bytes, bounds);
  return { bytes, bounds };
}

/** Turns rising offsets in UTF-16 units into offsets in bytes. */
function countInBytes(bytes: Uint8Array, offsets: Int32Array): void {
  for (let at = 0, byte = 0, unit = 0; at < offsets.length; at++) {
    while (unit < offsets[at]) {
      const lead = bytes[byte];
      byte += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
      unit += lead < 0xf0 ? 1 : 2;
    }
    offsets[at] = byte;
  }
}
