import { IDS_ONLY, WITH_WORD_IDS } from "./kernel/protocol.js";

const FIRST_CAPACITY = 16384;

/** The tokens of the text that is being encoded. */
export class TokenList {
  length = 0;
  /** The index of the word that is being encoded. */
  word = 0;
  /** `IDS_ONLY`, `WITH_OFFSETS` or `WITH_WORD_IDS`. A column that is not wanted may hold anything. */
  detail: number = IDS_ONLY;

  constructor(
    public ids: Int32Array = new Int32Array(FIRST_CAPACITY),
    public offsets: Uint32Array = new Uint32Array(2 * FIRST_CAPACITY),
    public wordIds: Int32Array = new Int32Array(FIRST_CAPACITY),
  ) {}

  clear(detail: number): this {
    this.length = 0;
    this.word = 0;
    this.detail = detail;
    return this;
  }

  add(id: number, start: number, end: number): void {
    const at = this.extend(1);
    this.ids[at] = id;
    this.wordIds[at] = this.word;
    this.offsets[2 * at] = start;
    this.offsets[2 * at + 1] = end;
  }

  /** Makes room for more tokens, and returns the index of the first. */
  extend(count: number): number {
    const first = this.length;
    this.length += count;
    if (this.length > this.ids.length) this.grow(2 * this.length);
    return first;
  }

  private grow(capacity: number): void {
    const { ids, offsets, wordIds, detail } = this;
    this.ids = new Int32Array(capacity);
    this.offsets = new Uint32Array(2 * capacity);
    this.wordIds = new Int32Array(capacity);
    this.ids.set(ids);
    if (detail !== IDS_ONLY) this.offsets.set(offsets);
    if (detail === WITH_WORD_IDS) this.wordIds.set(wordIds);
  }
}
