// The text of a reply as it arrives. The parser is made of generators, which pause here when they need more, so it reads
// top to bottom, looks at each character a bounded number of times, and cannot tell how the text was cut into pieces.

/** A step of the parser. It yields to wait for more text. */
export type Reading<Result> = Generator<void, Result, void>;

const NOT_SPACE = /\S/g;

export class Source {
  /** Unset while more may come. */
  ending: "stop" | "cut" | undefined = undefined;
  /** Whether a step has asked for text beyond the end. */
  hasRunOut = false;
  /** The text that is read is put aside, since a string that grows is copied whole by each search. */
  private readonly past: string[] = [];
  private pastLength = 0;
  private text = "";
  private at = 0;

  feed(piece: string): void {
    if (this.at > 0) this.past.push(this.text.slice(0, this.at));
    this.pastLength += this.at;
    this.text = this.text.slice(this.at) + piece;
    this.at = 0;
  }

  get position(): number {
    return this.pastLength + this.at;
  }

  seek(position: number): void {
    while (position < this.pastLength) {
      const piece = this.past.pop() as string;
      this.text = piece + this.text;
      this.pastLength -= piece.length;
    }
    this.at = position - this.pastLength;
  }

  /** The text from a position to this one. */
  since(start: number): string {
    const end = this.position;
    this.seek(start);
    const text = this.text.slice(this.at, end - this.pastLength);
    this.seek(end);
    return text;
  }

  /** Waits for another piece; false at the end. */
  *more(): Reading<boolean> {
    if (this.ending === undefined) {
      yield;
      return true;
    }
    this.hasRunOut = true;
    return false;
  }

  /** The next UTF-16 unit; empty at the end. */
  *peek(): Reading<string> {
    while (this.at === this.text.length) if (!(yield* this.more())) return "";
    return this.text[this.at];
  }

  skip(length: number): void {
    this.at += length;
  }

  *take(expected: string): Reading<boolean> {
    while (!this.text.startsWith(expected, this.at)) {
      const mayCome = this.text.length - this.at < expected.length && expected.startsWith(this.text.slice(this.at));
      if (!mayCome || !(yield* this.more())) return false;
    }
    this.at += expected.length;
    return true;
  }

  /** Like `skipSpace` and then `take`, for the usual case that the text so far decides. If it does not, it gives nothing. */
  takeNow(expected: string): boolean | undefined {
    const { text } = this;
    let { at } = this;
    while (at < text.length && text.charCodeAt(at) <= 32 && " \n".includes(text[at])) at++;
    if (at === text.length) return undefined;
    if (text.startsWith(expected, at)) {
      this.at = at + expected.length;
      return true;
    }
    const code = text.charCodeAt(at);
    const isVisible = (code > 32 && code < 128) || code === 0xd800;
    return isVisible && (code !== expected.charCodeAt(0) || text.length - at >= expected.length) ? false : undefined;
  }

  /** Goes to the next match of a global pattern in the text so far, and gives it; or else goes to the end of that. */
  advanceTo(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    this.at = found ? found.index : this.text.length;
    return found ? found[0] : "";
  }

  /** Goes to the next character that a global pattern matches, and gives it; empty at the end. */
  *skipTo(pattern: RegExp): Reading<string> {
    for (;;) {
      const found = this.advanceTo(pattern);
      if (found || !(yield* this.more())) return found;
    }
  }

  skipSpace(): Reading<string> {
    return this.skipTo(NOT_SPACE);
  }
}
