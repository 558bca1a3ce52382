// Rows as other tools write them read as their clean twins do, and nothing in a row is lost without a word.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { detectFormat, readConversation, readPromptRow, writeConversation } from "../index.js";

const turn = (role, content, more = {}) => ({ role, content, ...more });
const chat = (...messages) => ({ messages });
const [ASK, DONE, BRIEF] = [turn("user", "Time?"), turn("assistant", "Noon."), turn("system", "Be brief.")];
const SCHEMA = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const CLOCK = { name: "clock", description: "Local time", parameters: SCHEMA };
const OSLO = { city: "Oslo" };
const call = (city) => ({ id: city, type: "function", function: { name: "clock", arguments: { city } } });
const calls = (cities, content = "", more = {}) =>
  turn("assistant", content, { tool_calls: cities.map(call), ...more });
const result = (city, text) => turn("tool", text, { tool_call_id: city });
const callText = (city) => JSON.stringify({ name: "clock", arguments: { city } });
const THOUGHT = turn("assistant", "Noon.", { reasoning: "Look." });
const TRACE = { messages: [BRIEF, ASK, calls(["Oslo"]), result("Oslo", "12"), THOUGHT], tools: [CLOCK] };
const PARALLEL = chat(ASK, calls(["Oslo", "Lima"]), result("Oslo", "12"), result("Lima", "6"), DONE);
const PAIR = { prompt: [ASK], chosen: [DONE], rejected: [turn("assistant", "No.")] };

function meaning(row, options = {}) {
  const { messages, preference, tools } = readConversation(row, options);
  const essence = ({ role, content, reasoning, toolCalls, weight = 1, images }) => ({
    ...{ role, content, reasoning, weight },
    calls: toolCalls?.map(({ name, arguments: values }) => [name, values]),
    images: images?.map(({ source, at }) => [source, at]),
  });
  return [messages.map(essence), Object.values(preference ?? {}).map((side) => side.map(essence)), tools];
}

const subjects = (row, options = {}) => (readConversation(row, options).notices ?? []).map(({ subject }) => subject);

function refusal(row, options = {}) {
  try {
    readConversation(row, options);
  } catch (error) {
    return error;
  }
  throw new Error("the row was read");
}

const GEMINI = {
  systemInstruction: { role: "system", parts: [{ text: "Be brief." }] },
  tools: [{ functionDeclarations: [CLOCK] }],
  contents: [
    { role: "user", parts: [{ text: "Time?" }] },
    { role: "model", parts: [{ functionCall: { name: "clock", args: OSLO } }] },
    { role: "user", parts: [{ functionResponse: { name: "clock", response: { output: "12" } } }] },
    { role: "model", parts: [{ text: "Look.", thought: true }, { text: "Noon." }] },
  ],
};
const ITEMS = [
  { type: "message", role: "user", content: [{ type: "input_text", text: "Time?" }] },
  { type: "function_call", call_id: "c", name: "clock", arguments: '{"city":"Oslo"}', status: "completed" },
  { type: "function_call_output", call_id: "c", output: "12" },
];
const OUTPUT = [
  { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: "Look." }] },
  {
    type: "message",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text: "Noon.", annotations: [] }],
  },
];
const RESPONSES_REQUEST = { instructions: "Be brief.", tools: [{ type: "function", ...CLOCK }], input: ITEMS };
const CHAT_REQUEST = { messages: TRACE.messages.slice(0, -1), tools: [{ type: "function", function: CLOCK }] };
const COMPLETION = { choices: [{ index: 0, finish_reason: "stop", message: THOUGHT }] };
const constructed = (name, kwargs) => ({
  lc: 1,
  type: "constructor",
  id: ["langchain_core", "messages", name],
  kwargs,
});

