import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  detectFormat,
  glaiveToShareGpt,
  mergeConsecutiveMessages,
  parseJson,
  readConversation,
  stringifyJson,
  writeConversation,
} from "../index.js";

const user = (content) => ({ role: "user", content });
const assistant = (content, more) => ({ role: "assistant", content, ...more });
const HELLO = [user("Hi"), assistant("Hello")];
const CALL = { name: "f", arguments: { a: "it's" } };
const WITH_CALL = [user("Hi"), assistant("", { toolCalls: [CALL] }), { role: "tool", content: "1" }];

test.each([
  [
    "sharegpt",
    {
      Conversations: [
        { from: "Human", value: "Hi" },
        { from: "chatgpt", value: "Hello" },
      ],
    },
    HELLO,
  ],
  ["openai", { messages: [user([{ type: "text", text: "Hi" }]), assistant("Hello")] }, HELLO],
  [
    "openai",
    {
      messages: [
        user("Hi"),
        assistant(null, { function_call: { name: "f", arguments: '{"a": "it\'s"}' } }),
        { role: "function", content: "1" },
      ],
    },
    WITH_CALL,
  ],
  [
    "anthropic",
    {
      messages: [
        user("Hi"),
        assistant([{ type: "tool_use", name: "f", input: CALL.arguments }]),
        user([{ type: "tool_result", content: "1" }]),
      ],
    },
    WITH_CALL,
  ],
  [
    "hermes",
    {
      messages: [
        user("Hi"),
        assistant(`<tool_call>\n${JSON.stringify(CALL)}\n</tool_call>`),
        { role: "tool", content: "<tool_response>\n1\n</tool_response>" },
      ],
    },
    WITH_CALL,
  ],
  [
    "glaive",
    {
      chat: `\nUSER: Hi\nASSISTANT:\n<functioncall> {"name": "f", "arguments": '{"a": "it's"}'} <|endoftext|>\nFUNCTION RESPONSE: 1`,
    },
    WITH_CALL,
  ],
  ["alpaca", { instruction: "Hi", input: "", output: "Hello", history: [["Hi", "Hello"]] }, [...HELLO, ...HELLO]],
  ["prompt-completion", { prompt: "Hi", completion: "Hello" }, HELLO],
  ["chatml", { text: "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHello<|im_end|>\n" }, HELLO],
  [
    "llama-factory",
    {
      messages: [
        user([{ type: "text", value: "Hi" }]),
        assistant([{ type: "text", value: "Hello" }], { loss_weight: 0 }),
      ],
    },
    [user("Hi"), assistant("Hello", { weight: 0 })],
  ],
])("a row of %s is detected and read (%#)", (format, row, messages) => {
  expect([detectFormat(row), readConversation(row).messages]).toEqual([format, messages]);
});

test("a transcript pair is split at the last shared turn, not inside a word", () => {
  const row = { chosen: "\n\nHuman: Hi\n\nAssistant: Hello", rejected: "\n\nHuman: Hi\n\nAssistant: Help" };
  expect(readConversation(row)).toEqual({
    messages: [user("Hi")],
    preference: { chosen: [assistant("Hello")], rejected: [assistant("Help")] },
  });
});

test("an unknown role is named, and other names can be mapped", () => {
  const row = {
    dialog: [
      { who: "client", content: "Hi" },
      { who: "gpt", content: "Hello" },
    ],
  };
  const columns = { dialog: "messages", who: "role" };
  expect(() => readConversation(row, { columns })).toThrow(/unknown role "client"/);
  expect(readConversation(row, { columns, roles: { client: "user" } }).messages).toEqual(HELLO);
});

test("Glaive's markers, empty turns and definitions", () => {
  expect(glaiveToShareGpt({ chat: "USER: ASSISTANT: set DB_USER: admin <|endoftext|>" })).toEqual([
    { from: "human", value: "" },
    { from: "gpt", value: "set DB_USER: admin" },
  ]);
  const { tools, messages, notices } = readConversation({
    system: 'SYSTEM: Use these -\n{"name": "f", "description": "d"}',
    chat: "USER: Hi",
  });
  expect(notices).toBeUndefined();
  expect([tools, messages[0].content]).toEqual([[{ name: "f", description: "d" }], "Use these -"]);
});

