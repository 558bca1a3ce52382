import fc from "fast-check";
import { expect, test } from "vitest";
import { CLASSES, literalOf } from "../../shapes/atom.js";
import { optional, run } from "../../shapes/shape.js";
import { Corpus } from "./corpus.js";
import { afterItem, startOf, tallyOf } from "./frontier.js";
import { RunTable } from "./run-table.js";

const ROUNDING = 1e-9;
const texts = fc.array(fc.stringMatching(/^[ab1A-]{1,9}$/), { minLength: 1, maxLength: 4 });
const atom = fc.constantFrom(CLASSES.any, CLASSES.lower, CLASSES.alphanumeric, literalOf(0x61));

test("no bounds fit better than the ceiling by which the beam skips runs", () => {
  let compared = 0;
  fc.assert(
    fc.property(texts, atom, atom, fc.constantFrom(0, 0.35), (positives, first, second, skipped) => {
      const corpus = new Corpus(positives, []);
      const frontier = afterItem(corpus, startOf(corpus), optional([run(first, 1, Infinity)]));
      const others = tallyOf(corpus, frontier, skipped);
      const runTable = new RunTable(corpus);
      runTable.measure(frontier, second);
      const ceiling = { ...runTable.ceilingWith(1 - skipped, others) };
      for (const bounds of runTable.bounds()) {
        runTable.useBounds(bounds);
        for (const [figure, value] of Object.entries(runTable.fitWith(1 - skipped, others) ?? {})) {
          expect(value).toBeLessThanOrEqual(ceiling[figure] + ROUNDING);
          compared++;
        }
      }
    }),
  );
  expect(compared).toBeGreaterThan(100);
});