const TWINS = [
  ["openai", TRACE, TRACE],
  ["gemini", GEMINI, TRACE],
  [
    "gemini",
    {
      config: {
        system_instruction: "Be brief.",
        tools: [
          {
            function_declarations: [
              {
                ...CLOCK,
                parameters: { ...SCHEMA, type: "OBJECT", properties: { city: { type: "STRING", enum: null } } },
              },
            ],
          },
        ],
      },
      contents: [
        { parts: { text: "Time?" } },
        { role: "model", parts: [{ function_call: { name: "clock", args: OSLO } }] },
      ],
    },
    { messages: [BRIEF, ASK, calls(["Oslo"])], tools: [CLOCK] },
  ],
  [
    "bedrock",
    {
      schemaVersion: "bedrock-conversation-2024",
      system: [{ text: "Be brief." }],
      toolConfig: {
        tools: [{ toolSpec: { name: "clock", description: "Local time", inputSchema: { json: SCHEMA } } }],
      },
      messages: [
        turn("user", [{ text: "Time?" }]),
        turn("assistant", [{ toolUse: { toolUseId: "c", name: "clock", input: OSLO } }]),
        turn("user", [{ toolResult: { toolUseId: "c", status: "success", content: [{ json: 12 }] } }]),
        turn("assistant", [{ reasoningContent: { reasoningText: { text: "Look." } } }, { text: "Noon." }]),
      ],
    },
    TRACE,
  ],
  [
    "anthropic",
    {
      system: [{ type: "text", text: "Be brief." }],
      tools: [{ type: "custom", name: "clock", description: "Local time", input_schema: SCHEMA }],
      messages: [
        ASK,
        turn("assistant", [{ type: "tool_use", id: "c", name: "clock", input: OSLO }]),
        turn("user", [
          { type: "tool_result", tool_use_id: "c", is_error: false, content: [{ type: "text", text: "12" }] },
        ]),
        turn("assistant", [
          { type: "thinking", thinking: "Look." },
          { type: "text", text: "Noon." },
        ]),
      ],
    },
    TRACE,
  ],
  ["responses", { ...RESPONSES_REQUEST, output: OUTPUT }, TRACE],
  ["responses", { input: "Time?", output: OUTPUT }, chat(ASK, THOUGHT)],
  ["request-log", { request: CHAT_REQUEST, response: COMPLETION }, TRACE],
  ["request-log", { body: RESPONSES_REQUEST, response: { body: { status: "completed", output: OUTPUT } } }, TRACE],
  [
    "request-log",
    {
      request: { ...GEMINI, contents: GEMINI.contents.slice(0, -1) },
      response: { candidates: [{ content: GEMINI.contents[3], finishReason: "STOP" }] },
    },
    TRACE,
  ],
  [
    "request-log",
    { params: chat(ASK), result: { message: { type: "message", ...DONE, stop_reason: "end_turn" } } },
    chat(ASK, DONE),
  ],
  [
    "request-log",
    { modelInput: chat(ASK), modelOutput: { output: { message: DONE }, stopReason: "end_turn" } },
    chat(ASK, DONE),
  ],
  ["openai", { ...CHAT_REQUEST, ...COMPLETION }, TRACE],
  [
    "ai-sdk",
    {
      system: "Be brief.",
      tools: { clock: { description: "Local time", inputSchema: SCHEMA } },
      messages: [
        ASK,
        turn("assistant", [{ type: "tool-call", toolCallId: "c", toolName: "clock", input: OSLO }]),
        turn("tool", [
          { type: "tool-result", toolCallId: "c", toolName: "clock", output: { type: "json", value: 12 } },
        ]),
        turn("assistant", [
          { type: "reasoning", text: "Look." },
          { type: "text", text: "Noon." },
        ]),
      ],
    },
    TRACE,
  ],
  [
    "ai-sdk",
    chat(
      { role: "user", parts: [{ type: "text", text: "Time?" }] },
      {
        role: "assistant",
        parts: [
          { type: "step-start" },
          { type: "tool-clock", toolCallId: "a", state: "output-available", input: OSLO, output: "12" },
          {
            type: "dynamic-tool",
            toolName: "clock",
            toolCallId: "b",
            state: "output-available",
            input: { city: "Lima" },
            output: 6,
          },
          { type: "step-start" },
          { type: "text", text: "Noon.", state: "done" },
        ],
      },
    ),
    PARALLEL,
  ],
  [
    "langchain",
    {
      tools: [CLOCK],
      messages: [
        ["system", "Be brief."],
        { type: "human", data: { type: "human", content: "Time?", example: false } },
        constructed("AIMessage", {
          content: "",
          tool_calls: [{ id: "Oslo", name: "clock", args: OSLO }],
          additional_kwargs: { tool_calls: [call("Oslo")] },
        }),
        { type: "tool", content: "12", tool_call_id: "Oslo", status: "success" },
        { type: "AIMessageChunk", content: "Noon.", additional_kwargs: { reasoning_content: "Look." } },
      ],
    },
    TRACE,
  ],
  [
    "xlam",
    {
      query: "Time?",
      answers: `[${callText("Oslo")}]`,
      tools: JSON.stringify([{ ...CLOCK, parameters: { city: { type: "str" } } }]),
    },
    { messages: [ASK, calls(["Oslo"])], tools: [CLOCK] },
  ],
  [
    "openassistant",
    {
      prompt: {
        role: "prompter",
        text: "Time?",
        replies: [{ role: "assistant", text: "Noon.", rank: 0, replies: [] }],
      },
    },
    chat(ASK, DONE),
  ],
  [
    "ms-swift",
    chat(
      ASK,
      turn("tool_call", callText("Oslo")),
      turn("tool_call", callText("Lima")),
      turn("tool_response", "12"),
      turn("tool_response", "6"),
      DONE,
    ),
    PARALLEL,
  ],
  ["openai", { ...chat(ASK, DONE), rejected_response: "No." }, PAIR],
  ["openai", { ...chat(ASK, DONE), rejected_messages: [ASK, turn("assistant", "No.")] }, PAIR],
  ["prompt-completion", { query: "Time?", response: "Noon.", rejected_response: "No." }, PAIR],
  [
    "prompt-completion",
    { query: "Time?", response: "Noon.", history: [["Time?", "Noon."]] },
    chat(ASK, DONE, ASK, DONE),
  ],
  ["prompt-completion", { problem: "Time?", solution: "Noon." }, chat(ASK, DONE)],
  ["alpaca", { instruction: "Time?", reasoning_content: "Look.", output: "Noon." }, chat(ASK, THOUGHT)],
  [
    "sharegpt",
    {
      conversations: [
        { from: "human", value: "Time?" },
        { from: "gpt", value: "Noon." },
      ],
    },
    chat(ASK, DONE),
  ],
  ["openai", [ASK, DONE], chat(ASK, DONE)],
  ["glaive", { chat: "USER: Time?ASSISTANT: Noon." }, chat(ASK, DONE)],
  ["openai", chat(ASK, calls(["Oslo", "Lima"]), result("Lima", "6"), result("Oslo", "12"), DONE), PARALLEL],
  ["openai", chat(ASK, calls(["Oslo"]), calls(["Lima"]), result("Lima", "6"), result("Oslo", "12"), DONE), PARALLEL],
  [
    "openai",
    chat(ASK, calls(["Oslo", "Lima"]), turn("tool", "6", { id: "Lima" }), turn("tool", "12", { id: "Oslo" }), DONE),
    PARALLEL,
  ],
  ["openai", chat(ASK, turn("assistant", "Wait."), calls(["Oslo"])), chat(ASK, calls(["Oslo"], "Wait."))],
];

