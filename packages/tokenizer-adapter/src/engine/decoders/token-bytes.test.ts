import { realTokenizerFolder } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTokenizer } from "../../node.js";
import { decodeByteLevel } from "./bytes.js";

const gpt2 = (await loadTokenizer(realTokenizerFolder("gpt2"))).withTokens(["東 京", { text: "<s>", special: true }]);
const SPECIAL = [50256, 50258];

test("ids decode as their tokens do, whatever was decoded before", () => {
  const id = fc.oneof(fc.nat(300), fc.nat(50255), fc.constantFrom(50257, ...SPECIAL, 60000));
  fc.assert(
    fc.property(fc.array(id), fc.boolean(), fc.boolean(), (ids, skipSpecialTokens, areBig) => {
      const kept = ids.filter((each) => each < gpt2.vocabSize && !(skipSpecialTokens && SPECIAL.includes(each)));
      const text = gpt2.decode(areBig ? ids.map(BigInt) : ids, { skipSpecialTokens, skipUnknownIds: true });
      expect([text]).toEqual(decodeByteLevel(kept.map((each) => gpt2.idToToken(each))));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a long text comes back whole", () => {
  const text = "Grüße 🦩 ".repeat(20_000);
  expect(gpt2.decode(gpt2.encode(text).ids) === text).toBe(true);
});

test.each([0.5, "1", null, -1, 60000])("the id %j is refused, though its neighbours are known", (id) => {
  expect(() => gpt2.decode([0, 1, id])).toThrow(/not in this vocabulary/);
});
