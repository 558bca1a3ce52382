import { runPython } from "@x/testing";
import { expect, test } from "vitest";
import { explainPattern, isConsistent, printPattern, synthesize, synthesizeExtractor } from "../index.js";

/** What each engine's search finds in each text, for each pattern. */
function findAll(patterns, texts, anchored) {
  const [javascript, python, re2] = ["javascript", "python", "re2"].map((dialect) =>
    patterns.map((pattern) => printPattern(pattern, { dialect, anchored })),
  );
  const script = `
import json, re, re2, sys, warnings
warnings.simplefilter("error")
python, google, texts = json.load(sys.stdin)
def finds(engine, patterns):
    return [[[m.group(p.groups) for m in p.finditer(text)] for text in texts] for p in map(engine.compile, patterns)]
print(json.dumps({"python": finds(re, python), "re2": finds(re2, google)}))`;
  // A literal, since a slash must not end it.
  const under = (flag) =>
    javascript.map((source) => texts.map((text) => text.match(new Function(`return /${source}/g${flag}`)()) ?? []));
  return { u: under("u"), v: under("v"), ...JSON.parse(runPython(script, JSON.stringify([python, re2, texts]))) };
}

test("anchored patterns match the same texts in JavaScript, Python's re and RE2", () => {
  const patterns = [
    ["2024-05-01", "1999/12/31", "2001-01-15"],
    ["a(b)|c", "{d}&&e", "[f]^~~g\\"],
    ["שלום עולם", "בוקר טוב"],
    ["1\u00a0zł", "22\u00a0zł"],
    ["😀1", "😎22"],
    ["a\nb", "c\td"],
    ["https://a.org/x", "http://b.com/y.html"],
  ].flatMap((values) =>
    synthesize(
      values.map((text) => [text, "+"]),
      { top: 4 },
    ).map(({ pattern }) => pattern),
  );
  patterns.push("\\d+\\w", "a|b.", "(?i)k+?", "[!-/:-@\\[-`{-~]+");
  const texts = patterns.flatMap((pattern) => {
    const { matches, rejects } = explainPattern(pattern);
    return [...matches, ...rejects, `${matches[0]}\n`].filter(Boolean);
  });
  const expected = patterns.map((pattern) => texts.map((text) => (isConsistent(pattern, [[text, "+"]]) ? [text] : [])));
  expect(findAll(patterns, texts, true)).toEqual({ u: expected, v: expected, python: expected, re2: expected });
});

test("extractors find the same spans in each engine", () => {
  const patterns = [
    [
      { text: "zip 90210 ok", spans: [[4, 9]] },
      { text: "10001, NY", spans: [[0, 5]] },
    ],
    [
      { text: "from 12 to 345", spans: [[5, 7]] },
      { text: "to 12 from 345", spans: [[11, 14]] },
    ],
  ].map((texts) => synthesizeExtractor(texts).pattern);
  const texts = ["60614", "3.14159 12345-6 a54321 73301.", "to 5 from 77, from 8"];
  const expected = [
    [["60614"], ["73301"], []],
    [[], [], ["77", "8"]],
  ];
  expect(findAll(patterns, texts, false)).toEqual({ u: expected, v: expected, python: expected, re2: expected });
});

test.each([
  ["a(?=b)b", "re2"],
  ["(?:a{100}){11}", "re2"],
  ["(?<=a+)b", "python"],
  ["(a)\\1", "javascript"],
])("%s is refused for %s", (pattern, dialect) => {
  expect(() => printPattern(pattern, { dialect })).toThrow(/cannot be printed/);
});