describe.each(TWINS)("a row of %s (%#)", (format, row, clean) => {
  test("reads as its clean twin, with no loss", () => {
    expect(meaning(row, { strict: true })).toEqual(meaning(clean));
    expect(detectFormat(row)).toBe(format);
  });

  test("reads the same from cells of JSON text", () => {
    const cells = Object.entries(Array.isArray(row) ? { messages: row } : row).map(([key, cell]) => [
      key,
      typeof cell === "string" ? cell : JSON.stringify(cell),
    ]);
    expect(meaning(Object.fromEntries(cells), { strict: true })).toEqual(meaning(clean));
  });

  test("has a key that is added anywhere read, or named and refused when strict", () => {
    const objectsIn = (value) =>
      typeof value === "object" && value
        ? [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)]
        : [];
    const values = fc.constantFrom(false, 0, "text", ["x"], { a: 1 });
    fc.assert(
      fc.property(fc.nat(), fc.stringMatching(/^zq[a-z]{2,6}$/), values, (place, key, value) => {
        const changed = JSON.parse(JSON.stringify(row));
        const objects = objectsIn(changed);
        objects[place % objects.length][key] = value;
        // A key among the AI SDK's tools by name is a broken tool, and the row is refused.
        fc.pre(objects[place % objects.length] !== changed.tools);
        const { messages, preference, tools } = readConversation(changed);
        if (JSON.stringify([messages, preference, tools]).includes(key)) return;
        expect(subjects(changed)).toContain(key);
        expect(refusal(changed, { strict: true }).code).toBe("content-dropped");
        expect(subjects(changed, { strict: true, ignore: [key] })).not.toContain(key);
      }),
      { numRuns: 40 },
    );
  });
});

