import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createLogReader, detectLogFormat } from "../index.js";
import { outline, read, toLines } from "../testing/read.js";

const turn = (role, content, more = {}) => ({ role, content, ...more });
const SAMPLES = [];
/** Reads a log, and keeps it for the last test. */
function sample(records, options = {}, file = "log.jsonl") {
  SAMPLES.push(records);
  return read(records, options, file);
}

describe("Codex", () => {
  const meta = (id, more = {}) => ({ type: "session_meta", payload: { id, ...more } });
  const item = (payload) => ({ type: "response_item", payload });
  const message = (role, text, more = {}) => ({
    type: "message",
    role,
    content: [{ type: "input_text", text }],
    ...more,
  });
  const say = (role, text, more = {}) => item(message(role, text, more));
  const event = (type, more = {}) => ({ type: "event_msg", payload: { type, ...more } });
  const START = [meta("s"), say("user", "Q1"), say("assistant", "A1"), event("task_complete")];
  const NEXT = [say("user", "Q2"), say("assistant", "A2")];

  test("items make turns, and events repeat nothing", () => {
    const lines = [
      ...[meta("s", { base_instructions: { text: "Base" } }), say("developer", "Rules"), say("user", "Q")],
      item({ type: "function_call", name: "run", arguments: "{}", call_id: "1" }),
      item({ type: "reasoning", summary: [{ text: "Hm" }], content: null }),
      ...[event("agent_message", { message: "Look" }), say("assistant", "Look")],
      item({ type: "custom_tool_call", name: "patch", input: "***", call_id: "2" }),
      item({ type: "function_call_output", call_id: "1", output: "Exit code: 2" }),
      ...[say("developer", "Late"), say("assistant", "A")],
    ];
    expect(sample(lines).outlines).toEqual([
      "system: Base\n\nRules | user: Q | [~Hm Look run() patch()] | tool!: Exit code: 2 | tool!: aborted | user: Late | [A]",
    ]);
    expect(read(lines, { dropRoles: ["developer"] }).outlines[0]).not.toMatch(/Rules|Late/);
  });

  test.each([
    [
      { message: "", replacement_history: [message("user", "Sum"), message("assistant", "Old")] },
      ["user: Sum | (Old) | user: Q2 | [A2]"],
    ],
    [{ message: "Sum" }, ["user: Q1 | user: Sum | user: Q2 | [A2]"]],
    [{ message: "", replacement_history: [message("user", "Q1"), { type: "compaction", encrypted_content: "x" }] }, []],
  ])("a compaction replaces the history", (payload, later) => {
    expect(sample([...START, { type: "compacted", payload }, ...NEXT]).outlines).toEqual(["user: Q1 | [A1]", ...later]);
  });

  test("the summary is not trained as an answer to the user", () => {
    const lines = [...START, ...NEXT, { type: "compacted", payload: { message: "So far:\nA2" } }];
    expect(read(lines).outlines).toEqual(["user: Q1 | [A1]"]);
  });

  test("a rollback drops the user's last turns", () => {
    const back = [say("user", "<turn_aborted>"), event("thread_rolled_back", { num_turns: 1 })];
    expect(sample([...START, ...NEXT, ...back, say("user", "Q3"), say("assistant", "A3")]).outlines).toEqual([
      "user: Q1 | [A1] | user: Q3 | [A3]",
      "user: Q1 | (A1) | user: Q2 | [A2]",
    ]);
  });

  test.each([
    [[say("assistant", "Wel"), event("turn_aborted")]],
    [[say("assistant", "I will", { phase: "commentary" })]],
    [[item({ type: "function_call", name: "run", arguments: "{", call_id: "1" })]],
    [[item({ type: "web_search_call" }), say("assistant", "The web says")]],
  ])("an answer that is not whole is not trained", (end) => {
    expect(read([...START, say("user", "Q2"), ...end]).outlines).toEqual(["user: Q1 | [A1]"]);
  });

  test("a fork's copy is context, and joined files stay apart", () => {
    const reader = createLogReader();
    reader.read(toLines(START));
    const rows = reader.read(toLines([meta("f", { forked_from_id: "s" }), ...START, ...NEXT, meta("t"), ...NEXT]));
    expect(rows.map(outline)).toEqual(["user: Q1 | (A1) | user: Q2 | [A2]", "user: Q2 | [A2]"]);
  });

  test("the first versions had no wrapping", () => {
    const header = { id: "s", timestamp: "t", instructions: null };
    const lines = [header, { record_type: "state" }, message("user", "Q"), message("assistant", "A")];
    expect(read(lines).outlines).toEqual(["user: Q | [A]"]);
  });
});

