import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";

/**
 * Reads SentencePiece's compiled rules: the size of a double-array trie over UTF-8, the trie, and then the
 * replacements, each ended by a zero. The result gives the replacement of a text's shortest prefix that has one.
 */
export function readCharacterMap(config: StageConfig): (text: string) => number[] | undefined {
  const encoded = config.text("precompiled_charsmap");
  let trie: Uint32Array;
  let replacements: Uint8Array;
  try {
    const binary = atob(encoded);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    const trieSize = new DataView(bytes.buffer).getUint32(0, true);
    trie = new Uint32Array(bytes.buffer, 4, trieSize / 4);
    replacements = bytes.subarray(4 + trieSize);
  } catch {
    throw config.invalid('has a damaged "precompiled_charsmap"');
  }
  const encoder = new TextEncoder();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const offsetOf = (unit: number): number => (unit >>> 10) << ((unit & 0x200) >>> 6);

  return (text) => {
    let node = offsetOf(trie[0]);
    for (const byte of encoder.encode(text)) {
      node ^= byte;
      const unit = trie[node];
      if (byte === 0 || (unit & 0x800000ff) !== byte) return undefined;
      node ^= offsetOf(unit);
      if ((unit & 0x100) === 0) continue;
      const start = trie[node] & 0x7fffffff;
      return pointsOf(decoder.decode(replacements.subarray(start, replacements.indexOf(0, start))));
    }
    return undefined;
  };
}
