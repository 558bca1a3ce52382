import { bytesOfTokens, fallbackByte, utf8Decoder } from "./bytes.js";
import type { Decoder } from "./create-decoder.js";

export interface TokenStream {
  push(token: string): string;
  end(): string;
}

/** How many of the last results are decoded again, for the decoders that look at a token's neighbours. */
const CONTEXT = 3;

export function streamTokens(decoder: Decoder): TokenStream {
  if (decoder.types.join() !== "ByteLevel") return streamWithContext(decoder);
  const utf8 = utf8Decoder();
  return { push: (token) => utf8.decode(bytesOfTokens([token]), { stream: true }), end: () => utf8.decode() };
}

function streamWithContext(decoder: Decoder): TokenStream {
  const context: string[][] = [];
  let held: string[] = [];
  let missingBytes = 0;

  function bytesOf(token: string): Iterable<number> {
    if (decoder.types.includes("ByteLevel")) return bytesOfTokens([token]);
    return [decoder.types.includes("ByteFallback") ? fallbackByte(token) : -1];
  }

  function release(): string {
    const earlier = context.flat();
    const before = decoder.decode(earlier);
    const after = decoder.decode([...earlier, ...held]);
    // An invalid byte spoils the whole run of byte tokens, but the text that is out cannot be taken back.
    const text = after.startsWith(before) ? after.slice(before.length) : decoder.decode(held);
    if (context.push(held) > CONTEXT) context.shift();
    held = [];
    return text;
  }

  return {
    push(token: string): string {
      held.push(token);
      for (const byte of bytesOf(token)) {
        if (byte >= 0x80 && byte < 0xc0) missingBytes--;
        else missingBytes = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0 ? 1 : 0;
      }
      return missingBytes > 0 ? "" : release();
    },
    end: () => (held.length > 0 ? release() : ""),
  };
}