test("merging turns keeps their other fields, and keeps different weights apart", () => {
  const turns = [
    { from: "gpt", value: "a", name: "x" },
    { from: "gpt", value: "b" },
    { from: "gpt", value: "c", weight: 0 },
  ];
  expect(mergeConsecutiveMessages(turns)).toEqual([{ from: "gpt", value: "ab", name: "x" }, turns[2]]);
});

describe("round trips", () => {
  const text = fc.stringMatching(/^[a-z😀"{][a-z \n"\\]{0,8}[a-z]$/u);
  const values = fc
    .constantFrom("{}", '{"2": 100.0, "1": 1e-7}', '{"id": 12345678901234567890, "x": null}')
    .map(parseJson);
  const calls = fc.array(fc.record({ name: text, arguments: values }), { minLength: 1, maxLength: 2 });
  const answer = fc.record(
    { role: fc.constant("assistant"), content: text, reasoning: text },
    { requiredKeys: ["role", "content"] },
  );
  const toolUse = fc
    .tuple(fc.constantFrom("", "Let me see"), calls)
    .map(([content, toolCalls]) => [
      assistant(content, { toolCalls }),
      ...toolCalls.map(() => ({ role: "tool", content: "ok" })),
    ]);
  const meaning = (messages) =>
    messages.map(({ role, content, reasoning, toolCalls }) => [
      role,
      content,
      reasoning,
      toolCalls?.map((one) => stringifyJson([one.name, one.arguments])),
    ]);

  test.each(["openai", "sharegpt", "anthropic", "trl", "alpaca"])("through %s change nothing", (to) => {
    const exchanges = fc.array(
      fc.tuple(text.map(user), to === "alpaca" ? fc.constant([]) : fc.oneof(fc.constant([]), toolUse), answer),
      { minLength: 1, maxLength: 3 },
    );
    fc.assert(
      fc.property(exchanges, fc.constantFrom("plain", "pair", "kto"), answer, (turns, kind, rejected) => {
        const all = [{ role: "system", content: "Be kind" }, ...turns.flat(2)];
        const conversation = {
          messages: kind === "pair" ? all.slice(0, -1) : all,
          preference: kind === "pair" ? { chosen: all.slice(-1), rejected: [rejected] } : undefined,
          label: kind === "kto" ? false : undefined,
          tools: [{ name: "f", parameters: { type: "object" } }],
          kept: { id: 7 },
        };
        const back = readConversation(parseJson(stringifyJson(writeConversation(conversation, { to }).row)), {
          keepOthers: true,
        });
        const essence = ({ messages, preference, label, tools, kept }) => [
          meaning(messages),
          Object.values(preference ?? {}).map(meaning),
          label,
          tools,
          kept,
        ];
        expect(essence(back)).toEqual(essence(conversation));
      }),
    );
  });
});

test("what a target cannot hold is a warning or an error", () => {
  const written = (more) =>
    writeConversation({ messages: [user("Hi"), assistant("Hello", more)] }, { to: "anthropic" });
  expect(written({ name: "Ann" }).notices.map(({ message }) => message)).toEqual([expect.stringMatching(/name/)]);
  expect(() => written({ weight: 0 })).toThrow(/no place for weights/);
  expect(() => writeConversation({ messages: WITH_CALL }, { to: "alpaca" })).toThrow(/cannot hold tool calls/);
  expect(writeConversation({ messages: HELLO, kept: { messages: 1 } }, { to: "openai" }).row.original_messages).toBe(1);
});

test("a format of one's own reads and writes", () => {
  const formats = [
    {
      name: "faq",
      columns: ["q", "a"],
      read: ({ q, a }) => ({ messages: [user(q), assistant(a)] }),
      write: ({ messages }) => ({ q: messages[0].content, a: messages[1].content }),
    },
  ];
  const row = { q: "Hi", a: "Hello", id: 1 };
  expect(writeConversation(readConversation(row, { formats }), { to: "faq", formats }).row).toEqual(row);
});
