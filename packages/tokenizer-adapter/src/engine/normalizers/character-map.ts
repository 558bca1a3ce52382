import type { StageConfig } from "../stage-config.js";
import { bytesOfBase64 } from "../text/buffers.js";
import { utf8Byte, utf8Length, widthOf } from "../text/code-points.js";

/** SentencePiece's normalization rules: a double-array trie over UTF-8, whose values are places of replacements. */
export interface CompiledRules {
  readonly trie: Uint32Array;
  replacementAt(place: number): string;
  /** Whether some rule is for this character or these two, or for more that start so. */
  startsRule(first: number, second?: number): boolean;
}

/** The table is the size of the trie, the trie, and then the replacements, each ended by a zero. */
export function readCompiledRules(config: StageConfig): CompiledRules {
  const encoded = config.text("precompiled_charsmap");
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  try {
    const bytes = bytesOfBase64(encoded);
    const trieSize = new DataView(bytes.buffer).getUint32(0, true);
    const replacements = bytes.subarray(4 + trieSize);
    const trie = new Uint32Array(bytes.buffer, 4, trieSize / 4);
    return {
      trie,
      startsRule(first: number, second?: number): boolean {
        const node = follow(trie, childrenOf(trie[0]), first);
        return node >= 0 && (second === undefined || follow(trie, node, second) >= 0);
      },
      replacementAt: (place) => decoder.decode(replacements.subarray(place, replacements.indexOf(0, place))),
    };
  } catch {
    throw config.invalid('has a damaged "precompiled_charsmap"');
  }
}

/** The node that a character leads to, or -1. */
function follow(trie: Uint32Array, from: number, point: number): number {
  let node = from;
  for (let index = 0, length = utf8Length(point); index < length; index++) {
    const byte = utf8Byte(point, length, index);
    if (byte === 0 || (trie[node ^ byte] & 0x800000ff) !== byte) return -1;
    node ^= byte ^ childrenOf(trie[node ^ byte]);
  }
  return node;
}

/** How far a unit of the trie is from its children. */
export function childrenOf(unit: number): number {
  return (unit >>> 10) << ((unit & 0x200) >>> 6);
}

/** The result gives the replacement of the shortest prefix of a stretch of text that has one. */
export function shortestRule({
  trie,
  replacementAt,
}: CompiledRules): (text: string, start: number, end: number) => string | undefined {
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
