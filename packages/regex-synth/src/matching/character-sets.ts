export const MAX_CODE_POINT = 0x10ffff;

/** Code points from `min` to `max`, both included. */
export interface CharRange {
  readonly min: number;
  readonly max: number;
}

/** A set of code points. Its ranges are in order, and neither overlap nor touch, so equal sets have equal ranges. */
export class CharSet {
  readonly size: number;

  private constructor(readonly ranges: readonly CharRange[]) {
    this.size = ranges.reduce((sum, { min, max }) => sum + max - min + 1, 0);
  }

  static of(ranges: readonly CharRange[]): CharSet {
    const joined: CharRange[] = [];
    for (const { min, max } of ranges.toSorted((a, b) => a.min - b.min)) {
      const last = joined.at(-1);
      if (!last || min > last.max + 1) joined.push({ min, max });
      else if (max > last.max) joined[joined.length - 1] = { min: last.min, max };
    }
    return new CharSet(joined);
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get isAll(): boolean {
    return this.size > MAX_CODE_POINT;
  }

  has(character: number): boolean {
    const range = this.firstFrom(character);
    return range !== undefined && range.min <= character;
  }

  *characters(): Generator<number> {
    for (const { min, max } of this.ranges) for (let character = min; character <= max; character++) yield character;
  }

  union(...others: readonly (CharSet | readonly CharRange[])[]): CharSet {
    return CharSet.of(this.ranges.concat(...others.map((other) => ("ranges" in other ? other.ranges : other))));
  }

  negate(): CharSet {
    const gaps: CharRange[] = [];
    let next = 0;
    for (const { min, max } of this.ranges) {
      if (min > next) gaps.push({ min: next, max: min - 1 });
      next = max + 1;
    }
    if (next <= MAX_CODE_POINT) gaps.push({ min: next, max: MAX_CODE_POINT });
    return new CharSet(gaps);
  }

  intersect(other: CharSet | CharRange): CharSet {
    const ours = this.ranges;
    const theirs = "ranges" in other ? other.ranges : [other];
    const shared: CharRange[] = [];
    for (let a = 0, b = 0; a < ours.length && b < theirs.length; ) {
      const min = Math.max(ours[a].min, theirs[b].min);
      const max = Math.min(ours[a].max, theirs[b].max);
      if (min <= max) shared.push({ min, max });
      if (ours[a].max === max) a++;
      else b++;
    }
    return new CharSet(shared);
  }

  without(other: CharSet): CharSet {
    return this.intersect(other.negate());
  }

  isSupersetOf(other: CharSet): boolean {
    if (other.size > this.size) return false;
    return other.ranges.every(({ min, max }) => {
      const range = this.firstFrom(min);
      return range !== undefined && range.min <= min && range.max >= max;
    });
  }

  isSubsetOf(other: CharSet): boolean {
    return other.isSupersetOf(this);
  }

  isDisjointWith(other: CharSet): boolean {
    return other.ranges.every(({ min, max }) => (this.firstFrom(min)?.min ?? Infinity) > max);
  }

  equals(other: CharSet): boolean {
    return this.size === other.size && this.isSupersetOf(other);
  }

  /** The same for equal sets, and only for those. */
  toString(): string {
    return this.ranges.map(({ min, max }) => `${min}-${max}`).join();
  }

  /** The first range that ends at or after a character. */
  private firstFrom(character: number): CharRange | undefined {
    const { ranges } = this;
    let low = 0;
    for (let high = ranges.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (ranges[middle].max < character) low = middle + 1;
      else high = middle;
    }
    return low < ranges.length ? ranges[low] : undefined;
  }
}

export const NO_CHARACTER: CharSet = CharSet.of([]);
export const ANY_CHARACTER: CharSet = NO_CHARACTER.negate();

export function characterRange(min: number, max: number = min): CharSet {
  return CharSet.of([{ min, max }]);
}

export const ASCII: CharSet = characterRange(0, 0x7f);

let unicodeText: string | undefined;

/** Every character in order. Surrogates are left out, since neighbours would pair up. */
function allOfUnicode(): string {
  unicodeText ??= Array.from({ length: (MAX_CODE_POINT + 1) / 0x800 }, (_, block) =>
    block === 0xd800 / 0x800
      ? ""
      : String.fromCodePoint(...Array.from({ length: 0x800 }, (_, at) => block * 0x800 + at)),
  ).join("");
  return unicodeText;
}

function lastCodePoint(text: string): number {
  return [...text.slice(-2)].at(-1)?.codePointAt(0) ?? 0;
}

const nativeSets = new Map<string, CharSet>();

/** The characters of a JavaScript class such as `[\p{L}_]`, read from the runtime so that no Unicode table ships. */
export function nativeSet(source: string): CharSet {
  let set = nativeSets.get(source);
  if (!set) {
    const runs = allOfUnicode().match(new RegExp(`${source}{1,4096}`, "gv")) ?? [];
    const surrogates = characterRange(0xd800, 0xdfff);
    set = NO_CHARACTER.union(runs.map((run) => ({ min: run.codePointAt(0) ?? 0, max: lastCodePoint(run) })));
    set = new RegExp(source, "v").test("\ud800") ? set.union(surrogates) : set.without(surrogates);
    nativeSets.set(source, set);
  }
  return set;
}