describe("Pi", () => {
  const say = (role, text, more = {}) => ({ type: "message", message: turn(role, [{ type: "text", text }], more) });
  const START = [say("user", "Q1"), say("assistant", "A1"), say("user", "Q2"), say("assistant", "A2")];
  const linked = (entries) => [
    { type: "session", version: 3, id: "s" },
    ...entries.map((entry, at) => ({ id: `e${at}`, parentId: at ? `e${at - 1}` : null, ...entry })),
  ];
  const AFTER = [say("user", "Q3"), say("assistant", "A3")];

  test("a compaction keeps turns by id, or by index in version 1", () => {
    const byId = sample(linked([...START, { type: "compaction", summary: "Sum", firstKeptEntryId: "e2" }, ...AFTER]));
    const compaction = { type: "compaction", summary: "Sum", firstKeptEntryIndex: 3 };
    expect(read([{ type: "session", id: "s", cwd: "/" }, ...START, compaction, ...AFTER]).outlines).toEqual(
      byId.outlines,
    );
    expect(byId.outlines[0]).toBe("user: Q1 | [A1] | user: Q2 | [A2]");
    expect(byId.outlines[1]).toMatch(/^user: [^|]*Sum\n<\/summary> \| user: Q2 \| \(A2\) \| user: Q3 \| \[A3\]$/);
  });

  test("a second compaction leaves the first one's summary out", () => {
    const compact = (summary) => ({ type: "compaction", summary, firstKeptEntryId: "e2" });
    const { outlines } = read(linked([...START, compact("Old"), ...AFTER, compact("New"), say("assistant", "A4")]));
    expect(outlines[2]).toMatch(/^user: [^|]*New[^|]* \| user: Q2 \| \(A2\) \| user: Q3 \| \(A3\) \| \[A4\]$/);
  });

  test("a branch has its summary, and not its turns", () => {
    const { outlines } = read(
      linked([...START, { type: "branch_summary", summary: "Tried", parentId: "e1" }, ...AFTER]),
    );
    expect(outlines[0]).toMatch(/^user: Q1 \| \[A1\] \| user: [^|]*Tried<\/summary> \| user: Q3/);
  });

  test("edits and changes to the system prompt hold from where they stand", () => {
    const system = (more) => ({ type: "message", message: { role: "system", content: "", ...more } });
    const edit = (targetId, replacement) => ({ type: "context_edit", targetId, replacement });
    const first = system({ sections: { a: "A", b: "B" }, toolsAdded: [{ name: "x" }, { name: "y" }] });
    const later = system({ sections: { a: null }, toolsRemoved: [{ name: "x" }] });
    const { outlines, rows } = sample(
      linked([first, ...START, edit("e1", { content: "Short" }), edit("e2", null), later, ...AFTER]),
    );
    expect(outlines).toEqual([
      "system: A\n\nB | user: Q1 | [A1] | user: Q2 | [A2]",
      "system: B | user: Short | user: Q2 | (A2) | user: Q3 | [A3]",
    ]);
    expect(rows[1].value.tools).toEqual([{ name: "y" }]);
  });

  test("an aborted answer leaves the context, and a cut one stays untrained", () => {
    const run = { type: "message", message: { role: "bashExecution", command: "ls", output: "", exitCode: 0 } };
    const entries = [say("user", "Q"), say("assistant", "Gone", { stopReason: "aborted" }), run];
    entries.push(say("assistant", "Cut", { stopReason: "length" }), ...AFTER);
    expect(sample(linked(entries)).outlines).toEqual([
      "user: Q | user: Ran `ls`\n(no output) | (Cut) | user: Q3 | [A3]",
    ]);
  });
});

