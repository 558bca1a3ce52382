const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/**
 * Converts positions in one text between JavaScript's UTF-16 units and the code points that dataset files count.
 *
 * @example
 * new CodePointIndex("😀 Bob").toUtf16(2); // 3
 */
export class CodePointIndex {
  /** Where each character of two units starts, in UTF-16 units. */
  readonly #pairs: number[];

  constructor(text: string) {
    this.#pairs = Array.from(text.matchAll(SURROGATE_PAIRS), (match) => match.index);
  }

  toUtf16(codePoint: number): number {
    return codePoint + this.#pairsBefore(codePoint, 1);
  }

  toCodePoint(utf16: number): number {
    return utf16 - this.#pairsBefore(utf16, 0);
  }

  /** A binary search. Pair number `k` starts `k` earlier in code points, which `shift` of 1 accounts for. */
  #pairsBefore(position: number, shift: 0 | 1): number {
    let [low, high] = [0, this.#pairs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#pairs[middle] - shift * middle < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