test("an SDK's own objects are read", () => {
  class HumanMessage {
    lc_serializable = true;
    toJSON = () =>
      constructed("HumanMessage", { content: [{ type: "image", image: new URL("https://a.test/b.png") }] });
  }
  const bytes = Uint8Array.of(1, 2);
  const { messages } = readConversation([
    new HumanMessage(),
    turn("user", [{ image: { format: "png", source: { bytes } } }]),
  ]);
  expect(messages.map(({ images }) => images[0].source)).toEqual(["https://a.test/b.png", bytes]);
});

test("a tree gives its best path, past removed replies and open questions", () => {
  const node = (role, text, more = {}, ...replies) => ({ role, text, replies, ...more });
  const prompt = node(
    "prompter",
    "Time?",
    {},
    node("assistant", "Spam", { rank: 0, deleted: true }),
    node("assistant", "No.", { rank: 2 }),
    node(
      "assistant",
      "Noon.",
      { rank: 1 },
      node("prompter", "Hm?"),
      node("prompter", "Time?", {}, node("assistant", "Noon.")),
    ),
  );
  expect(meaning({ prompt })).toEqual(meaning(chat(ASK, DONE, ASK, DONE)));
  expect(subjects({ prompt })).toEqual(["replies"]);
});

test.each([
  { question: "Time?", answer: ["Noon.", "Twelve."] },
  { question: ["Time?", "Day?"], answer: ["Noon.", "Monday."] },
  { instruction: "Time?", output: ["Noon."] },
  { prompt: [ASK], completion: ["Noon.", "Twelve."] },
])("a list of answers is not read as turns: %j", (row) => {
  expect(refusal(row).message).toContain("is a list of texts, where one answer is needed");
});

test("a prompt keeps its list of answers as a column", () => {
  const { messages } = readPromptRow({ question: "Time?", answer: ["Noon.", "Twelve."] });
  expect(messages).toMatchObject([ASK]);
});

describe("columns", () => {
  const row = { passage: "It is noon.", Question: "Time?", answer: "Noon.", id: 0, note: null };

  test("are named, kept, ignored or put in the prompt", () => {
    expect(subjects(row)).toEqual(["passage", "id"]);
    const options = {
      prompt: "{{ passage }} {{ question }}{% if hint %}{{ hint }}{% endif %}",
      keep: ["id", "answer"],
      strict: true,
    };
    expect(readConversation(row, options)).toMatchObject({
      messages: [turn("user", "It is noon. Time?"), DONE],
      kept: { id: 0, answer: "Noon." },
    });
    expect(readConversation(row, { ignore: ["passage", "ID"], strict: true }).notices).toBeUndefined();
  });

  test("that a prompt lacks, or that are mapped to no effect, are errors", () => {
    expect(refusal(row, { prompt: "{{ pasage }}" }).message).toMatch(/"pasage", for which the row has no value/);
    expect(refusal(row, { prompt: "{{ passage" }).code).toBe("invalid-option");
    expect(refusal({ ...chat(ASK, DONE), passage: "x" }, { columns: { passage: "context" } }).code).toBe(
      "invalid-option",
    );
    expect(refusal(row, { columns: { passage: "content" } }).code).toBe("invalid-option");
    expect(refusal(row, { keep: ["id"], ignore: ["id"] }).code).toBe("invalid-option");
  });

  test("give a row's own template variables, which are written back", () => {
    const given = { ...chat(ASK, DONE), chat_template_kwargs: { enable_thinking: false } };
    expect(readConversation(given).variables).toEqual({ enable_thinking: false });
    expect(writeConversation(readConversation(given), { to: "trl" }).row).toEqual(given);
  });
});