describe("ATIF", () => {
  const step = (source, message, more = {}) => ({ source, message, ...more });
  const run = (steps, name = "a", more = {}) => ({ schema_version: "ATIF-v1.7", agent: { name }, steps, ...more });
  const seen = (...results) => ({ observation: { results } });
  const calls = (...ids) => ({ tool_calls: ids.map((id) => ({ tool_call_id: id, function_name: id, arguments: {} })) });

  test("copied steps, captions and the harness's own steps are not trained", () => {
    const failed = { source_call_id: "y", content: "Y", extra: { is_error: true } };
    const steps = [
      ...[step("user", "Q"), step("system", "Added workspace context")],
      step("agent", "Old", { is_copied_context: true, ...seen({ content: "Screen" }) }),
      step("agent", "I edited the file a.", { ...calls("x", "y"), ...seen(failed) }),
      step("agent", "", { llm_call_count: 0, ...calls("z"), ...seen({ content: "Z" }) }),
      step("agent", "A"),
    ];
    expect(sample([run(steps, "openhands")]).outlines).toEqual([
      "user: Q | (Old) | user: Screen | [x() y()] | tool:  | tool!: Y | (z()) | tool: Z | [A]",
    ]);
  });

  test("a boundary replaces the context, and each sub-agent has its own", () => {
    const boundary = { extra: { context_management: { boundary: "replace" } }, ...seen({ content: "Sum" }) };
    const side = { extra: { is_sidechain: true } };
    const steps = [step("system", "S"), step("user", "Q"), step("user", "Find", side), step("agent", "Found", side)];
    steps.push(step("agent", "A1"), step("system", "Compacted", boundary), step("agent", "A2"));
    const inner = { subagent_trajectories: [run([step("user", "Sub"), step("agent", "Done")])] };
    expect(sample([run(steps, "a", inner)]).outlines).toEqual([
      "user: Find | [Found]",
      "system: S | user: Q | [A1]",
      "system: S | user: Sum | [A2]",
      "user: Sub | [Done]",
    ]);
  });

  test("a file may hold many runs, each with its columns, or one over many lines", () => {
    const runs = [0, 1].map((reward) => run([step("user", "Q"), step("agent", "A")], "a", { reward }));
    expect(read(runs).rows.map(({ place, columns }) => [place.line, columns.reward])).toEqual([
      [1, 0],
      [2, 1],
    ]);
    expect(createLogReader().read(`\ufeff${JSON.stringify(runs[0], null, 1).replaceAll("\n", "\r\n")}`)).toHaveLength(
      1,
    );
  });
});

test("a fork that makes the same call again is trained on it", () => {
  const item = (payload) => ({ type: "response_item", payload });
  const step = (letter) => [
    item(turn("user", "Go on")),
    item({ type: "function_call", name: "ls", arguments: "{}", call_id: letter.repeat(20) }),
    item({ type: "function_call_output", call_id: letter.repeat(20), output: "x" }),
  ];
  const reader = createLogReader();
  reader.read(toLines([{ type: "session_meta", payload: { id: "1" } }, ...step("a")]));
  const fork = [{ type: "session_meta", payload: { id: "2", forked_from_id: "1" } }, ...step("a"), ...step("b")];
  expect(reader.read(toLines(fork)).map(outline)).toEqual([
    "user: Go on | (ls()) | tool: x | user: Go on | [ls()] | tool: x",
  ]);
});

