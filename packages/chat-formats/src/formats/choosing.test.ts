import { describe, expect, test } from "vitest";
import { createRowFilter, readConversation } from "../index.js";

const say = (role, content, more) => ({ role, content, ...more });
const [ASK, DONE] = [say("user", "Tide?"), say("assistant", "At six.")];
const call = (...ids) => say("assistant", "", { tool_calls: ids.map((id) => ({ id, name: "tide", arguments: {} })) });
const roles = (row, options) =>
  readConversation(row, options).messages.map(({ role, content }) => `${role} ${content}`);

test("a system message and tools are only for rows that have none", () => {
  const options = { system: "Be brief.", tools: [{ name: "tide", inputSchema: { type: "object" } }] };
  expect(readConversation([ASK, DONE], options)).toEqual({
    messages: [say("system", "Be brief."), ASK, DONE],
    tools: [{ name: "tide", parameters: { type: "object" } }],
  });
  const own = { messages: [say("system", "Own."), ASK, DONE], tools: [{ name: "own" }] };
  expect(readConversation(own, options)).toEqual(own);
  expect(() => readConversation(own, { tools: [{}] })).toThrow(/in tools, tool 1 has no name/);
  expect(() => readConversation(own, { tools: [] })).toThrow(/holds no tool/);
});

test("a role is dropped by its name, and one of ours wherever it comes from", () => {
  const row = { system: "Old.", messages: [ASK, say("Critic", "Hm.", { score: 1 }), DONE] };
  const options = { roles: { critic: "drop", system: "drop" }, system: "New.", strict: true };
  expect(roles(row, options)).toEqual(["system New.", "user Tide?", "assistant At six."]);
  const both = [say("system", "A"), say("developer", "B"), ASK];
  expect(roles(both, { roles: { developer: "drop" } })).toEqual(["system A", "user Tide?"]);
  expect(roles(both, { roles: { system: "drop", developer: "system" } })).toEqual(["system B", "user Tide?"]);
});

describe("failed calls", () => {
  const weights = (messages, more) =>
    readConversation(messages, { maskFailedCalls: true, strict: true, ...more })
      .messages.filter(({ role }) => role === "assistant")
      .map(({ weight = 1 }) => weight);

  test.each([
    say("tool", "No", { tool_call_id: "a", is_error: true }),
    say("tool", "No", { tool_call_id: "a", status: "error" }),
    say("user", [{ type: "tool_result", tool_use_id: "a", content: "No", is_error: true }]),
    say("tool", [{ type: "tool-result", toolCallId: "a", output: { type: "error-text", value: "No" } }]),
  ])("are masked on request, and named otherwise: %j", (failed) => {
    const messages = [ASK, call("a"), failed, call("b"), say("tool", "Yes", { is_error: false }), DONE];
    expect(weights(messages)).toEqual([0, 1, 1]);
    expect(readConversation(messages, { maskFailedCalls: true }).messages[2]).toEqual(
      readConversation(messages).messages[2],
    );
    expect(readConversation(messages).notices[0].message).toContain("maskFailedCalls");
  });

  test("one of two masks their turn, or only its own where they are made one by one", () => {
    const results = [
      say("tool", "Yes", { tool_call_id: "a" }),
      say("tool", "No", { tool_call_id: "b", is_error: true }),
    ];
    expect(weights([ASK, call("a", "b"), ...results, DONE])).toEqual([0, 1]);
    expect(weights([ASK, call("a", "b"), ...results, DONE], { sequentialCalls: true })).toEqual([1, 0, 1]);
  });
});

describe("a row filter", () => {
  const ROWS = [
    { reward: 1, id: "007", ok: true, meta: { n: 2 }, messages: [ASK, DONE] },
    { reward: 0, id: "7", ok: false, meta: { n: 1 }, messages: [ASK] },
    { reward: null, id: "x", ok: null, meta: null, messages: [] },
  ];
  const cell = (value) => (typeof value === "string" ? value : value === null ? "" : JSON.stringify(value));
  const respelt = (change) => ROWS.map((row) => Object.fromEntries(Object.entries(row).flatMap(change)));
  const TWINS = [
    ROWS,
    respelt(([key, value]) => [[key.toUpperCase(), cell(value)]]),
    respelt((entry) => (entry[1] === null ? [] : [entry])),
  ];

  test.each([
    ["reward > 0", [0]],
    ["{{ reward == 0 }}", [1]],
    ["reward in [0, 1]", [0, 1]],
    ["reward is none", [2]],
    ["reward is defined", [0, 1]],
    ["reward|default(1) == 1", [0, 2]],
    ["id == '007'", [0]],
    ["id.startswith('0') or 'x' in id", [0, 2]],
    ["ok", [0]],
    ["not ok", [1, 2]],
    ["meta.n > 1", [0]],
    ["messages|length == 1", [1]],
  ])("chooses alike from JSON, a table of texts, and rows without nulls: %s", (where, wanted) => {
    const filter = createRowFilter(where);
    for (const rows of TWINS) expect(rows.flatMap((row, at) => (filter.test(row).passes ? [at] : []))).toEqual(wanted);
  });

  test("says what is missing, and what is wrong", () => {
    expect(createRowFilter("rewrad > 0 or a is defined").test(ROWS[0])).toEqual({ passes: false, missing: ["rewrad"] });
    expect(() => createRowFilter("reward = 1")).toThrow(/where is no Jinja expression: expected its end/);
    expect(() => createRowFilter("id > 0").test(ROWS[2])).toThrow(/id is "x"/);
  });
});
