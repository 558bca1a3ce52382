// The columns of a CoNLL line. Tabs part them, or else ASCII spaces: a word may be a no-break space.

const TAB = 0x09;
const SPACE = 0x20;

/** The cells of one line after another. Most are never asked for, so none is a string until it is. */
export class LineCells {
  #line = "";
  /** A start and an end for each cell. */
  readonly #bounds: number[] = [];
  #count = 0;
  #unquoted: string[] | undefined;

  /** Moves to a line, and returns its number of cells. */
  find(line: string): number {
    this.#line = line;
    this.#unquoted = undefined;
    if (!this.#cutAt(SPACE) && this.#cutAt(TAB) && line.includes('"')) this.#unquoted = unquote(this.all());
    return this.#count;
  }

  at(column: number): string {
    return this.#unquoted?.[column] ?? this.#line.slice(this.#bounds[2 * column], this.#bounds[2 * column + 1]);
  }

  all(): string[] {
    return Array.from({ length: this.#count }, (_, column) => this.at(column));
  }

  /** It gives up on spaces when it meets a tab. */
  #cutAt(separator: number): boolean {
    const line = this.#line;
    const bounds = this.#bounds;
    let size = 0;
    for (let start = 0, end = 0; start < line.length; start = ++end) {
      for (; end < line.length; end++) {
        const unit = line.charCodeAt(end);
        if (unit === separator) break;
        if (unit === TAB) return false;
      }
      // A space may stand on either side of a tab.
      const from = separator === TAB && line.charCodeAt(start) === SPACE ? start + 1 : start;
      const to = separator === TAB && from < end && line.charCodeAt(end - 1) === SPACE ? end - 1 : end;
      if (from >= to) continue;
      bounds[size++] = from;
      bounds[size++] = to;
    }
    this.#count = size / 2;
    return true;
  }
}

export function cellsOf(line: string): string[] {
  const cells = new LineCells();
  cells.find(line);
  return cells.all();
}

/** A spreadsheet quotes every cell, or the word that is a quotation mark. */
function unquote(cells: readonly string[]): string[] {
  const areQuoted = cells.every((cell) => /^".+"$/.test(cell));
  return cells.map((cell) => (areQuoted || cell === '""""' ? cell.slice(1, -1).replaceAll('""', '"') : cell));
}
