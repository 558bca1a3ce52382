// A file may be larger than the browser's memory, so it is streamed: once for the audit, and again to reach a row.
import type { Preview, RowOutcome } from "@x/pipeline/web";

/** How many rows one can page back before the file is read again from its start. */
const RECENT_ROWS = 200;

type PendingRow = () => RowOutcome<object>;

export class RowCursor {
  private rows: AsyncGenerator<PendingRow> | undefined;
  private recent: PendingRow[] = [];
  private nextRow = 0;
  private lastSeek: Promise<unknown> = Promise.resolve();

  constructor(private readonly preview: Preview<object>) {}

  /** Undefined past the last row. Calls share one stream, so each waits for the one before. */
  outcomeAt(row: number): Promise<RowOutcome<object> | undefined> {
    const found = this.lastSeek.then(() => this.seek(row));
    this.lastSeek = found.catch(() => {
      this.rows = undefined;
    });
    return found.then((pending) => pending?.());
  }

  private async seek(row: number): Promise<PendingRow | undefined> {
    if (!this.rows || row < this.nextRow - this.recent.length) {
      this.rows = this.preview.rows();
      this.recent = [];
      this.nextRow = 0;
    }
    for (; this.nextRow <= row; this.nextRow++) {
      const { done, value } = await this.rows.next();
      if (done) return undefined;
      if (this.recent.push(value) > RECENT_ROWS) this.recent.shift();
    }
    return this.recent.at(row - this.nextRow);
  }
}