test.each([
  { trainable: false },
  { loss_mask: 0 },
  { loss: true, loss_scale: 0 },
  { masked: true },
  { train: "False" },
])("%j masks a turn", (mark) => {
  expect(readConversation(chat(ASK, { ...DONE, ...mark })).messages[1].weight).toBe(0);
});

test.each([
  [chat(ASK, { ...DONE, do_train: false }), /may say that it is not to be trained/, chat(ASK, { ...DONE, weight: 0 })],
  [chat(ASK, turn("assistant", "", { actions: [call("Oslo")] })), /empty answer/, chat(ASK, calls(["Oslo"]))],
  [{ dialog: [ASK, DONE], draft: [ASK, ASK] }, /no conversation/, chat(ASK, DONE)],
  [chat(ASK, turn("agent", "Noon.")), /unknown role/, chat(ASK, DONE)],
  [{ question: "Time?", query: "time", answer: "Noon." }, /could each be/, chat(ASK, DONE)],
  [{ ...chat(ASK, DONE), instruction: "Date?", output: "May." }, /do not agree/, chat(ASK, DONE)],
])("following an error's first remedy gives the right turns (%#)", (row, cause, clean) => {
  const { message, phrase } = refusal(row);
  expect(message).toMatch(cause);
  const { option, value } = phrase.parts.find((part) => part.value);
  expect(meaning(row, { [option]: value })).toEqual(meaning(clean));
});

test("items that hold a question and its answer can be mapped", () => {
  const row = chat({ q: "Time?", a: "Noon." });
  expect(refusal(row).message).toMatch(/"QUESTION":"user"/);
  expect(meaning(row, { columns: { q: "user", a: "assistant" } })).toEqual(meaning(chat(ASK, DONE)));
});

test.each([
  [chat(ASK, turn("assistant", [{ type: "text", text: "Noon.", train: false }])), /not to be trained/],
  [chat(ASK, { ...DONE, train_detail: [{ begin_offset: 0, train: false }] }), /not to be trained/],
  [chat(ASK, { ...DONE, loss_scale: 2 }), /use 0 or 1/],
  [chat(ASK, turn("assistant", "", { actions: [call("Oslo")] })), /empty answer/],
  [chat(ASK, calls(["Oslo", "Lima"]), result("Lima", "6"), DONE), /has no result/],
  [chat(ASK, calls(["Oslo"]), result("Lima", "6"), DONE), /no open call/],
  [chat(ASK, turn("assistant", "Wait.", { weight: 0 }), calls(["Oslo"])), /only some are masked/],
  [{ request: chat(ASK), response: { choices: [{ finish_reason: "length", message: DONE }] } }, /part of an answer/],
  [{ prompt: "<s>[INST] Time? [/INST]", completion: " Noon.</s>" }, /template has made it already/],
  [{ ...chat(turn("user", "<image>What?"), DONE), images: ["a.png"] }, /1 <image> markers for 0 pictures/],
  [{ ...chat(turn("user", "<video>What?"), DONE), videos: ["a.mp4"] }, /"videos"/],
  [chat(turn("user", [{ type: "input_audio", input_audio: { data: "AA" } }]), DONE), /"input_audio"/],
  [{ contents: [{ parts: [{ fileData: { mimeType: "video/mp4", fileUri: "gs://a/b" } }] }] }, /"video\/mp4"/],
])("what would teach something false is refused, whatever is ignored (%#)", (row, cause) => {
  expect(refusal(row, { ignore: ["images", "videos", "train", "train_detail", "actions"] }).message).toMatch(cause);
});

test("a marker's picture in an unknown column is refused, until the column is mapped or ignored", () => {
  const row = { question: "<image>What?", answer: "A cat.", image_path: "cats/1.png" };
  expect(refusal(row).message).toMatch(/the picture in "image_path" is not read/);
  expect(readConversation(row, { columns: { image_path: "images" } }).messages[0].images).toHaveLength(1);
  expect(readConversation(row, { ignore: ["image_path"] }).messages[0].content).toBe("<image>What?");
});

