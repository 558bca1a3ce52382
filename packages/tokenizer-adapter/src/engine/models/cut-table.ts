// Where a word can be cut without changing its tokens. To a SentencePiece model a whole text is one word, which never
// comes again, but its parts do, and the cache can hold those.
//
//   merges   ▁ a,  a t,  ▁a t
//   text     ▁at|▁a|x      no merge joins `t` to `▁`, or `a` to `x`
/** All but ASCII share the upper half of the table, which only costs some cuts. Surrogates have the last place. */
function fold(unit: number): number {
  if (unit < 0x80) return unit;
  return (unit & 0xf800) === 0xd800 ? 0xff : 0x80 + (unit % 127);
}

/** The pairs of neighbouring characters that a merge may join. Between any others, a word can be cut. */
export class CutTable {
  private readonly pairs = new Uint8Array(1 << 16).fill(1, 0xff00);

  add(left: string, right: string): void {
    this.pairs[(fold(left.charCodeAt(left.length - 1)) << 8) | fold(right.charCodeAt(0))] = 1;
  }

  /** The first place after `start` where the word can be cut, or else its end. */
  nextCut(units: Uint16Array, start: number, end: number): number {
    const { pairs } = this;
    let pair = fold(units[start]);
    let at = start + 1;
    for (; at < end; at++) {
      pair = ((pair << 8) & 0xffff) | fold(units[at]);
      if (pairs[pair] === 0) break;
    }
    return at;
  }
}
