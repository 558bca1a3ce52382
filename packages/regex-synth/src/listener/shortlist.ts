/** Keeps the best of many entries, at least `size` of them. */
export class Shortlist<Entry extends { readonly score: number }> {
  /** An entry that scores no more than this will not be kept, so it need not be built. */
  floor = -Infinity;
  private readonly entries: Entry[] = [];

  constructor(private readonly size: number) {}

  add(entry: Entry): void {
    if (this.entries.push(entry) >= 2 * this.size) this.floor = this.best()[this.size - 1].score;
  }

  best(): Entry[] {
    this.entries.sort((a, b) => b.score - a.score).splice(this.size);
    return this.entries;
  }
}
