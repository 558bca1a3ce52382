import { describe, expect, test } from "vitest";
import { readConversation, readPromptRow, writeConversation } from "../index.js";

const turn = (role, content, more = {}) => ({ role, content, ...more });
const chat = (...messages) => ({ messages });
const [ASK, DONE, WRONG] = [turn("user", "Time?"), turn("assistant", "Noon."), turn("assistant", "No.")];
const EXCHANGE = { prompt: "Time?", completion: "Noon." };
const HALF_A_CALL = [{ id: "c", type: "function", function: { name: "clock", arguments: '{"ci' } }];
const GEMINI = { contents: [{ role: "user", parts: [{ text: "Time?" }] }] };
const fails = (code) => expect.objectContaining({ code });
const turns = (row, options = {}) => readConversation(row, { strict: true, ...options }).messages;

test.each([
  { ...EXCHANGE, finish_reason: "length" },
  { ...EXCHANGE, "Finish Reason": "SOMETHING_NEW" },
  { ...EXCHANGE, meta_info: '{"finish_reason": {"type": "length"}}' },
  ...["stoplength", "REASON_MAX_LEN", "FINISH_REASON_UNSPECIFIED"].map((reason) => ({
    ...EXCHANGE,
    finish_reason: reason,
  })),
  { ...EXCHANGE, weight: "0.0" },
  chat(ASK, { ...DONE, done_reason: "length" }),
  chat(ASK, { ...DONE, finish_reason: "stop", stop_reason: "pause_turn" }),
  chat(ASK, turn("assistant", null, { tool_calls: HALF_A_CALL, finish_reason: "length" })),
  chat(ASK, { type: "ai", data: { content: "No", response_metadata: { stopReason: "guardrail_intervened" } } }),
  { input: [ASK], output: [{ type: "function_call", name: "clock", arguments: '{"ci', status: "incomplete" }] },
  { request: GEMINI, response: { candidates: [{ finishReason: "PROHIBITED_CONTENT" }] } },
  { request: GEMINI, response: { promptFeedback: { blockReason: "OTHER" } } },
  { body: chat(ASK), response: { status_code: 400, body: { error: { message: "Too long" } } } },
  { params: chat(ASK), result: { type: "expired" } },
  { ...chat(turn("user", "Find <ref-object>"), turn("assistant", "<bbox>")), objects: { ref: ["goat"] } },
  { instruction: "The time in {city}?", output: "Noon.", city: "Oslo" },
])("%j is unfit", (row) => {
  expect(() => readConversation(row)).toThrow(fails("unfit-row"));
});

test.each([
  { ...EXCHANGE, finish_reason: "FinishReason.STOP", weight: 1 },
  { ...EXCHANGE, finish_reason: "stop", stop_reason: 128009 },
  { ...EXCHANGE, finishReason: { unified: "stop" } },
  { ...EXCHANGE, finishReason: { reason: "endoftext" } },
  ...[
    "eos_token",
    "stopstop",
    "REASON_STOP",
    "FINISH_REASON_STOP",
    "end_id",
    "stop_words",
    "end_of_message",
    "normal",
  ].map((reason) => chat(ASK, { ...DONE, finish_reason: reason })),
  { task: null, trajectory: [ASK, DONE] },
  { messages: null, dialog: JSON.stringify([ASK, DONE]) },
])("%j is whole", (row) => {
  expect(turns(row)).toEqual([ASK, DONE]);
});

test("what only looks unfit is read", () => {
  const cut = turn("assistant", "No", { finish_reason: "length" });
  expect(readConversation(chat(ASK, { ...cut, weight: 0 }, ASK, DONE)).messages).toHaveLength(4);
  expect(readPromptRow({ log: [ASK, cut] }).messages).toEqual([ASK]);
  expect(turns(chat(ASK, { ...DONE, stop_reason: "submitted" }), { ignore: ["stop_reason"] })).toEqual([ASK, DONE]);
  for (const instruction of ["GET /towns/{city}", "Say `in {city}`", "End with: {answer}"]) {
    expect(readConversation({ instruction, output: "Yes.", city: "Oslo", answer: "1" }).messages).toHaveLength(2);
  }
});

test("a conversion keeps what makes a row unfit, or refuses", () => {
  const convert = (row, to) => writeConversation(readConversation(row, { keepOthers: true }), { to }).row;
  expect(convert({ ...EXCHANGE, finish_reason: "length" }, "openai").finish_reason).toBe("length");
  expect(() => convert(chat(ASK, { ...DONE, finish_reason: "length" }), "openai")).toThrow(fails("unfit-row"));
  expect(() => convert(chat(ASK, { ...WRONG, weight: 0 }, ASK, DONE), "alpaca")).toThrow(/masked turn/);
});

