import { realTokenizerFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test } from "vitest";
import { viewRow, viewRows, viewsToHtml, viewsToText } from "../index.js";
import { rowOf, tokenizer } from "../testing/rows.js";

const llama2 = await loadTokenizer(realTokenizerFolder("llama2"));
const show = (row, options) => viewsToText([viewRow(tokenizer, row)], { legend: false, ...options });

test.each([
  ["byte-level", tokenizer],
  ["SentencePiece", llama2],
])("the tokens of a %s view spell the real text", (_, which) => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z][a-z 😀六\n]*$/u), (text) => {
      const { tokens } = viewRow(which, { input_ids: which.encode(text, { addSpecialTokens: false }).ids }).parts[0];
      expect(tokens.map((token) => token.text).join("")).toBe(text);
    }),
  );
});

test("label 0 on token 0 is trained, and only a label that is neither -100 nor its token is odd", () => {
  expect(
    viewRow(tokenizer, { input_ids: [0, 5, 6], labels: [0, 7, -100] }).parts[0].tokens.map(({ kind }) => kind),
  ).toEqual(["trained", "odd", "masked"]);
});

test("without colour, brackets mark what is trained, and long masked stretches fold", () => {
  expect(show(rowOf("a\n{b$}"))).toBe("a↵\n⟦b«<|im_end|>»⟧");
  expect(show(rowOf(`${"1 ".repeat(200)}{b}`))).toMatch(/⋯ \d+ masked tokens ⋯/);
  expect(show({ input_ids: [67], labels: [-100] }, { ids: true })).toBe("a(-100, 67) ");
});

test("a preference row shows all three parts", () => {
  expect(show({ prompt: "a", chosen: "b", rejected: "c" }).match(/── \w+/g)).toEqual([
    "── prompt",
    "── chosen",
    "── rejected",
  ]);
});

test("fewer rows than asked for are shown, and short labels are an error", () => {
  expect(viewRows(tokenizer, [rowOf("a")], { count: 5 })).toHaveLength(1);
  expect(() => viewRow(tokenizer, { input_ids: [5, 6], labels: [5] })).toThrow(/labels has 1 values for 2 ids/);
});

test("escape codes and markup in the data stay text", () => {
  const row = rowOf("\x1b[2J<script>");
  expect(show(row)).toBe("␛[2J<script>");
  expect(viewsToHtml([{ title: "<img>", ...viewRow(tokenizer, row) }])).not.toMatch(/<script|<img/);
});

test("marked tokens are framed in HTML, under the caller's name for them", () => {
  const [{ tokens }] = viewRow(tokenizer, rowOf("U:a$")).parts;
  const view = { parts: [{ tokens: tokens.map((token) => ({ ...token, marked: token.text === "a" })) }] };
  const html = viewsToHtml([view], { markName: "<mine>" });
  expect(html.match(/class="masked marked"><span[^>]*>a<\/span><\/span>/g)).toHaveLength(1);
  expect(html).toContain('<span class="marked">&#60;mine&#62;</span>');
});
