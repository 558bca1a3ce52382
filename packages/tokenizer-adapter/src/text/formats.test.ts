import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chunkText, countTokens } from "../index.js";
import { loadTokenizer } from "../node.js";

const gpt2 = await loadTokenizer(realTokenizerFolder("gpt2"));
const markdown = (text, maxTokens = 99, overlap = 0) =>
  chunkText(gpt2, text, { maxTokens, overlap, format: "markdown" });
const FENCE = "```sh\n# no heading\n\nls -l. Then\ncd ..\n```\n";
const TABLE = "| a | b |\n| - | - |\n| 1. One | 2 |\n";

test("a heading starts its chunk, which has its headings and lines", () => {
  const text = `---\ntitle: x\n---\n# A #\n\n## B\nOne.\n${FENCE}\nC\r\n---\r\nTwo.\n<!--\n# no\n-->\n- a\n---\n# D\n#hash`;
  expect(markdown(text).map(({ headings, startLine, endLine }) => [headings.join(">"), startLine, endLine])).toEqual([
    ["A>B", 1, 14],
    ["A>C", 15, 22],
    ["D", 23, 24],
  ]);
});

test("Markdown chunks fit, end in no heading, and keep whole each block that fits", () => {
  const pieces = [
    "## Title\n\nText.\n\n",
    "Some words. And more words here.\n\n",
    "- an item\n- another\n\n",
    FENCE,
    `\n${TABLE}\n`,
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((list) => list.join(""));
  fc.assert(
    fc.property(texts, fc.integer({ min: 12, max: 70 }), fc.constantFrom(0, 8), (text, maxTokens, overlap) => {
      const chunks = markdown(text, maxTokens, overlap);
      expect(chunks.map(({ end }, at) => text.slice(chunks[at - 1]?.end, end)).join("")).toBe(text);
      for (const chunk of chunks) {
        expect(countTokens(gpt2, chunk.text)).toBeLessThanOrEqual(maxTokens);
        expect(chunk.text).not.toMatch(/## Title\s*$|.## Title/s);
      }
      for (const block of [FENCE, TABLE].filter((one) => countTokens(gpt2, one) <= maxTokens)) {
        for (let at = text.indexOf(block); at >= 0; at = text.indexOf(block, at + 1)) {
          expect(chunks.some(({ start, end }) => start <= at && at + block.length <= end)).toBe(true);
        }
      }
    }),
    { numRuns: 300 },
  );
});

test("code is cut between definitions, else between lines, and inside a line only if that is too long", () => {
  const definition = "@cached\ndef go(x):\n  y = wait(x)\n\n  return y. Trim()\n\n";
  const cut = (text, maxTokens, overlap) => chunkText(gpt2, text, { maxTokens, overlap, format: "code" });
  expect(cut(definition.repeat(3), 45).map(({ text }) => text)).toEqual([definition, definition, definition]);
  for (const { text, start } of cut(definition.repeat(3), 20, 9)) {
    expect([text.at(-1), start === 0 ? "\n" : definition.repeat(3)[start - 1]]).toEqual(["\n", "\n"]);
  }
  expect(cut("a\nb c d e f g h", 5).map(({ text }) => text)).toEqual(["a\n", "b c d e ", "f g h"]);
});