test("an answer that spells turns in JSON stays text, and a hidden Glaive turn is named", () => {
  const output = JSON.stringify([ASK, DONE]);
  expect(readConversation({ instruction: "Time?", output }).messages).toEqual([ASK, turn("assistant", output)]);
  expect(readConversation({ chat: "USER: TimeASSISTANT: Noon" }).notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/read as text/),
  ]);
});

test.each([
  [PARALLEL, chat(ASK, calls(["Oslo"]), result("Oslo", "12"), calls(["Lima"]), result("Lima", "6"), DONE)],
  [
    chat(
      ASK,
      calls(["Oslo", "Lima"], "Wait."),
      turn("tool", '[{"tool_call_id": "Lima", "content": "6"}, {"tool_call_id": "Oslo", "content": "12"}]'),
    ),
    chat(ASK, calls(["Oslo"], "Wait."), result("Oslo", "12"), calls(["Lima"]), result("Lima", "6")),
  ],
])("parallel calls become sequential (%#)", (row, clean) => {
  expect(meaning(row, { sequentialCalls: true })).toEqual(meaning(clean));
});

describe("writing", () => {
  const written = (row, to) => writeConversation(readConversation(row), { to });

  test.each(["openai", "sharegpt", "anthropic", "gemini", "bedrock", "trl"])("traces come back from %s", (to) => {
    for (const row of [TRACE, PARALLEL]) expect(meaning(written(row, to).row, { strict: true })).toEqual(meaning(row));
  });

  test("any text beside a call comes back from ShareGPT", () => {
    const text = fc
      .array(fc.constantFrom("a", " ", "\n", "[", "{", "</tool_call>", "<tool_call>x", "</think>"), { maxLength: 5 })
      .map((pieces) => pieces.join(""));
    fc.assert(
      fc.property(text, text, (content, city) => {
        const row = chat(ASK, calls([`x${city}`], content));
        expect(meaning(written(row, "sharegpt").row)).toEqual(meaning(row));
      }),
    );
  });

  test("ShareGPT's turns alternate", () => {
    expect(written(PARALLEL, "sharegpt").row.conversations.map(({ from }) => from)).toEqual([
      "human",
      "function_call",
      "observation",
      "gpt",
    ]);
    expect(written(chat(ASK, ASK, DONE), "sharegpt").notices.map(({ message }) => message)).toEqual([
      expect.stringMatching(/discards/),
    ]);
  });

  test("a vendor gets what its schema asks for, and is refused a loss when strict", () => {
    const row = {
      ...chat(ASK, THOUGHT),
      tools: [
        { name: "ping", cache_control: { type: "ephemeral" } },
        { name: "pong", returns: "text" },
      ],
    };
    const { row: anthropic, notices } = written(row, "anthropic");
    expect(anthropic.tools).toEqual(
      ["ping", "pong"].map((name) => ({ name, input_schema: { type: "object", properties: {} } })),
    );
    expect(notices.map(({ message }) => message)).toEqual([
      expect.stringMatching(/signature/),
      expect.stringMatching(/"returns"/),
    ]);
    expect(written(row, "openai").row.tools[0]).toEqual({ type: "function", function: { name: "ping" } });
    expect(() => writeConversation(readConversation(row), { to: "anthropic", strict: true })).toThrow(/allows no loss/);
  });
});

