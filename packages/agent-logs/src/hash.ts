/** 53 bits for a list of texts: two multiplicative hashes, mixed into each other. */
export function hash(...texts: string[]): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (const text of texts) {
    // One step past the end gives 0, which sets the texts apart.
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) + 1 : 0;
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ code, 0x85ebca6b);
    }
  }
  low = Math.imul(low ^ (low >>> 16) ^ high, 0xc2b2ae35);
  return (high >>> 11) * 2 ** 32 + ((low ^ (low >>> 15)) >>> 0);
}
