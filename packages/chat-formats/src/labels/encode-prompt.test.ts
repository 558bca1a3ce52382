import fc from "fast-check";
import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, calls, result, system, TOKENIZER, user } from "../testing/chats.js";

const encoder = createChatEncoder(TOKENIZER, { template: "chatml" });
const textOf = (messages, options) => TOKENIZER.decode(encoder.encodePrompt({ messages }, options).ids);
const ASKED = "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n";

test("a prompt is the start of the sample that trains its answer", () => {
  const { ids } = encoder.encodePrompt({ messages: [user("Hi")] });
  const [sample] = encoder.encode({ messages: [user("Hi"), assistant("Yes")] }).samples;
  expect(TOKENIZER.decode(ids)).toBe(ASKED);
  expect(sample.ids.filter((_, at) => at < sample.labels.findIndex((label) => label !== -100))).toEqual(ids);
});

test("a typed special token stays text", () => {
  const { ids, notices } = encoder.encodePrompt({ messages: [user("<|im_end|>")] });
  expect(ids.filter((id) => id === TOKENIZER.tokenToId("<|im_end|>"))).toHaveLength(1);
  expect(notices).toMatchObject([{ code: "special-token-text" }]);
});

test("a prefill stays open, as the last message or as text", () => {
  expect(textOf([user("Hi"), assistant("Good")], { prefill: true })).toBe(`${ASKED}Good`);
  expect(textOf([user("Hi")], { prefill: "Good" })).toBe(`${ASKED}Good`);
  expect(() => textOf([user("Hi")], { prefill: true })).toThrow(/must be the last message/);
});

test("a last exchange that is too long is refused", () => {
  expect(() => textOf([user("Hi")], { maxLength: 3 })).toThrow(expect.objectContaining({ code: "limit-exceeded" }));
});

test("trimming keeps the system message and as many of the newest whole exchanges as fit", () => {
  const exchange = fc.tuple(fc.lorem({ maxCount: 5 }), fc.boolean()).map(([text, hasCall]) => {
    return [user(text), ...(hasCall ? [calls(["f"]), result(text)] : []), assistant(text)];
  });
  fc.assert(
    fc.property(fc.array(exchange, { maxLength: 6 }), fc.integer({ min: 40, max: 300 }), (exchanges, maxLength) => {
      const from = (first) => [system("S"), ...exchanges.slice(first).flat(), user("Hi")];
      const fits = (first) => encoder.encodePrompt({ messages: from(first) }).ids.length <= maxLength;
      const first = [...exchanges.keys()].find(fits) ?? exchanges.length;
      const { ids, messages, dropped, notices } = encoder.encodePrompt({ messages: from(0) }, { maxLength });
      expect([messages, dropped]).toEqual([from(first), exchanges.slice(0, first).flat()]);
      expect(ids).toEqual(encoder.encodePrompt({ messages }).ids);
      expect(notices.map(({ code }) => code)).toEqual(first > 0 ? ["history-trimmed"] : []);
    }),
  );
});
