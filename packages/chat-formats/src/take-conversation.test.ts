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
import { takeConversation } from "./take-conversation.js";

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

const calling = (values) => ({
  messages: [
    ASK,
    { role: "assistant", tool_calls: [{ type: "function", function: { name: "tide", arguments: values } }] },
  ],
});
const ROUTES = [
  ["as it is", (given) => given],
  ["once read", readConversation],
];

test.each(ROUTES)("an app's values in arguments are written as JSON has them, or refused: %s", (_, route) => {
  const values = { at: [new Date(0)], page: new URL("file:///a"), by: new Map([[2, { toJSON: () => 1n }]]) };
  expect(render(route(calling(values))).text).toContain(
    '{"at": ["1970-01-01T00:00:00.000Z"], "page": "file:///a", "by": {"2": 1}}',
  );
  for (const lost of [new Set([1]), /a/, new Uint8Array(1), new Date(Number.NaN), new Map([[{}, 1]]), () => 1]) {
    expect(() => render(route(calling({ lost })))).toThrow(/JSON cannot hold .* in a call's arguments/);
  }
  const loop = {};
  loop.self = loop;
  expect(() => render(route(calling(loop)))).toThrow("levels deep");
});

test("variables reach the template, and are the remedy for a key of apply_chat_template", () => {
  const { render } = createChatTemplate({ template: "{{ documents[0].day }} {{ messages[0].content }}" });
  const documents = [{ day: new Date(0) }];
  expect(() => render({ messages: [ASK], documents })).toThrow('put it in "variables"');
  for (const variables of [{ documents }, new Map([["documents", documents]])]) {
    expect(render({ messages: [ASK], variables }).text).toBe("1970-01-01T00:00:00.000Z Tide?");
  }
});

test("a key that is null is not there", () => {
  const nulls = { tools: null, preference: null, label: null, variables: null, kept: null, notices: null };
  expect(takeConversation({ messages: [ASK], ...nulls })).toStrictEqual({ messages: [ASK] });
});

test("any row in OpenAI's shape is taken as it is read, and what was read is not copied", () => {
  const word = fc.stringMatching(/^[a-z]{1,6}$/);
  const date = fc.date({ noInvalidDate: true });
  const values = fc.dictionary(fc.oneof(word, fc.constant("7")), fc.oneof(fc.jsonValue({ maxDepth: 2 }), date));
  const content = fc.oneof(
    word,
    word.map((text) => [{ type: "text", text }]),
  );
  const maybe = (value) => fc.oneof(value, fc.constantFrom(null, undefined));
  const call = fc.record({ name: word, arguments: fc.oneof(values, values.map(JSON.stringify), fc.constant("")) });
  const step = fc
    .tuple(content, maybe(word), maybe(word), fc.array(call, { maxLength: 2 }), word)
    .map(([question, text, reasoning_content, calls, answer]) => {
      const tool_calls = calls.map((one, at) => ({ id: `c${at}`, type: "function", function: one }));
      const results = tool_calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: answer }));
      return [
        { role: "user", content: question },
        ...(calls.length > 0 ? [{ role: "assistant", content: text, reasoning_content, tool_calls }, ...results] : []),
        { role: "assistant", content: answer, refusal: null, tool_calls: null },
      ];
    });
  const tool = fc
    .tuple(word, word)
    .map(([name, description]) => ({ name, description, parameters: { type: "object" } }))
    .chain((one) => fc.constantFrom(one, { type: "function", ...one }, { type: "function", function: one }));
  const row = fc.record({
    messages: fc.array(step, { minLength: 1, maxLength: 3 }).map((steps) => steps.flat()),
    tools: maybe(fc.array(tool, { maxLength: 2 })),
    label: maybe(fc.boolean()),
  });
  fc.assert(
    fc.property(row, (given) => {
      const read = readConversation(given);
      // Reading also carries the blank columns along, for a writer.
      expect(takeConversation(given)).toEqual({ ...read, kept: undefined });
      expect(takeConversation(read)).toBe(read);
    }),
    { numRuns: 300 },
  );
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
