import { withRoom } from "./text/buffers.js";

/** The tokens of the text that is being encoded. */
export class TokenList {
  ids: Int32Array = new Int32Array(16384);
  offsets: Uint32Array = new Uint32Array(32768);
  wordIds: Int32Array = new Int32Array(16384);
  length = 0;
  /** The index of the word that is being encoded. */
  word = 0;

  clear(): this {
    this.length = 0;
    this.word = 0;
    return this;
  }

  add(id: number, start: number, end: number): void {
    const at = this.length++;
    if (at === this.ids.length) this.grow();
    this.ids[at] = id;
    this.wordIds[at] = this.word;
    this.offsets[2 * at] = start;
    this.offsets[2 * at + 1] = end;
  }

  private grow(): void {
    this.ids = withRoom(this.ids, this.length);
    this.wordIds = withRoom(this.wordIds, this.ids.length);
    this.offsets = withRoom(this.offsets, 2 * this.ids.length);
  }
}
