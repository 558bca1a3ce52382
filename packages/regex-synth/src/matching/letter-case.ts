import { type CharSet, nativeSet } from "./character-sets.js";
import type { CaseRule } from "./syntax-tree.js";

// Python pairs the dotted and the dotless I with one ASCII letter each; Unicode's simple case folding does not.
const TURKISH_PAIRS: Readonly<Record<string, string>> = { i: "İ", İ: "i", I: "ı", ı: "I" };

let casesByLetter: ReadonlyMap<number, readonly number[]> | undefined;

/** Each letter that has cases, with all of them, as the runtime's `i` flag groups them. */
function caseTable(): ReadonlyMap<number, readonly number[]> {
  if (!casesByLetter) {
    const letters = String.fromCodePoint(...nativeSet("\\p{Changes_When_Casemapped}").characters());
    casesByLetter = new Map(
      Array.from(letters, (letter) => {
        const cases = [...(letters.match(new RegExp(letter, "giu")) ?? []), ...(TURKISH_PAIRS[letter] ?? "")];
        return [letter.codePointAt(0) ?? 0, cases.map((other) => other.codePointAt(0) ?? 0)];
      }),
    );
  }
  return casesByLetter;
}

function casesOf(letter: number, rule: CaseRule): readonly number[] {
  if (rule === "unicode") return caseTable().get(letter) ?? [];
  return rule === "ascii" && /[a-z]/i.test(String.fromCodePoint(letter)) ? [letter ^ 0x20] : [];
}

export function isSameLetter(one: number, other: number, rule: CaseRule): boolean {
  return one === other || casesOf(one, rule).includes(other);
}

/** The set with every other case of its letters. */
export function withOtherCases(set: CharSet, rule: CaseRule): CharSet {
  if (rule === "exact") return set;
  const table = caseTable();
  const letters = set.size < table.size ? [...set.characters()] : [...table.keys()].filter((letter) => set.has(letter));
  return set.union(letters.flatMap((letter) => casesOf(letter, rule)).map((other) => ({ min: other, max: other })));
}
