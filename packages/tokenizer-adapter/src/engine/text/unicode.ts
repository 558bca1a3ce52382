// What the stages know of a character. Python's stages use several versions of Unicode, and a runtime has its own, so
// the tables that decide ids are taken from Python.
import tables from "./unicode-tables.json";

/** A number from 0 to 254 for each character, worked out when it is first asked for. */
export class CharacterTable {
  private readonly known = new Uint8Array(0x110000);

  constructor(private readonly compute: (point: number) => number | boolean) {}

  of(point: number): number {
    return (this.known[point] || this.learn(point)) - 1;
  }

  private learn(point: number): number {
    this.known[point] = Number(this.compute(point)) + 1;
    return this.known[point];
  }
}

/** One of the tables that `scripts/make_unicode_tables.py` took from Python `tokenizers`. */
export function referenceTable(name: keyof typeof tables): CharacterTable {
  let runs: { readonly end: number; readonly value: number }[] | undefined;
  return new CharacterTable((point) => {
    let end = 0;
    runs ??= tables[name].split(" ").map((run) => {
      const [length, value = 0] = run.split(":").map((digits) => Number.parseInt(digits, 16));
      end += length;
      return { end, value };
    });
    let low = 0;
    for (let high = runs.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (runs[middle].end <= point) low = middle + 1;
      else high = middle;
    }
    return runs[low].value;
  });
}

/** The characters that Python's patterns know. A newer one is no letter to them, whatever this runtime says. */
export const ASSIGNED: CharacterTable = referenceTable("assigned");

/** Puts a character that is unassigned, and as long, in the place of each one that Python does not know yet. */
export function withoutNewerCharacters(text: string): string {
  return text.replace(/[^\p{Cn}\p{Cs}\0-\x7f]/gu, (one) => {
    if (ASSIGNED.of(one.codePointAt(0) as number)) return one;
    // DeepSeek's patterns name this range, so a character stays within it.
    if (one >= "\u0800" && one <= "\u9fa5") return "\u2fef";
    return one.length === 1 ? "\uffff" : "\u{1ffff}";
  });
}

export function charactersLike(pattern: RegExp): CharacterTable {
  return new CharacterTable((point) => ASSIGNED.of(point) === 1 && pattern.test(String.fromCodePoint(point)));
}

/** Rust's white space. JavaScript's `\s` lacks U+0085 and has U+FEFF. */
export const WHITE_SPACE: CharacterTable = charactersLike(/\p{White_Space}/u);

/** Rust's `\w`. */
export const WORD_CHARACTER: CharacterTable = charactersLike(/[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u);
