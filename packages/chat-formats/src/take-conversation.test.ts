import { EXAMPLE_TOKENIZER, realTemplate } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  createChatEncoder,
  createChatTemplate,
  mergeConsecutiveMessages,
  readConversation,
  writeConversation,
} from "./index.js";

const { template, controlTokens } = await realTemplate("Qwen3");
const tokenizer = (await loadTokenizer(EXAMPLE_TOKENIZER)).withTokens(controlTokens);
const encoder = createChatEncoder(tokenizer, { template });
const { render } = createChatTemplate({ template });

const TIDE = { name: "tide", parameters: { type: "object" } };
const ASK = { role: "user", content: "Tide?" };
const OPENAI = {
  messages: [
    { role: "user", content: [{ type: "text", text: "Tide?" }] },
    {
      role: "assistant",
      content: null,
      refusal: null,
      annotations: [],
      reasoning_content: "Ask first.",
      tool_calls: [{ id: "c1", type: "function", function: { name: "tide", arguments: '{"height": 4.0}' } }],
    },
    { role: "tool", tool_call_id: "c1", content: "06:10" },
  ],
  tools: [{ type: "function", function: TIDE }],
};

test("OpenAI's messages give what they give once they are read", () => {
  const read = readConversation(OPENAI);
  expect(render(OPENAI).text).toMatch(/Ask first\..*\{"height": 4\.0\}.*06:10/s);
  expect(render(OPENAI)).toEqual(render(read));
  expect(encoder.encodePrompt(OPENAI).ids).toEqual(encoder.encodePrompt(read).ids);
  expect(encoder.encode(OPENAI).samples).toEqual(encoder.encode(read).samples);
  expect(writeConversation(OPENAI, { to: "openai" })).toEqual(writeConversation(read, { to: "openai" }));
});

test("a bare list is the messages, and a rollout takes OpenAI's results", () => {
  expect(encoder.encodePrompt([ASK]).ids).toEqual(encoder.encodePrompt({ messages: [ASK] }).ids);
  const rollout = encoder.startRollout({ ...OPENAI, messages: OPENAI.messages.slice(0, 2) });
  rollout.addMessages(OPENAI.messages.slice(2));
  expect(rollout.promptIds()).toEqual(encoder.encodePrompt(OPENAI).ids);
});

test.each([
  ["Tide?", /conversation is "Tide\?"/],
  [{ messages: [ASK], enable_thinking: false }, /no "enable_thinking"/],
  [[{ ...ASK, role: "developer" }], /role "developer"/],
  [[{ ...ASK, function_call: { name: "tide" } }], /"function_call" of message 1/],
  [[{ ...ASK, reasoning: "One.", thinking: "Another." }], /"thinking" of message 1/],
  [[{ ...ASK, content: [{ type: "image_url", image_url: { url: "a.png" } }] }], /not only text/],
  [[{ ...ASK, content: [{ type: "text", text: "Skip.", train: false }] }], /not only text/],
  [[{ ...ASK, images: [{ at: 0 }] }], /need a source/],
  [{ messages: [ASK], tools: [{ name: "tide", input_schema: {} }] }, /"input_schema"/],
  [{ messages: [ASK], tools: [() => {}] }, /tool 1 is a function/],
])("what would be lost is refused, with the remedy: %j", (given, fault) => {
  expect(() => encoder.encodePrompt(given)).toThrow(fault);
  expect(() => encoder.encodePrompt(given)).toThrow("readConversation");
});

test("arguments as text are parsed in any shape of call, and stay text only where they are not trained", () => {
  const called = (text, more) => [ASK, { role: "assistant", tool_calls: [{ name: "tide", arguments: text }], ...more }];
  expect(render(called('{"days":1}')).text).toContain('"arguments": {"days": 1}');
  expect(render(called("{days", { weight: 0 })).text).toContain("{days");
  expect(() => render(called("{days"))).toThrow("are no JSON");
});

test("turns of another shape are not merged", () => {
  expect(() => mergeConsecutiveMessages([ASK, ASK])).toThrow("readConversation with mergeTurns");
});

test("no value gives a bare TypeError", () => {
  const some = (keys, more = {}) =>
    fc.record(
      { ...Object.fromEntries(keys.map((key) => [key, fc.jsonValue({ maxDepth: 2 })])), ...more },
      { requiredKeys: [] },
    );
  const keys = ["images", "reasoningTags", "toolCalls", "tool_calls", "name", "weight", "content"];
  const message = fc
    .tuple(fc.constantFrom("user", "assistant", "tool"), fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }))
    .map(([role, key, value]) => ({ role, content: "Hi", [key]: value }));
  const given = fc.oneof(
    fc.anything(),
    fc.array(message, { maxLength: 3 }),
    some(["tools", "preference", "label", "variables", "kept"]).map((rest) => ({ messages: [ASK], ...rest })),
  );
  const calls = [encoder.encodeAny, encoder.encodePrompt, render, (one) => writeConversation(one, { to: "openai" })];
  fc.assert(
    fc.property(given, fc.constantFrom(...calls), (value, call) => {
      try {
        call(value);
      } catch (error) {
        expect(error).toMatchObject({ name: "ChatError", code: expect.any(String) });
      }
    }),
    { numRuns: 2000 },
  );
});
