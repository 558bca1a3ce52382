import { withRoom } from "@x/contracts";
import { BYTE_OF_CHARACTER } from "../text/byte-alphabet.js";

const ENCODER = new TextEncoder();
let buffer: Uint8Array = new Uint8Array(1024);

/** A decoder that keeps a leading U+FEFF, as Rust does. */
export function utf8Decoder(): TextDecoder {
  return new TextDecoder("utf-8", { ignoreBOM: true });
}

const DECODER = utf8Decoder();

/** The bytes that byte-level tokens stand for, good until the next call. A token outside the alphabet is plain text. */
export function bytesOfTokens(tokens: readonly string[]): Uint8Array {
  let length = 0;
  for (const token of tokens) {
    buffer = withRoom(buffer, length + 3 * token.length);
    let at = 0;
    for (; at < token.length && BYTE_OF_CHARACTER[token.charCodeAt(at)] >= 0; at++) {
      buffer[length + at] = BYTE_OF_CHARACTER[token.charCodeAt(at)];
    }
    length += at === token.length ? at : ENCODER.encodeInto(token, buffer.subarray(length)).written;
  }
  return buffer.subarray(0, length);
}

export function decodeByteLevel(tokens: readonly string[]): string[] {
  return [DECODER.decode(bytesOfTokens(tokens))];
}

/** The byte that a token such as `<0x0A>` stands for, or -1. */
export function fallbackByte(token: string): number {
  return token.length === 6 && token[0] === "<" && /^<0x[\da-fA-F]{2}>$/.test(token)
    ? Number.parseInt(token.slice(3, 5), 16)
    : -1;
}

/** A run of byte tokens becomes its text or, unless all of it is valid, one U+FFFD for each byte. */
export function decodeByteFallback(tokens: readonly string[]): string[] {
  const decoded: string[] = [];
  for (let at = 0; at < tokens.length; ) {
    if (fallbackByte(tokens[at]) < 0) {
      decoded.push(tokens[at++]);
      continue;
    }
    const bytes: number[] = [];
    while (at < tokens.length && fallbackByte(tokens[at]) >= 0) bytes.push(fallbackByte(tokens[at++]));
    const text = DECODER.decode(Uint8Array.from(bytes));
    if (!text.includes("\ufffd") || ENCODER.encode(text).join() === bytes.join()) decoded.push(text);
    else for (const _ of bytes) decoded.push("\ufffd");
  }
  return decoded;
}
