import type { StageConfig } from "../stage-config.js";
import { bytesOfBase64 } from "../text/buffers.js";
import { utf8Byte, utf8Length, widthOf } from "../text/code-points.js";

/** SentencePiece's normalization rules: a double-array trie over UTF-8, whose values are places of replacements. */
export interface CompiledRules {
  readonly trie: Uint32Array;
  replacementAt(place: number): string;
}

/** The table is the size of the trie, the trie, and then the replacements, each ended by a zero. */
export function readCompiledRules(config: StageConfig): CompiledRules {
  const encoded = config.text("precompiled_charsmap");
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  try {
    const bytes = bytesOfBase64(encoded);
    const trieSize = new DataView(bytes.buffer).getUint32(0, true);
    const replacements = bytes.subarray(4 + trieSize);
    return {
      trie: new Uint32Array(bytes.buffer, 4, trieSize / 4),
      replacementAt: (place) => decoder.decode(replacements.subarray(place, replacements.indexOf(0, place))),
    };
  } catch {
    throw config.invalid('has a damaged "precompiled_charsmap"');
  }
}

/** How far a unit of the trie is from its children. */
export function childrenOf(unit: number): number {
  return (unit >>> 10) << ((unit & 0x200) >>> 6);
}

/** The result gives the replacement of the shortest prefix of a stretch of text that has one. */
export function readCharacterMap(
  config: StageConfig,
): (text: string, start: number, end: number) => string | undefined {
  const { trie, replacementAt } = readCompiledRules(config);

  return (text, start, end) => {
    let node = childrenOf(trie[0]);
    for (let at = start; at < end; ) {
      const point = text.codePointAt(at) as number;
      for (let index = 0, length = utf8Length(point); index < length; index++) {
        const byte = utf8Byte(point, length, index);
        node ^= byte;
        const unit = trie[node];
        if (byte === 0 || (unit & 0x800000ff) !== byte) return undefined;
        node ^= childrenOf(unit);
        if ((unit & 0x100) !== 0) return replacementAt(trie[node] & 0x7fffffff);
      }
      at += widthOf(point);
    }
    return undefined;
  };
}