describe("SWE-agent", () => {
  const seen = (content) => turn("user", content, { message_type: "observation" });
  const act = (content) => turn("assistant", content, { action: content });
  const history = [seen("Task"), act("A1"), seen("a\nb\n"), act("A2"), seen("c"), act("A3")];

  test("demonstrations and the harness's exit are not trained", () => {
    const demo = [turn("user", "Demo", { is_demo: true }), { ...act("Shown"), is_demo: true }];
    const all = [
      ...demo,
      seen("Task"),
      act("A1"),
      seen("a"),
      turn("assistant", "Exit due to cost limit", { action: "" }),
    ];
    const { outlines, rows } = sample([{ history: all, trajectory: [], info: { exit_status: "exit_cost" } }]);
    expect(outlines).toEqual(["user: Demo | (Shown) | user: Task | [A1]"]);
    expect(rows[0].columns).toEqual({ log_format: "swe-agent", exit_status: "exit_cost" });
  });

  test("an answer with no step does not cost the later ones their queries", () => {
    const trajectory = [{ response: "A3", action: "A3", query: [seen("Short")] }];
    expect(read([{ history, trajectory, info: {} }]).outlines.at(-1)).toBe("user: Short | [A3]");
  });

  test("the context is the step's query, or else what the run's settings made of the history", () => {
    const elided = history.slice(0, 5).with(2, seen("Old environment output: (2 lines omitted)"));
    const queries = [history.slice(0, 1), history.slice(0, 3), elided];
    const trajectory = queries.map((query, at) => ({ response: `A${at + 1}`, action: `A${at + 1}`, query }));
    const replay_config = JSON.stringify({ agent: { history_processors: [{ type: "last_n_observations", n: 1 }] } });
    const expected = [
      "user: Task | [A1] | user: Old environment output: (2 lines omitted) | (A2) | user: c | [A3]",
      "user: Task | (A1) | user: a\nb\n | [A2]",
    ];
    expect(sample([{ history, trajectory, info: {} }]).outlines).toEqual(expected);
    expect(sample([{ history, replay_config }], {}, "a.traj").outlines).toEqual(expected);
  });
});

describe("mini-swe-agent", () => {
  test("chat messages and responses are read, and the exit is not", () => {
    const tool_calls = [{ id: "1", function: { name: "bash", arguments: "{}" } }];
    const output = [{ type: "function_call", call_id: "2", name: "bash", arguments: "{}" }];
    const messages = [
      ...[turn("user", "Q"), turn("assistant", null, { tool_calls, reasoning_content: "Hm" })],
      turn("tool", "No", { tool_call_id: "1", extra: { returncode: 1 } }),
      ...[
        { object: "response", output },
        { type: "function_call_output", call_id: "2", output: "Yes" },
      ],
      turn("assistant", "Wel", { extra: { response: { choices: [{ finish_reason: "length" }] } } }),
      turn("exit", "diff"),
    ];
    expect(sample([{ trajectory_format: "mini-swe-agent-1.1", messages }]).outlines).toEqual([
      "user: Q | [~Hm bash()] | tool!: No | [bash()] | tool: Yes",
    ]);
  });

  test("a bare list is known by its file's name", () => {
    expect(read([[turn("user", "Q"), turn("assistant", "A")]], {}, "a.traj.json.gz").outlines).toEqual([
      "user: Q | [A]",
    ]);
  });
});

