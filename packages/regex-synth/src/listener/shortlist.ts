/** Keeps the best `size` of many entries. */
export class Shortlist<Entry extends { readonly score: number }> {
  /** An entry that scores no more than this will not be kept, so it need not be built. */
  floor = -Infinity;
  /** Best first. */
  readonly entries: Entry[] = [];

  constructor(private readonly size: number) {}

  /** The entry must score more than `floor`. */
  add(entry: Entry): void {
    const { entries, size } = this;
    let at = Math.min(entries.length, size - 1);
    for (; at > 0 && entries[at - 1].score < entry.score; at--) entries[at] = entries[at - 1];
    entries[at] = entry;
    if (entries.length === size) this.floor = entries[size - 1].score;
  }
}
