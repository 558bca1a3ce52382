import { phrase } from "@x/contracts";
import { RegexError } from "../regex-error.js";
import { ANY_CHARACTER, characterRange } from "./character-sets.js";
import { GroupTable } from "./group-table.js";
import { namedSet, readCharacter, readClass } from "./parse-characters.js";
import { readBounds, readRepeat } from "./parse-repeat.js";
import { PatternReader } from "./pattern-reader.js";
import type { PatternNode, WordEdge } from "./syntax-tree.js";

const MAX_PATTERN_LENGTH = 100_000;
const MAX_NESTING = 200;
const WORD_EDGES: Readonly<Record<string, WordEdge>> = { b: "either", B: "neither", m: "start", M: "end" };
const EMPTY: PatternNode = { kind: "sequence", items: [] };

interface Parser {
  readonly reader: PatternReader;
  readonly groups: GroupTable;
  depth: number;
}

/** Parses the syntax of Python's `regex` module. Throws `invalid-pattern`, `unsupported-pattern` or `limit-exceeded`. */
export function parsePattern(pattern: string): PatternNode {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new RegexError(
      "limit-exceeded",
      phrase`The pattern has ${pattern.length} characters; the limit is ${MAX_PATTERN_LENGTH}.`,
    );
  }
  const reader = new PatternReader(pattern);
  const groups = new GroupTable(reader);
  const tree = oneOf(readOptions({ reader, groups, depth: 0 }));
  if (!reader.atEnd) reader.invalid("a ) closes nothing");
  groups.checkReferences();
  return tree;
}

function oneOf(options: PatternNode[]): PatternNode {
  return options.length === 1 ? options[0] : { kind: "alternation", options };
}

function readOptions(parser: Parser): PatternNode[] {
  const options = [readSequence(parser)];
  while (parser.reader.take(/\|/y)) options.push(readSequence(parser));
  return options;
}

function readSequence(parser: Parser): PatternNode {
  const { reader } = parser;
  const items: PatternNode[] = [];
  let repeatable = false;
  for (reader.skipVerboseSpace(); !reader.peek(/[|)]|$/y); reader.skipVerboseSpace()) {
    if (reader.take(/\(\?#(?:[^\\)]|\\.)*\)/sy) || readFlags(reader, /\(\?(\w*)(?:-([a-z]+))?\)/y)) continue;
    const bounds = readBounds(reader);
    if (bounds && !repeatable) reader.invalid(items.length > 0 ? "a repeat is repeated" : "there is nothing to repeat");
    items.push(bounds ? readRepeat(reader, items.pop() ?? EMPTY, bounds) : readAtom(parser));
    repeatable = !bounds;
  }
  return items.length === 1 ? items[0] : { kind: "sequence", items };
}

/** Reads flags and puts them in force. They last to the end of the enclosing group. */
function readFlags(reader: PatternReader, syntax: RegExp): boolean {
  const start = reader.position;
  const [found, on, off = ""] = reader.take(syntax) ?? [];
  if (found === undefined) return false;
  const letters = on.replace("V0", "");
  if (/^(?:R|\d+)$/.test(on)) reader.unsupported("recursion");
  if (/[^aimsux]/.test(letters) || /[^imsx]/.test(off)) reader.unsupported(`the flags ${on}${off && `-${off}`}`);
  if (letters.includes("a") && (start > 0 || found.endsWith(":"))) reader.unsupported("the a flag on a part of it");
  if (letters.includes("u") && (reader.flags + letters).includes("a")) reader.unsupported("both the a and u flags");
  if ([...off].some((flag) => letters.includes(flag))) reader.invalid("a flag is turned both on and off");
  reader.flags = [...new Set(reader.flags + letters)].filter((flag) => !off.includes(flag)).join("");
  return true;
}

function readAtom(parser: Parser): PatternNode {
  const { reader } = parser;
  const reference = reader.take(/\\(?![0-7]{3})([1-9]\d?)|\\g<([^>)]+)>|\(\?P=([^>)]+)\)/y);
  if (reader.has("x") && (reference?.[1] ? reader.peek(/\s+\d|\s*#/y) : reader.peek(/\\0\d?(?:\s+\d|\s*#)/y))) {
    reader.unsupported("a numeric escape before a digit or a comment under the x flag");
  }
  if (reference) {
    const group = parser.groups.refer(reference[1] ?? reference[2] ?? reference[3]);
    return { kind: "backreference", group, caseRule: reader.caseRule };
  }
  if (reader.peek(/\(/y)) return readGroup(parser);
  if (reader.take(/\[/y)) return { kind: "characters", set: readClass(reader) };
  if (reader.take(/\./y))
    return { kind: "characters", set: reader.has("s") ? ANY_CHARACTER : characterRange(10).negate() };
  if (reader.take(/\^/y)) return { kind: "anchor", anchor: reader.has("m") ? "lineStart" : "start" };
  if (reader.take(/\$/y)) return { kind: "anchor", anchor: reader.has("m") ? "lineEnd" : "finalLineEnd" };
  const [, letter] = reader.take(/\\([AZzbBmM])/y) ?? [];
  if (letter === undefined) return { kind: "characters", set: readCharacter(reader) };
  if (letter in WORD_EDGES) return { kind: "wordEdge", edge: WORD_EDGES[letter], word: namedSet(reader, "word") };
  return { kind: "anchor", anchor: letter === "A" ? "start" : "end" };
}

function readGroup(parser: Parser): PatternNode {
  const { reader } = parser;
  if (++parser.depth > MAX_NESTING) {
    throw new RegexError("limit-exceeded", phrase`The pattern nests more than ${MAX_NESTING} groups.`);
  }
  const outerFlags = reader.flags;
  const group = readGroupContents(parser);
  if (!reader.take(/\)/y)) reader.invalid("a ( is never closed");
  reader.flags = outerFlags;
  parser.depth--;
  return group;
}

function readGroupContents(parser: Parser): PatternNode {
  const { reader, groups } = parser;
  if (readFlags(reader, /\(\?(\w*)(?:-([a-z]+))?:/y)) return oneOf(readOptions(parser));
  if (reader.take(/\(\?>/y)) return { kind: "atomic", body: oneOf(readOptions(parser)) };

  const look = reader.take(/\(\?(<?)([=!])/y);
  if (look)
    return { kind: "look", behind: look[1] === "<", negated: look[2] === "!", body: oneOf(readOptions(parser)) };

  const condition = reader.take(/\(\?\((?!\?|DEFINE\))([^>)]+)\)/y);
  if (condition) {
    const group = groups.refer(condition[1]);
    const [yes, no = EMPTY, third] = readOptions(parser);
    return third ? reader.invalid("a conditional has more than two branches") : { kind: "conditional", group, yes, no };
  }

  const capture = reader.take(/\((?:\?P?<([^>)]*)>|(?!\?|\*\p{L}))/uy);
  if (!capture) {
    const rare = reader.take(/\((?:\?(?:[|&(]|[+-]\d|P[>&])|\*)/y);
    return rare ? reader.unsupported(`${rare[0]}…)`) : reader.invalid("(? starts no known kind of group");
  }
  const group = groups.enter(capture[1]);
  const body = oneOf(readOptions(parser));
  groups.leave(group);
  return { kind: "capture", group, body };
}
