import { EXAMPLE_TOKENIZER } from "@x/testing";
import { expect, test } from "vitest";
import { createByT5Tokenizer } from "./byt5.js";
import * as library from "./index.js";
import { loadTokenizer } from "./node.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const byT5 = createByT5Tokenizer();

test.each([tokenizer, byT5])("ids may be bigints, and those that pad a vocabulary can be passed over", (one) => {
  const ids = BigInt64Array.from(one.encode("Hi é", { addSpecialTokens: false }).ids, BigInt);
  const padded = [BigInt(one.vocabSize + 5), ...ids];
  const stream = one.createDecoder({ skipUnknownIds: true });
  expect([one.decode(ids), one.decode(padded, { skipUnknownIds: true }), padded.map(stream.push).join("")]).toEqual(
    Array(3).fill("Hi é"),
  );
  expect(one.idToToken(ids[0])).toBe(one.idToToken(Number(ids[0])));
  expect(() => one.decode(padded)).toThrow(/skipUnknownIds/);
  expect(() => one.decode([-100], { skipUnknownIds: true })).toThrow(/not trained/);
  expect(() => one.decode({ dims: [1, 2], data: ids })).toThrow(/tolist/);
  expect(() => one.decode(ids, { skip_special_tokens: true })).toThrow(/Write skipSpecialTokens/);
});

test("the other functions take bigints too", () => {
  expect([...library.createBlockCutter({ block: 2 }).push([1n, 2n])[0]]).toEqual([1, 2]);
  expect([...library.labelWords([null, 0n, 0n], BigInt64Array.of(3n))]).toEqual([-100, 3, -100]);
  expect([...library.encodeInput(tokenizer, { ids: BigInt64Array.of(7n) }, { padTo: 2, padId: 1n }).ids]).toEqual([
    7, 1,
  ]);
});

const CALLS = [
  ...Object.entries({
    chunkText: [tokenizer, "a", { maxTokens: 5, format: "code" }],
    countTokens: [tokenizer, "a", { specialTokensAsText: true }],
    createBlockCutter: [{ block: 2 }],
    createDocumentEncoder: [tokenizer, { eosToken: "a", fimRate: 1, fimTokens: ["a", "b", "c"] }],
    createTokenizer: [{ "vocab.txt": "[UNK]\n[CLS]\n[SEP]" }, {}],
    encodeBatch: [tokenizer, ["a"], { padTo: 3, padId: 0 }],
    encodeInput: [tokenizer, "a", { maxLength: 4 }],
    encodeJoined: [tokenizer, ["a"], { addSpecialTokens: true }],
    encodeWindows: [tokenizer, "a", { maxLength: 4, stride: 1 }],
    encodeWords: [tokenizer, ["a"], { prefixSpace: true }],
    expandSpecialTokens: [tokenizer, { specialTokens: {}, env: {} }],
    isSeq2SeqTokenizer: [tokenizer],
    labelWords: [[0, 0], [1], { continueLabel: Number }],
    readTokenizer: [[], {}],
    restoreTokenizer: [tokenizer.toSnapshot(), {}],
    tagSpans: ["a", [0, 1], [{ start: 0, end: 1, label: "X" }], {}],
    tokenizerName: [tokenizer],
  }).map(([name, args]) => [name, Reflect.get(library, name), args]),
  ...Object.entries({
    encode: ["a<pad>", { specialTokensAsText: [], offsets: true, offsetUnit: "utf16" }],
    decode: [[5], {}],
    createDecoder: [{}],
    tokenToId: ["a"],
    idToToken: [5],
    withTokens: [["a"]],
    withSpecialTokens: [{ pad: "a" }],
    withChatTemplate: ["a"],
  }).flatMap(([name, args]) => [tokenizer, byT5].flatMap((one) => (one[name] ? [[name, one[name], args]] : []))),
];
const WRONG = [undefined, null, 1, 1n, "a", {}, [], [null], [[1]], Promise.resolve(), () => 1];

test.each(CALLS)("%s throws only errors of ours, whatever it is given", async (_, call, args) => {
  const variants = WRONG.flatMap((wrong) => [
    ...args.map((_, at) => args.with(at, wrong)),
    ...Object.keys(args.at(-1)).map((key) => args.with(-1, { ...args.at(-1), [key]: wrong })),
  ]).filter((variant) => args.at(-1) !== tokenizer || WRONG.includes(variant.at(-1)));
  const foreign = [];
  for (const variant of variants) {
    try {
      await call(...variant);
    } catch (error) {
      if (error.name !== "TokenizerError") foreign.push(error.stack);
    }
  }
  expect(foreign).toEqual([]);
});
