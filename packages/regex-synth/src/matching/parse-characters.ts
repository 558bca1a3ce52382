import { ASCII, type CharSet, characterRange, MAX_CODE_POINT, NO_CHARACTER } from "./character-sets.js";
import { withOtherCases } from "./letter-case.js";
import { namesOneCase, posixSet, propertySet } from "./named-classes.js";
import type { PatternReader } from "./pattern-reader.js";

/** One code point, a range or a named class. Negation stays apart because it applies after other cases are added. */
type Member = number | { readonly set: CharSet; readonly negated: boolean; readonly isRange?: true };

const CONTROL_ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const CLASS_ESCAPES: Readonly<Record<string, string>> = { d: "digit", h: "blank", s: "space", w: "word" };

/** A class by its name, narrowed to ASCII under the `a` flag. */
export function namedSet(reader: PatternReader, name: string, find: typeof propertySet = propertySet): CharSet {
  if (reader.has("i") && namesOneCase(name)) reader.unsupported(`the class ${name} under the i flag`);
  const set = find(name) ?? reader.unsupported(`the class ${JSON.stringify(name)}`);
  if (!reader.has("a")) return set;
  // Python treats every other character as unassigned there, which some classes include.
  return set.has(MAX_CODE_POINT) ? reader.unsupported(`the class ${name} under the a flag`) : set.intersect(ASCII);
}

/** Reads what follows a backslash, where that means characters. */
function readEscape(reader: PatternReader): Member {
  const hex = reader.take(/x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})/y);
  if (hex) {
    const codePoint = Number.parseInt(hex[0].slice(1), 16);
    return codePoint <= MAX_CODE_POINT ? codePoint : reader.invalid(`\\${hex[0]} is not a character`);
  }
  const octal = reader.take(/[0-7]{1,3}/y);
  if (octal) {
    const codePoint = Number.parseInt(octal[0], 8);
    return codePoint > 0xff && reader.has("a") ? reader.unsupported("an octal escape over \\377") : codePoint;
  }
  const property = reader.take(/([pP])(?:\{(\^?)([^}]*)\}|([CLMNPSZ]))/y);
  if (property) {
    const [, letter, caret, name, shortName] = property;
    return { set: namedSet(reader, name ?? shortName), negated: (letter === "P") !== (caret === "^") };
  }
  const [letter] = reader.take(/[a-zA-Z89]/y) ?? [];
  if (letter === undefined) return reader.takeCodePoint("it ends in a backslash");
  if (letter in CONTROL_ESCAPES) return CONTROL_ESCAPES[letter];
  if ("dhswDSW".includes(letter)) {
    return { set: namedSet(reader, CLASS_ESCAPES[letter.toLowerCase()]), negated: letter < "a" };
  }
  return "gpGKLNPRX".includes(letter) ? reader.unsupported(`\\${letter}`) : reader.invalid(`bad escape \\${letter}`);
}

function readMember(reader: PatternReader): Member {
  if (reader.take(/\\/y)) return readEscape(reader);
  const posix = reader.take(/\[:(\^?)([\w &.-]*(?:[:=][\w &./-]+)?):\]/y);
  if (posix) return { set: namedSet(reader, posix[2], posixSet), negated: posix[1] === "^" };
  return reader.takeCodePoint("a [ is never closed");
}

/** Reads one member of a class, with the rest of its range. A hyphen beside a named class is itself a member. */
function readRange(reader: PatternReader): Member[] {
  const first = readMember(reader);
  if (typeof first !== "number" || !reader.take(/-(?!\])/y)) return [first];
  const last = readMember(reader);
  if (typeof last !== "number") return [first, 0x2d, last];
  if (first > last) reader.invalid("a range runs backwards");
  return [{ set: characterRange(first, last), negated: false, isRange: true }];
}

function memberSet(reader: PatternReader, member: Member, isAlone: boolean): CharSet {
  if (typeof member === "number") return withOtherCases(characterRange(member), reader.caseRule);
  // Python adds other cases to a named class only where it has company.
  const set = isAlone && !member.isRange ? member.set : withOtherCases(member.set, reader.caseRule);
  return member.negated ? set.negate() : set;
}

/** Reads a class after its `[`. A `]` in first place is a member. */
export function readClass(reader: PatternReader): CharSet {
  const negated = reader.take(/\^/y) !== null;
  const members = readRange(reader);
  while (!reader.take(/\]/y)) members.push(...readRange(reader));
  const set = NO_CHARACTER.union(...members.map((member) => memberSet(reader, member, members.length === 1)));
  return negated ? set.negate() : set;
}

/** Reads one literal character, or an escape that stands for characters. */
export function readCharacter(reader: PatternReader): CharSet {
  return memberSet(reader, reader.take(/\\/y) ? readEscape(reader) : reader.takeCodePoint("it ends too soon"), true);
}
