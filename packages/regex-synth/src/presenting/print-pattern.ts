// One pattern, in the spelling of each engine. Classes are written out, since `\d`, `\w` and `.` differ among them.
import { phrase } from "@x/contracts";
import { check } from "../check.js";
import { type CharSet, MAX_CODE_POINT, NO_CHARACTER } from "../matching/character-sets.js";
import { parsePattern } from "../matching/parse-pattern.js";
import type { PatternNode } from "../matching/syntax-tree.js";
import { RegexError } from "../regex-error.js";
import { type Escape, escapeCode, printCharacter, printMembers } from "../shapes/print-set.js";
import { printBounds } from "../shapes/print-shape.js";

/** `javascript` is for the `u` or `v` flag and for `<input pattern>`; `python` is for `re`; `re2` is also Go's syntax. */
export type Dialect = "javascript" | "python" | "re2";

/** Options of `printPattern`. */
export interface PrintOptions {
  readonly dialect: Dialect;
  /** Match only a whole text, even in a search. Default: false. */
  readonly anchored?: boolean;
}

interface Syntax {
  readonly start: string;
  readonly end: string;
  /** The characters to escape outside a class. A slash would end a JavaScript literal. */
  readonly special: string;
  readonly byNumber: Escape;
}

const SPECIAL = "\\^$.*+?()[]{}|";
/** Python's `$` would also match before a last line break. */
const SYNTAXES: Readonly<Record<Dialect, Syntax>> = {
  javascript: { start: "^", end: "$", special: `${SPECIAL}/`, byNumber: escapeCode },
  python: { start: "\\A", end: "\\Z", special: SPECIAL, byNumber: escapeCode },
  re2: { start: "^", end: "$", special: SPECIAL, byNumber: (code) => `\\x{${code.toString(16)}}` },
};
const RE2_MAX_REPEAT = 1000;

/**
 * A pattern of this package, as an engine spells it. Throws `unsupported-pattern` for what the engine cannot say. RE2
 * has no lookarounds, so there an extractor matches the text around a span too, and the span is group 1.
 *
 * @example
 * printPattern("[0-9]+/[0-9]+", { dialect: "javascript", anchored: true }); // "^[0-9]+\\/[0-9]+$"
 */
export function printPattern(pattern: string, options: PrintOptions): string {
  const dialect = check.choice("dialect", options?.dialect, ["javascript", "python", "re2"]);
  check.known(options, { dialect: true, anchored: true });
  const { start, end, special, byNumber } = SYNTAXES[dialect];

  function refuse(construct: string): never {
    throw new RegexError("unsupported-pattern", phrase`A pattern with ${construct} cannot be printed for ${dialect}.`);
  }

  function printSet(set: CharSet): string {
    if (set.isAll || set.isEmpty) return set.isAll ? "[\\s\\S]" : "[^\\s\\S]";
    if (set.size === 1) return printCharacter(set.ranges[0].min, special, byNumber);
    const isNegated = set.has(MAX_CODE_POINT);
    return `[${isNegated ? "^" : ""}${printMembers((isNegated ? set.negate() : set).ranges, byNumber)}]`;
  }

  /** `repeats` is the product of the counts around the node, which RE2 limits. */
  function print(node: PatternNode, repeats = 1): string {
    switch (node.kind) {
      case "characters":
        return printSet(node.set);
      case "sequence":
        return node.items.map((item) => print(item, repeats)).join("");
      case "alternation":
        return `(?:${node.options.map((option) => print(option, repeats)).join("|")})`;
      case "capture":
        return `(${print(node.body, repeats)})`;
      case "repeat": {
        const { body, min, max, lazy } = node;
        const total = repeats * Math.max(1, max === Infinity ? min : max);
        if (dialect === "re2" && total > RE2_MAX_REPEAT) refuse(`over ${RE2_MAX_REPEAT} counted repeats`);
        const inner = print(body, total);
        const bounds = printBounds(min, max);
        const isUnit = ["characters", "alternation", "capture"].includes(body.kind);
        return (isUnit ? inner : `(?:${inner})`) + bounds + (lazy && bounds ? "?" : "");
      }
      case "look":
        if (dialect === "re2") refuse("a lookaround inside it");
        if (dialect === "python" && node.behind && !setsOf(node.body))
          refuse("a lookbehind that is not a row of classes");
        return `(?${node.behind ? "<" : ""}${node.negated ? "!" : "="}${print(node.body, repeats)})`;
      case "anchor":
        if (node.anchor === "start" || node.anchor === "end") return node.anchor === "start" ? start : end;
        return refuse("a $ or an anchor of lines");
      default:
        return refuse("a word edge, a back reference, a conditional or an atomic group");
    }
  }

  /** Text that starts with none of these rows of classes, read away from the span: `a` and `bc` give `$|[^ab]|b(?:$|[^c])`. */
  function printNoneOf(rows: readonly CharSet[][], behind: boolean): string {
    const firsts = rows.map(([first]) => first);
    const all = NO_CHARACTER.union(...firsts);
    if (all.size < firsts.reduce((sum, { size }) => sum + size, 0)) refuse("lookarounds that overlap");
    const longer = rows
      .filter(({ length }) => length > 1)
      .map(([first, ...rest]) => [printSet(first), printNoneOf([rest], behind)])
      .map((parts) => (behind ? parts.reverse() : parts).join(""));
    return `(?:${[behind ? start : end, printSet(all.negate()), ...longer].join("|")})`;
  }

  /** The conditions on one side of an extractor, as text that is matched. */
  function printAsText(conditions: readonly PatternNode[], behind: boolean): string {
    const [only, second] = conditions;
    if (!only) return "";
    if (!second && only.kind === "alternation")
      return `(?:${only.options.map((option) => printAsText([option], behind)).join("|")})`;
    if (!second && only.kind === "look" && !only.negated) return print(only.body);
    const rows = conditions.map(
      (look) => (look.kind === "look" && look.negated && setsOf(look.body)) || refuse("these lookarounds"),
    );
    return printNoneOf(behind ? rows.map((row) => row.reverse()) : rows, behind);
  }

  const tree = parsePattern(pattern);
  const items = tree.kind === "sequence" ? tree.items : [tree];
  const first = items.findIndex((item) => !isLook(item, true));
  const last = items.findLastIndex((item) => !isLook(item, false)) + 1;
  if (options.anchored) return start + print(tree) + end;
  if (dialect !== "re2" || first < 0 || (first === 0 && last === items.length)) return print(tree);
  const span = print({ kind: "sequence", items: items.slice(first, last) });
  return `${printAsText(items.slice(0, first), true)}(${span})${printAsText(items.slice(last), false)}`;
}

function isLook(node: PatternNode, behind: boolean): boolean {
  if (node.kind === "alternation") return node.options.every((option) => isLook(option, behind));
  return node.kind === "look" && node.behind === behind;
}

/** The classes of a node that is just a row of them. */
function setsOf(node: PatternNode): CharSet[] | undefined {
  const items = node.kind === "sequence" ? node.items : [node];
  const sets = items.flatMap((item) => (item.kind === "characters" ? item.set : []));
  return sets.length > 0 && sets.length === items.length ? sets : undefined;
}
