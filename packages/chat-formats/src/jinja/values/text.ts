// Texts, and the marks that say which parts of them are data.
import { checkItemCount, checkLength } from "../errors.js";
import { isInspected, noteNeedle, noteReading } from "./inspection.js";

/** Where a piece of data came from. The engine only carries it along. */
export type Source = object;

/** A stretch of a text that is data, and not the template's own. It may be empty. */
export interface Mark {
  readonly start: number;
  readonly end: number;
  readonly source: Source;
}

/** A string that remembers which parts of it are data. */
export class Traced {
  readonly kind = "traced";

  constructor(
    /** Get these by `plain`, `sealed` or `searched`, which tell an inspection what they are used for. */
    readonly sealed: string,
    readonly marks: readonly Mark[],
    /** The result of `safe`. Python escapes any plain string that is added to one. */
    readonly isMarkup = false,
  ) {}
}

export type Text = string | Traced;

/** Each class of the engine's values has its `kind`. Lists and numbers have none. */
export function kindOf(value: unknown): string | undefined {
  return typeof value === "object" ? (value as { readonly kind?: string } | null)?.kind : undefined;
}

export function isTraced(value: unknown): value is Traced {
  return kindOf(value) === "traced";
}

export function isText(value: unknown): value is Text {
  return typeof value === "string" || isTraced(value);
}

/** The characters, for a step that may learn anything from them. */
export function plain(text: Text): string {
  if (typeof text === "string") return text;
  if (isInspected() && holdsData(text)) noteReading();
  return text.sealed;
}

/** The characters, for a step that only copies them, or looks whether there are any, or at the white space at their ends. */
export function sealed(text: Text): string {
  return typeof text === "string" ? text : text.sealed;
}

/** The characters, for a step that asks only whether they hold `needle`, or cuts them there. */
export function searched(text: Text, needle: string): string {
  if (typeof text === "string" || !isInspected() || needle === "") return sealed(text);
  if (mayCross(text, needle)) return plain(text);
  noteNeedle(needle);
  return text.sealed;
}

/** Whether, with other data, the needle might be found across the end of a piece of data. */
function mayCross({ sealed: whole, marks }: Traced, needle: string): boolean {
  const data = marks.filter(({ start, end }) => start < end);
  return data.some(
    ({ start, end }, at) =>
      data[at - 1]?.end === start ||
      (start > 0 && needle.slice(0, -1).includes(whole[start - 1])) ||
      (end < whole.length && needle.slice(1).includes(whole[end])),
  );
}

function holdsData({ marks }: Traced): boolean {
  return marks.some(({ start, end }) => start < end);
}

export function traced(text: string, source: Source | undefined): Text {
  return source ? new Traced(text, [{ start: 0, end: text.length, source }]) : text;
}

export function isMarkup(text: Text): boolean {
  return typeof text !== "string" && text.isMarkup;
}

export function withMarkup(text: Text, markup: boolean): Text {
  if (isMarkup(text) === markup) return text;
  return new Traced(sealed(text), typeof text === "string" ? [] : text.marks, markup);
}

/** Joins texts, and keeps their marks. */
export class TextBuilder {
  text = "";
  readonly marks: Mark[] = [];

  add(piece: Text): this {
    const shift = this.text.length;
    checkLength(shift + sealed(piece).length);
    this.text += sealed(piece);
    if (typeof piece === "string") return this;
    checkItemCount(this.marks.length + piece.marks.length);
    for (let at = 0; at < piece.marks.length; at++) {
      const mark = piece.marks[at];
      this.marks.push(shift === 0 ? mark : { start: mark.start + shift, end: mark.end + shift, source: mark.source });
    }
    return this;
  }

  finish(): Text {
    return this.marks.length === 0 ? this.text : new Traced(this.text, this.marks);
  }
}

export function concat(left: Text, right: Text): Text {
  if (typeof right !== "string") return new TextBuilder().add(left).add(right).finish();
  checkLength(sealed(left).length + right.length);
  return typeof left === "string" ? left + right : new Traced(left.sealed + right, left.marks);
}

export function join(pieces: readonly Text[], separator: Text = ""): Text {
  const joined = new TextBuilder();
  for (let at = 0; at < pieces.length; at++) (at > 0 ? joined.add(separator) : joined).add(pieces[at]);
  return joined.finish();
}

/** By UTF-16 units. Whoever has found `start` and `end` has done the reading. */
export function cut(text: Text, start: number, end: number = sealed(text).length): Text {
  if (typeof text === "string") return text.slice(start, end);
  if (start === 0 && end === text.sealed.length) return text;
  const marks: Mark[] = [];
  for (let at = firstMarkReaching(text.marks, start); at < text.marks.length && text.marks[at].start <= end; at++) {
    const mark = text.marks[at];
    // A mark that only touches the cut is left out, unless one of the two is empty and so has nothing else to show.
    if (start < end && mark.start < mark.end && (mark.start === end || mark.end === start)) continue;
    marks.push({
      start: Math.max(mark.start, start) - start,
      end: Math.min(mark.end, end) - start,
      source: mark.source,
    });
  }
  return new Traced(text.sealed.slice(start, end), marks, text.isMarkup);
}

function firstMarkReaching(marks: readonly Mark[], position: number): number {
  let low = 0;
  for (let high = marks.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (marks[middle].end < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Changes the data and the text between it separately, so that each keeps its source. */
export function mapPieces(text: Text, change: (piece: string) => string): Text {
  if (typeof text === "string") return change(text);
  const changed = new TextBuilder();
  const whole = plain(text);
  let done = 0;
  for (const { start, end, source } of text.marks) {
    changed.add(change(whole.slice(done, start))).add(traced(change(whole.slice(start, end)), source));
    done = end;
  }
  return changed.add(change(whole.slice(done))).finish();
}

export function hasSurrogates(text: string): boolean {
  return /[\ud800-\udfff]/.test(text);
}

/** Python's items of a string: its code points. */
export function characters(text: Text): Text[] {
  checkItemCount(plain(text).length);
  let end = 0;
  return Array.from(plain(text), ({ length }) => {
    end += length;
    return cut(text, end - length, end);
  });
}

export function countCharacters(text: string): number {
  return hasSurrogates(text) ? text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, " ").length : text.length;
}

export function escapeHtml(text: Text): Text {
  if (isMarkup(text)) return text;
  const names: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "#34", "'": "#39" };
  return withMarkup(
    mapPieces(text, (piece) => piece.replace(/[&<>"']/g, (found) => `&${names[found]};`)),
    true,
  );
}

/** Python's `str.isspace`, for one UTF-16 unit. */
export function isSpace(unit: number): boolean {
  if (unit <= 0x20) return unit >= 0x1c || (unit >= 0x09 && unit <= 0x0d);
  return unit >= 0x85 && /\p{White_Space}/u.test(String.fromCharCode(unit));
}
