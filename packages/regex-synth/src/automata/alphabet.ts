import { ANY_CHARACTER, type CharSet, characterRange } from "../matching/character-sets.js";

/** Python could tell patterns apart by a lone surrogate, but no file holds one. */
const TEXT_CHARACTERS = ANY_CHARACTER.without(characterRange(0xd800, 0xdfff));
/** From the easiest to read: `a-z`, digits, `A-Z`, punctuation, a space, then Latin, other scripts and the rest. */
const TIERS: readonly CharSet[] = [
  [0x61, 0x7a],
  [0x30, 0x39],
  [0x41, 0x5a],
  [0x23, 0x7e],
  [0x20, 0x22],
  [0xc0, 0x2af],
  [0x391, 0xd7ff],
  [0, 0xd7ff],
  [0xe000, 0x10ffff],
].map(([min, max]) => characterRange(min, max));

function tierOf(set: CharSet): number {
  return TIERS.findIndex((tier) => !tier.isDisjointWith(set));
}

/** The members of a set that are the easiest to read. */
export function plainest(set: CharSet): CharSet {
  return set.intersect(TIERS[tierOf(set)] ?? TEXT_CHARACTERS);
}

/** One character for each group of characters that the sets do not tell apart, the easiest to read first. */
export function alphabetOf(sets: readonly CharSet[]): number[] {
  let groups = [TEXT_CHARACTERS];
  for (const set of new Map(sets.map((each) => [each.toString(), each])).values()) {
    groups = groups.flatMap((group) =>
      group.isDisjointWith(set) || group.isSubsetOf(set) ? [group] : [group.intersect(set), group.without(set)],
    );
  }
  return groups
    .map((group) => ({ tier: tierOf(group), character: plainest(group).ranges[0].min }))
    .sort((a, b) => a.tier - b.tier || a.character - b.character)
    .map(({ character }) => character);
}

/** The same for printable ASCII alone. A group that has any is stood for by one. */
export function asciiAlphabetOf(sets: readonly CharSet[]): number[] {
  return alphabetOf(sets).filter((character) => character >= 0x20 && character <= 0x7e);
}
