import fc from "fast-check";
import { expect, test } from "vitest";
import { cellsOf } from "./line-cells.js";

test("a line's cells are what lies between its tabs, or else its spaces, less a space on each side", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "B-X", " ", "\t", "\u00a0", "🦩"), maxLength: 10 });
  fc.assert(
    fc.property(line, (text) => {
      const parts = text.split(text.includes("\t") ? "\t" : " ");
      expect(cellsOf(text)).toEqual(parts.map((cell) => cell.replace(/^ | $/g, "")).filter(Boolean));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
