import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createChatTemplate, parseJson } from "../index.js";
import { compileRowTemplate } from "./compile.js";

const { variables, cases } = parseJson(readFileSync(new URL("fixtures/renders.json", import.meta.url), "utf8"));
const render = (template, options) =>
  createChatTemplate({ template, variables, ...options }).renderAsIs({ messages: [] });

test.each(cases.filter(([, text]) => text !== null))("%s renders Python's bytes", (template, text) => {
  expect(render(template)).toBe(text);
});

test.each(cases.filter(([, text]) => text === null))("%s fails, as in Python", (template) => {
  expect(() => render(template)).toThrow(
    expect.objectContaining({ name: "ChatError", message: expect.stringMatching(/line 1, column \d+/) }),
  );
});

test("an error gives its line and column", () => {
  expect(() => render("a\n  {{ missing.x }}")).toThrow(
    'the template fails at line 2, column 3: "missing" is undefined',
  );
  expect(() => render("a\n{{ 1 + }}")).toThrow(
    'the template is invalid at line 2, column 8: expected a value, but found "}}"',
  );
});

test("strftime_now prints the time that is given", () => {
  expect(render("{{ strftime_now('%d %b %Y, %A %-m') }}", { now: new Date(2026, 0, 31) })).toBe(
    "31 Jan 2026, Saturday 1",
  );
});

test("a template reaches nothing of JavaScript's", () => {
  const paths = [
    "row.constructor",
    "text.constructor",
    "items.map",
    "range.call",
    "row.get.prototype",
    "namespace().fields",
    "constructor",
    "__proto__",
  ];
  expect(render(paths.map((path) => `{{ ${path} is defined }}`).join(""))).toBe("False".repeat(paths.length));
  expect(render("{% set ns = namespace() %}{% set ns.__proto__ = row %}{{ ns.name }}{{ {'__proto__': 1} }}")).toBe(
    "{'__proto__': 1}",
  );
});

test.each([
  "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
  "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
  "{% set ns = namespace(s='ab') %}{% for a in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}",
  "{% set ns = namespace(l=[]) %}{% for a in range(99) %}{% set ns.l = [ns.l, ns.l] %}{% endfor %}{{ ns.l }}",
  "{{ [0] * 10 ** 10 }}",
])("%s meets a limit", (template) => {
  expect(() => render(template)).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
});

test("deep nesting is refused when compiling", () => {
  expect(() => render(`{{ ${"(".repeat(5000)}1${")".repeat(5000)} }}`)).toThrow(/nests more than 100/);
});

test("an error has its range as data", () => {
  expect(() => render("a\n  {{ missing.x }}")).toThrow(
    expect.objectContaining({ templateRange: { line: 2, column: 3, endLine: 2, endColumn: 18 } }),
  );
});

test("a template over a row knows the columns that it reads", () => {
  const { columns, render } = compileRowTemplate(
    "{% set text = text|trim %}{{ text }}{% for one in options %} {{ loop.index }}{{ one }}{% endfor %}{{ range(0)|join }}",
  );
  expect(columns).toEqual(["text", "options"]);
  expect(render({ text: " Which? ", options: ["a", "b"] })).toBe("Which? 1a 2b");
});
