import fc from "fast-check";
import { expect, test } from "vitest";
import { CharSet } from "./character-sets.js";

const universe = Array.from({ length: 30 }, (_, at) => at);
const ranges = fc.array(
  fc.tuple(fc.nat(20), fc.nat(5)).map(([min, more]) => ({ min, max: min + more })),
  { maxLength: 4 },
);
const holds = (list, member) => list.some(({ min, max }) => min <= member && member <= max);

test("sets of ranges behave as sets of their members", () => {
  fc.assert(
    fc.property(ranges, ranges, (first, second) => {
      const [a, b] = [CharSet.of(first), CharSet.of(second)];
      const where = (rule) => universe.filter((member) => rule(holds(first, member), holds(second, member)));
      expect([...a.union(b).characters()]).toEqual(where((x, y) => x || y));
      expect([...a.intersect(b).characters()]).toEqual(where((x, y) => x && y));
      expect([...a.without(b).characters()]).toEqual(where((x, y) => x && !y));
      expect(universe.filter((member) => a.negate().has(member))).toEqual(where((x) => !x));
      expect(a.isSupersetOf(b)).toBe(where((x, y) => y && !x).length === 0);
      expect(a.isDisjointWith(b)).toBe(where((x, y) => x && y).length === 0);
      expect(a.equals(b)).toBe(String(a) === String(b));
    }),
  );
});