describe("OpenTelemetry", () => {
  const text = (role, content) => ({ role, parts: [{ type: "text", content }] });
  const call = { role: "assistant", parts: [{ type: "tool_call", id: "1", name: "tide", arguments: {} }] };
  const result = { role: "tool", parts: [{ type: "tool_call_response", id: "1", response: { at: 6 } }] };
  const chat = (input, output, finish_reason = "stop") => ({
    "gen_ai.operation.name": "chat",
    "gen_ai.system_instructions": JSON.stringify([{ type: "text", content: "S" }]),
    "gen_ai.input.messages": JSON.stringify(input),
    "gen_ai.output.messages": JSON.stringify([{ ...output, finish_reason }]),
  });
  const Q = text("user", "Q");
  const SPANS = [
    chat([Q, call, result], text("assistant", "A")),
    chat([Q], call, "tool_call"),
    chat([Q], text("assistant", "Wel"), "length"),
    { ...chat([Q], text("assistant", "A")), "gen_ai.operation.name": "invoke_agent" },
    { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": "1", "error.type": "Timeout" },
  ];
  const pairs = (attributes, wrap) => Object.entries(attributes).map(([key, value]) => ({ key, value: wrap(value) }));

  test.each([
    [
      "OTLP",
      SPANS.map((span, at) => ({
        resourceSpans: [
          {
            scopeSpans: [{ spans: [{ spanId: `${at}`, attributes: pairs(span, (stringValue) => ({ stringValue })) }] }],
          },
        ],
      })),
    ],
    ["Jaeger", [{ data: [{ spans: SPANS.map((span, at) => ({ spanID: `${at}`, tags: pairs(span, String) })) }] }]],
    ["an SDK", SPANS.map((attributes, at) => ({ context: { span_id: `${at}` }, attributes }))],
  ])("the spans of %s, in any order, are one run", (_, records) => {
    expect(sample(records).outlines).toEqual(['system: S | user: Q | [tide()] | tool!: {"at":6} | [A]']);
  });

  test("numbered attributes and events are read, and a wrapping span is not", () => {
    const numbered = (question) => ({
      "gen_ai.prompt.0.role": "user",
      "gen_ai.prompt.0.content": question,
      "gen_ai.completion.0.tool_calls.0.name": "tide",
      "llm.request.functions.0.name": "tide",
    });
    const events = [
      { name: "gen_ai.user.message", attributes: { content: "Q2" } },
      { name: "gen_ai.choice", attributes: { message: '{"content": "A2"}', finish_reason: "stop" } },
    ];
    const { outlines, rows } = sample([
      { span_id: "inner", parent_id: "outer", attributes: numbered("Q1") },
      { span_id: "outer", attributes: numbered("Draft") },
      { span_id: "other", attributes: {}, events },
    ]);
    expect(outlines).toEqual(["user: Q1 | [tide()]", "user: Q2 | [A2]"]);
    expect(rows[0].value.tools).toEqual([{ name: "tide" }]);
  });
});

test.each([
  { messages: [turn("user", "Q")], type: "summary", sessionId: "s" },
  { type: "user", content: "Q", uuid: "1" },
  { instruction: "Q", output: "A", history: [["Q", "A"]] },
  { steps: ["one"], data: [{ text: "A" }], tags: ["a"] },
  turn("user", "Q"),
])("a dataset's row is no log", (row) => {
  expect(detectLogFormat([row], "train.json")).toBeUndefined();
  expect(() => read([row])).toThrow(expect.objectContaining({ code: "unknown-format" }));
});

test("any value in any place of a log is read or passed over", () => {
  function replace(value, picks, other) {
    const keys = value && typeof value === "object" ? Object.keys(value) : [];
    if (picks.length === 0 || keys.length === 0) return other;
    const key = keys[picks[0] % keys.length];
    return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
      [key]: replace(value[key], picks.slice(1), other),
    });
  }
  const picks = fc.array(fc.nat(), { minLength: 1, maxLength: 9 });
  fc.assert(
    fc.property(fc.constantFrom(...SAMPLES), picks, fc.jsonValue({ maxDepth: 1 }), (records, path, other) => {
      const log = createLogReader().open(detectLogFormat(records, "a.traj"));
      const rows = replace(records, path, other).flatMap((record) => [...log.add(record, {})]);
      for (const row of [...rows, ...log.end()]) expect(outline(row)).toContain("[");
    }),
    { numRuns: 2000 },
  );
});
