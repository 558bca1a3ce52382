import fc from "fast-check";
import { expect, test } from "vitest";
import { synthesizeExtractor } from "../index.js";

function marked(line) {
  const parts = line.split(/[«»]/);
  const at = (count) => parts.slice(0, count).join("").length;
  return { text: parts.join(""), spans: parts.flatMap((_, index) => (index % 2 ? [[at(index), at(index + 1)]] : [])) };
}
const remark = (pattern, line) => marked(line).text.replace(new RegExp(pattern, "gu"), "«$&»");

test.each([
  ["a shape, in any company", ["paid «$12.50» on 2024-01-05", "«$7.00» or «$130.25»"], "not 4.50 but «$1.99», ok"],
  ["whole values only", ["zip «90210» ok", "«10001», NY", "to «60614»."], "123456 3.14159 12345-6 a54321 «73301»"],
  ["the word before", ["from «10.0.0.7» to 10.0.0.9", "to 1.1.1.1 from «172.16.4.20»"], "via 8.8.8.8 from «1.2.3.4»"],
  ["the word after", ["«12» ms, 40 rows", "7 rows in «305» ms", "took «9» ms"], "88 rows, «1500» ms"],
  ["one of two keys", ["src=«12» n=4", "n=77 by «345»", "src=«6» n=12", "by «80» n=345"], "n=1 src=«22» by «3»"],
  ["the start of a line", ["«17» 204 9", "«204» 17 33", "«5» 5 5"], "«61» 7 12"],
  ["no final stop", ["see «https://a.org/x/y.html».", "«http://b.com/c» is up"], "at «https://c.net/d/e.php». Or not"],
  ["text without spaces", ["于«2024年5月1日»发布", "到«1999年12月31日»为止"], "从«2001年1月15日»起第3天"],
  ["a text with nothing to find", ["«AB-12» ok", "«XY-907»", "«QR-5»", "ab-12 and 12-AB"], "«ZZ-1» zz-1"],
  [
    "whatever stands between shared brackets",
    ["get a («1.2-3») ...", "get b («10.0.1-1») ...", "get c («3.11.2-1») ..."],
    "get d («3.11.2-1+b1») ... 1.2-3 (none) ... («2:8~rc1») ...",
  ],
  ["the value of a key", ["a host=«db» ok", "b host=«web» ok", "c host=«mail» up"], "d host=«10.0.0.1» ghost=x y"],
  ["a number of any length", ["on port «52001» a", "to port «41234»", "by port «60000», b"], "at port «22», 12345"],
  ["a stop inside a name", ["new file «ab».", "new file «cd-e».", "new file «fgh»."], "new file «v1.2»."],
])("%s", (_, lines, unseen) => {
  const { pattern, isList } = synthesizeExtractor(lines.map(marked));
  expect([...lines, unseen].map((line) => remark(pattern, line))).toEqual([...lines, unseen]);
  expect(isList).toBeUndefined();
});

test("whatever is returned finds just the marked spans", () => {
  const piece = fc.string({ unit: fc.constantFrom(..."ab1A-. \n]é六😀"), minLength: 1, maxLength: 4 });
  const line = fc.tuple(piece, piece, piece).map(([before, span, after]) => `${before}«${span}»${after}`);
  let found = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
      try {
        const { pattern } = synthesizeExtractor(lines.map(marked));
        expect(lines.map((each) => remark(pattern, each))).toEqual(lines);
        found++;
      } catch (error) {
        if (error.code !== "no-extractor") throw error;
      }
    }),
    { numRuns: 40 },
  );
  expect(found).toBeGreaterThan(20);
});

test("a line that has the delimiters and no match can be told", () => {
  const { pattern, delimited } = synthesizeExtractor(["a [«12»]: x", "bc [«345»]: y", "d [«6»]: z"].map(marked));
  expect([remark(pattern, "e [-7]: w"), remark(delimited, "e [-7]: w")]).toEqual(["e [-7]: w", "e [«-7»]: w"]);
});

// Each start inside a long run would read the rest of it again, which makes a search quadratic.
test.each([
  [
    ["to «ann@a.org» now", "«bob.k@mail.com», hi", "cc «c+d@x-y.net»"],
    ["a+", "a%", "..", "a.", "a--"],
  ],
  [["is «ab,cd,e=1» so", "«f=22» too", "or «gh,i=333»"], ["a,"]],
])("a search does not start again inside a long run: %#", (lines, pieces) => {
  const { pattern, spanPattern } = synthesizeExtractor(lines.map(marked));
  const starts = new RegExp(`${pattern.slice(0, pattern.indexOf(spanPattern))}(?=[a-z.])`, "gu");
  for (const piece of pieces) expect(piece.repeat(100).match(starts), piece).toHaveLength(1);
});

test("marks that disagree are named", () => {
  expect(() => synthesizeExtractor(["id «12» ok", "id 12 ok"].map(marked))).toThrow(/also finds "12" in text 1/);
});

test.each([
  [[{ text: "ab", spans: [] }], /No span is marked/],
  [[{ text: "ab", spans: [[1, 3]] }], /outside it/],
  [[{ text: "😀", spans: [[0, 1]] }], /cuts a character/],
  [
    [
      {
        text: "abc",
        spans: [
          [0, 2],
          [1, 3],
        ],
      },
    ],
    /overlap/,
  ],
  [["ab"], /needs a text/],
  [[{ text: "a".repeat(20_001), spans: [[0, 1]] }], /The limit is/],
])("bad marks are refused: %#", (texts, message) => {
  expect(() => synthesizeExtractor(texts)).toThrow(message);
});