describe("pictures", () => {
  const DATA = "iVBORw0KGgoAAAA=";
  const URL = `data:image/png;base64,${DATA}`;
  const CLEAN = { ...chat(turn("user", "See <image> now"), DONE), images: [URL] };
  const around = (part) => chat(turn("user", ["See ", part, { type: "text", text: " now" }]), DONE);

  test.each([
    {
      conversations: [
        { from: "human", value: "See <image> now" },
        { from: "gpt", value: "Noon." },
      ],
      image: URL,
    },
    { instruction: "See <image> now", output: "Noon.", images: JSON.stringify([{ bytes: DATA, path: "a.png" }]) },
    { ...around({ type: "image", text: null }), images: [URL] },
    around({ type: "image_url", image_url: { url: URL } }),
    around({ type: "input_image", image_url: URL }),
    around({ type: "image", source: { type: "base64", media_type: "image/png", data: DATA } }),
    around({ inlineData: { mimeType: "image/png", data: DATA } }),
    around({ image: { format: "png", source: { bytes: DATA } } }),
    around({ type: "file", mediaType: "image/png", data: DATA }),
    around({ type: "image", source_type: "base64", mime_type: "image/png", data: DATA }),
    around({ type: "image_url", value: URL }),
    chat(turn("user", "See <image> now", { images: [DATA] }), DONE),
  ])("are read in each shape (%#)", (row) => {
    expect(readConversation(row, { strict: true }).messages).toMatchObject([
      { content: "See  now", images: [{ source: URL, at: 4 }] },
      DONE,
    ]);
  });

  test.each(["openai", "sharegpt", "anthropic", "gemini", "bedrock", "trl", "alpaca"])("come back from %s", (to) => {
    expect(meaning(writeConversation(readConversation(CLEAN), { to, strict: true }).row)).toEqual(meaning(CLEAN));
  });

  test("keep their places when turns are merged, and belong to a pair's prompt", () => {
    const row = { ...chat(turn("user", "a<image>"), turn("user", "<image>b")), images: ["1.png", "2.png"] };
    expect(readConversation(row, { mergeTurns: true }).messages[0].images.map(({ at }) => at)).toEqual([1, 3]);
    const [asked] = around({ type: "image", url: "1.png" }).messages;
    expect(readConversation({ chosen: [asked, DONE], rejected: [asked, THOUGHT] }).messages[0].images).toHaveLength(1);
  });

  test("can be given their markers by a prompt", () => {
    const prompt = "{% if image %}<image>{% endif %}{{ question }}";
    const { messages } = readConversation({ image: "1.png", question: "Time?", answer: "Noon." }, { prompt });
    expect(messages[0]).toEqual({ ...ASK, images: [{ source: "1.png", at: 0 }] });
  });

  test("must match their markers, which are text in a row without pictures", () => {
    expect(refusal({ ...chat(ASK, DONE), image: "cat.png" }).message).toMatch(
      /0 <image> markers for 1 pictures \("cat.png"\)/,
    );
    expect(readConversation(chat(turn("user", "<image>"), DONE)).messages[0]).toEqual(turn("user", "<image>"));
  });
});

test.each([
  [{ prompt: "Time?", answer: "Noon." }, { answer: "Noon." }],
  [
    { problem: "Time?", solution: "Noon.", reasoning: "Look." },
    { solution: "Noon.", reasoning: "Look." },
  ],
  [
    { prompt: [ASK], completion: [DONE], label: true },
    { completion: [DONE], label: true },
  ],
  [{ ...chat(ASK, calls(["Oslo"]), result("Oslo", "12"), DONE), id: 1 }, { id: 1 }],
  [{ chosen: [ASK, DONE], rejected: [ASK, THOUGHT] }, undefined],
  [{ contents: [GEMINI.contents[0], GEMINI.contents[3]] }, undefined],
])("a prompt never holds the answer (%#)", (row, kept) => {
  const conversation = readPromptRow(row, { strict: true });
  expect([conversation.messages, conversation.kept, conversation.preference]).toEqual([[ASK], kept, undefined]);
});

test("a plain turn is read as it would be with a further key", () => {
  const text = fc.constantFrom("Hi", "", " ", "<think>Hm</think>So", "<think></think>", '{"a": 1}');
  const turn = fc.record(
    {
      role: fc.constantFrom("system", "user", "assistant", "tool", "human", "gpt"),
      content: text,
      reasoning_content: text,
    },
    { requiredKeys: ["role", "content"] },
  );
  const read = (messages) => {
    try {
      return readConversation({ messages });
    } catch (error) {
      return error.message;
    }
  };
  const property = fc.property(fc.array(turn, { minLength: 1, maxLength: 3 }), (messages) => {
    expect(read(messages)).toEqual(read(messages.map((message) => ({ ...message, note: null }))));
  });
  fc.assert(property, { numRuns: 400, seed: 1 });
});