test.each([
  [{ input: "And now?", output: "Noon.", previous_response_id: "resp_1" }, /does not hold/],
  [{ request: { input: [ASK], conversation: "conv_1" }, response: { output: [DONE] } }, /does not hold/],
  [{ ...EXCHANGE, label: 0 }, /undesirable/],
  [{ first: [ASK, DONE], second: [ASK, WRONG] }, /no conversation/],
  [{ negative_example: [ASK, WRONG] }, /no conversation/],
  [{ ...GEMINI, completions: [{ score: 1, completion: { parts: [{ text: "Noon." }] } }] }, /two answers/],
])("%j is refused", (row, cause) => {
  expect(() => readConversation(row)).toThrow(cause);
});

test("a column is mapped by its exact spelling first", () => {
  const row = { Text: "Time?", text: "Noon." };
  expect(turns(row, { columns: { Text: "prompt", text: "completion" } })).toEqual([ASK, DONE]);
  expect(
    readConversation({ q: "Time?", Reply: "Noon.", REPLY: "No." }, { columns: { q: "prompt", Reply: "completion" } })
      .messages,
  ).toEqual([ASK, DONE]);
});

test("a typed line break in a prompt is one", () => {
  const [{ content }] = turns({ a: "1", output: "2" }, { prompt: String.raw`{{ a }}\n\nx \neq {{ "\\n" }}\n` });
  expect(content).toBe("1\n\nx \\neq \\n\n");
});

test.each([
  ["bedrock", (row) => row.messages[1].candidates[1], { content: [{ text: "No." }], preferenceLabel: "non-preferred" }],
  ["gemini", (row) => row.completions[1], { score: 0, completion: { role: "model", parts: [{ text: "No." }] } }],
])("a pair goes to %s and back, in either order", (to, rejectedOf, rejected) => {
  const pair = { messages: [ASK], preference: { chosen: [DONE], rejected: [WRONG] } };
  const row = JSON.parse(JSON.stringify(writeConversation(pair, { to, strict: true }).row));
  expect(rejectedOf(row)).toEqual(rejected);
  (row.completions ?? row.messages[1].candidates).reverse();
  expect(readConversation(row, { strict: true })).toEqual(pair);
});

describe("parts", () => {
  const OSLO = { city: "Oslo" };
  const later = [{ type: "step-start" }, { type: "text", text: "Noon." }];

  test.each([
    [{ state: "output-available", input: OSLO, output: null }, "null"],
    [{ state: "output-denied", input: OSLO, approval: { id: "a", approved: false } }, "Tool execution denied."],
    [{ state: "output-denied", input: OSLO, approval: { id: "a", reason: "Not now" } }, "Not now"],
    [{ state: "output-error", rawInput: '{"city": "Oslo"}', errorText: "No city" }, "No city"],
  ])("the AI SDK's %j", (part, result) => {
    const parts = [{ type: "tool-clock", toolCallId: "c", ...part }, ...later];
    expect(readConversation(chat(ASK, { role: "assistant", parts })).messages).toMatchObject([
      ASK,
      { content: "", toolCalls: [{ name: "clock", arguments: OSLO }] },
      turn("tool", result),
      DONE,
    ]);
  });

  test("an approval is no turn", () => {
    const call = { toolCallId: "c", toolName: "clock" };
    const row = chat(
      ASK,
      turn("assistant", [
        { type: "tool-call", ...call, input: OSLO },
        { type: "tool-approval-request", approvalId: "a", toolCallId: "c" },
      ]),
      turn("tool", [{ type: "tool-approval-response", approvalId: "a", approved: false }]),
      turn("tool", [{ type: "tool-result", ...call, output: { type: "execution-denied", reason: "Not now" } }]),
    );
    expect(readConversation(row).messages.map(({ content }) => content)).toEqual(["Time?", "", "Not now"]);
  });

  test.each([
    [{ type: "reasoning", summary: [{ type: "summary_text", text: "Look." }] }, "Look."],
    [{ type: "reasoning", id: "rs_1", summary: [] }, undefined],
    [{ type: "reasoning_content", reasoning_content: { type: "text", text: "Look.", signature: "s" } }, "Look."],
  ])("LangChain's %j", (part, reasoning) => {
    const answer = readConversation(chat(ASK, { type: "ai", content: [part, later[1]] })).messages[1];
    expect([answer.reasoning, answer.content]).toEqual([reasoning, "Noon."]);
  });

  test("guarded text is text", () => {
    expect(turns(chat(turn("user", [{ guardContent: { text: { text: "Time?" } } }]), DONE))).toEqual([ASK, DONE]);
  });

  test("another model's marker is the picture's place, or is named", () => {
    const picture = { type: "image", url: "a.png" };
    const placed = { role: "user", content: "See  now", images: [{ source: "a.png", at: 4 }] };
    expect(turns(chat(turn("user", [picture, "See <IMG_CONTEXT> now"])))).toEqual([placed]);
    expect(turns({ ...chat(turn("user", "See <|image_pad|> now")), image: "a.png" })).toEqual([placed]);
    const { notices } = readConversation(chat(turn("user", [picture, "[IMG] or [IMG]"])));
    expect(notices).toMatchObject([{ code: "picture-marker" }]);
  });
});
