import { runPython } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { RegexError } from "../regex-error.js";
import { NO_CHARACTER } from "./character-sets.js";
import { compileMatcher } from "./consistent.js";
import { parsePattern } from "./parse-pattern.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 10_000);

function pythonMatches(patterns, texts) {
  const script = `
import json, sys, regex
patterns, texts = json.load(sys.stdin)
def answers(pattern):
    try:
        compiled = regex.compile(pattern)
        return [bool(compiled.fullmatch(text, timeout=1)) for text in texts]
    except (TimeoutError, MemoryError):
        return "gave up"
    except Exception:
        return "invalid-pattern"
print(json.dumps([answers(pattern) for pattern in patterns]))`;
  return JSON.parse(runPython(script, JSON.stringify([patterns, texts])));
}

function ourMatches(pattern, texts) {
  try {
    return texts.map(compileMatcher(pattern));
  } catch (error) {
    if (error instanceof RegexError) return error.code;
    throw error;
  }
}

/** Declining to decide is allowed; a wrong answer is not, and most patterns that Python reads must be decided. */
function expectPythonsAnswers(arbitrary, texts) {
  const patterns = [...new Set(fc.sample(arbitrary, RUNS))];
  const results = pythonMatches(patterns, texts)
    .map((python, at) => ({ pattern: patterns[at], python, ours: ourMatches(patterns[at], texts) }))
    .filter(({ python }) => python !== "gave up");
  const decided = results.filter(({ ours }) => Array.isArray(ours));
  const wrong = decided
    .filter(({ python, ours }) => String(python) !== String(ours))
    .map(({ pattern, python, ours }) => [
      pattern,
      Array.isArray(python) ? texts.find((_, at) => python[at] !== ours[at]) : python,
    ]);
  expect(
    wrong
      .sort((a, b) => a[0].length - b[0].length)
      .slice(0, 12)
      .map((pair) => JSON.stringify(pair)),
  ).toEqual([]);
  expect(decided.length).toBeGreaterThan(0.85 * results.filter(({ python }) => Array.isArray(python)).length);
}

function stringsOver(alphabet, length) {
  return length === 0
    ? [""]
    : ["", ...stringsOver(alphabet, length - 1).flatMap((rest) => alphabet.map((first) => first + rest))];
}

const joined = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(""));

test("generated structures match as in Python", () => {
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc.array(tie("sequence"), { minLength: 1, maxLength: 2 }).map((options) => options.join("|")),
    sequence: fc.array(joined(tie("atom"), tie("quantifier")), { maxLength: 3 }).map((items) => items.join("")),
    quantifier: fc.oneof(
      fc.constant(""),
      joined(fc.constantFrom("?", "*", "+", "{2}", "{,2}", "{1,}", "{1}"), fc.constantFrom("", "", "?", "+")),
    ),
    atom: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(..."aaaabbbb..^$", "[ab]", "[^a]", "\\w", "\\s", "\\b", "\\B", "\\m", "\\M", "\\Z", "\\1"),
      joined(
        fc.constantFrom("(", "(", "(", "(?:", "(?:", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?(1)", "(?m:", "(?s:"),
        tie("pattern"),
        fc.constant(")"),
      ),
    ),
  }));
  expectPythonsAnswers(pattern, [...stringsOver(["a", "b", "\n"], 3), "aaaa", "abab", "aabb", "abba"]);
});

test("jumbled syntax is read as in Python", () => {
  const pieces = [
    ..."aaAb-^]][[{},12 #\n\\\\()|*+?.:dwSx0é",
    ..."(?i) (?x) (?a) (?-i: (?s) (?P<n> (?P=n) \\g<n> (?#c) (?: [^ a-z [:alpha:] [:^digit:] \\p{L} \\PN \\x41 \\u00e9 \\141 {,} {1,2} (a)".split(
      " ",
    ),
  ];
  const pattern = fc.array(fc.constantFrom(...pieces), { maxLength: 7, size: "max" }).map((parts) => parts.join(""));
  expectPythonsAnswers(pattern, [
    ...stringsOver([..."aAb-]{1 "], 2),
    ..."[^,2#\n\r\\:dwxéÉ٣\0\x01K",
    "a{1",
    "a{}",
    "a{,",
    "aaa",
  ]);
});

function pythonRanges(patterns) {
  const script = `
import json, sys, regex
every = "".join(map(chr, range(0x110000)))
print(json.dumps([[[m.start(), m.end() - 1] for m in regex.finditer(p + "+", every)] for p in json.load(sys.stdin)]))`;
  return JSON.parse(runPython(script, JSON.stringify(patterns))).map((ranges) =>
    ranges.map(([min, max]) => ({ min, max })),
  );
}

test("classes hold Python's characters", () => {
  const posix = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit".split(" ");
  const properties = [
    ...posix,
    "L",
    "Lu",
    "nd",
    "Any",
    "Cs",
    "Han",
    "Script=Greek",
    "gc=Sc",
    "UppercaseLetter",
    "Emoji",
  ];
  const classes = [
    ...[
      "\\d",
      "\\w",
      "\\s",
      "\\h",
      "\\W",
      "\\D",
      "\\S",
      ".",
      "[a-z]",
      "[^A-Z]",
      "[α-ω]",
      "[ßǆİ]",
      "[ı\\W]",
      "[\\u0100-\\uffff]",
    ],
    ...["\\p{L}", "\\p{Latin}", "[\\p{L}\\d]", "[^\\p{Greek}_]", "[[:alpha:]_]"],
  ];
  const patterns = [
    ...["", "(?a)", "(?i)", "(?ai)"].flatMap((flags) => classes.map((source) => flags + source)),
    ...["", "(?a)"].flatMap((flags) => posix.map((name) => `${flags}[[:${name}:]]`)),
    ...properties.map((name) => `\\p{${name}}`),
  ];
  // The two may know different versions of Unicode, so only characters that both know are compared.
  const [unassigned, ...expected] = pythonRanges(["\\p{Cn}", ...patterns]);
  const known = parsePattern("\\P{Cn}").set.without(NO_CHARACTER.union(unassigned));
  const differences = patterns.flatMap((pattern, at) => {
    const ours = parsePattern(pattern).set.intersect(known);
    const python = known.intersect(NO_CHARACTER.union(expected[at]));
    return ours.equals(python)
      ? []
      : [`${pattern}: ${ours.without(python).union(python.without(ours)).toUnicodeString().slice(0, 100)}`];
  });
  expect(differences).toEqual([]);
});
