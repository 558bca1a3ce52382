import { expect, test } from "vitest";
import { readConversation } from "../../index.js";

const ASK = { role: "user", content: "Time?" };
const said = (content, more) => ({ role: "assistant", content, ...more });
const CALL = { role: "tool_call", content: '{"name": "clock", "arguments": {}}' };
const answers = (row, options) =>
  readConversation(row, options)
    .messages.filter(({ role }) => role === "assistant")
    .map(({ content, toolCalls = [] }) => content + "()".repeat(toolCalls.length));

test.each([
  [
    "its roles",
    [ASK, said("Let "), said("me see."), CALL, { role: "tool_response", content: "12" }, said("It is "), said("noon.")],
    ["Let me see.()", "It is noon."],
  ],
  ["its key", [ASK, said("It is ", { loss: true }), said("noon.")], ["It is noon."]],
])("messages in a row are one answer in a row that has %s", (_, messages, expected) => {
  expect(answers({ messages })).toEqual(expected);
});

test("a plain row is joined only when its format is named", () => {
  const row = { messages: [ASK, said("It is "), said("noon.")] };
  expect([answers(row), answers(row, { from: "ms-swift" })]).toEqual([["It is ", "noon."], ["It is noon."]]);
});

test("an answer that is masked only in part is refused", () => {
  expect(() => answers({ messages: [ASK, said("It is ", { loss: false }), said("noon.")] })).toThrow(
    /only some are masked/,
  );
});
