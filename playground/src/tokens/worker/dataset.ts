// A file may be larger than the browser's memory, so it is streamed: once for the audit, and again to reach a row.
import type { Phrase } from "@x/contracts";
import { type Row, readBlob } from "@x/dataset-io/web";

/** A row's value, or why it could not be read. */
export type Entry = { readonly value: Row } | { readonly problem: Phrase };

/** How many rows one can page back before the file is read again from its start. */
const RECENT_ROWS = 200;

export class Dataset {
  private cursor: AsyncGenerator<Entry> | undefined;
  private recent: Entry[] = [];
  private nextRow = 0;
  private lastSeek: Promise<unknown> = Promise.resolve();

  constructor(
    readonly file: File,
    private readonly encoding?: string,
  ) {}

  /** Every row in order, the bad ones too. It throws where the rest of the file cannot be read. */
  async *entries(): AsyncGenerator<Entry> {
    const bad: Entry[] = [];
    const rows = readBlob(this.file, {
      exact: true,
      listColumn: "messages",
      encoding: this.encoding,
      onBadRow: ({ phrase }) => void bad.push({ problem: phrase }),
    });
    for await (const { value } of rows) {
      yield* bad.splice(0);
      yield { value };
    }
    yield* bad;
  }

  /** Undefined past the last row. Calls share one cursor, so each waits for the one before. */
  rowAt(row: number): Promise<Entry | undefined> {
    const entry = this.lastSeek.then(() => this.seek(row));
    this.lastSeek = entry.catch(() => {
      this.cursor = undefined;
    });
    return entry;
  }

  private async seek(row: number): Promise<Entry | undefined> {
    if (!this.cursor || row < this.nextRow - this.recent.length) {
      this.cursor = this.entries();
      this.recent = [];
      this.nextRow = 0;
    }
    for (; this.nextRow <= row; this.nextRow++) {
      const { done, value } = await this.cursor.next();
      if (done) return undefined;
      if (this.recent.push(value) > RECENT_ROWS) this.recent.shift();
    }
    return this.recent.at(row - this.nextRow);
  }
}
