import fc from "fast-check";
import { expect, test } from "vitest";
import { createLogReader } from "../index.js";
import { outline, read, toLines } from "../testing/read.js";

const line = (type, uuid, parentUuid, more) => ({ type, uuid, parentUuid, sessionId: "s", ...more });
const user = (uuid, parent, content, more = {}) =>
  line("user", uuid, parent, { message: { role: "user", content }, ...more });
const answer = (uuid, parent, block, message = {}, more = {}) =>
  line("assistant", uuid, parent, {
    message: {
      id: `m-${uuid}`,
      content: [typeof block === "string" ? { type: "text", text: block } : block],
      ...message,
    },
    ...more,
  });
const use = (id) => ({ type: "tool_use", id, name: id, input: { port: "Brest" } });
const result = (uuid, parent, id, content, is_error = false) =>
  user(uuid, parent, [{ type: "tool_result", tool_use_id: id, content, is_error }]);
const boundary = (uuid, compactMetadata = {}) =>
  line("system", uuid, null, { subtype: "compact_boundary", compactMetadata });
const START = [user("a", null, "Q1"), answer("b", "a", "A1")];
const ONE = { id: "one" };

test("an answer's lines are one turn, and parallel results follow it from any branch", () => {
  const { outlines, rows } = read([
    { type: "summary", summary: "A title", leafUuid: "g" },
    user("a", null, "Q"),
    answer("b", "a", { type: "thinking", thinking: "Hm" }, ONE),
    answer("c", "b", use("x"), ONE),
    answer("d", "c", use("y"), ONE),
    result("e", "d", "y", "Y", true),
    result("f", "c", "x", "X"),
    answer("g", "e", "Done"),
  ]);
  expect(outlines).toEqual(["user: Q | [~Hm x() y()] | tool: X | tool!: Y | [Done]"]);
  expect(rows[0].place).toEqual({ file: "log.jsonl", line: 3, row: 2 });
});

test("a result may come before the answer's next call", () => {
  const lines = [user("a", null, "Q"), answer("b", "a", use("x"), ONE), result("c", "b", "x", "X")];
  lines.push(answer("d", "c", use("y"), ONE), result("e", "d", "y", "Y"));
  expect(read(lines).outlines).toEqual(["user: Q | [x() y()] | tool: X | tool: Y"]);
});

test("a rewind, a side chain and a compaction each have their own context", () => {
  const side = { isSidechain: true };
  const { outlines } = read([
    ...START,
    ...[
      user("c", "b", "Q2"),
      answer("d", "c", "A2"),
      user("s", null, "Find", side),
      answer("t", "s", "Found", {}, side),
    ],
    ...[user("e", "b", "Q3"), answer("f", "e", "A3"), boundary("g"), user("h", "g", "Sum"), user("i", "h", "Q4")],
    answer("j", "i", "A4"),
  ]);
  expect(outlines).toEqual([
    "user: Q1 | [A1] | user: Q3 | [A3]",
    "user: Q1 | (A1) | user: Q2 | [A2]",
    "user: Find | [Found]",
    "user: Sum\nQ4 | [A4]",
  ]);
});

test.each([
  [{ preservedSegment: { headUuid: "c", anchorUuid: "h", tailUuid: "d" } }, "h"],
  [{ preservedMessages: { anchorUuid: "h", uuids: ["c", "d"] } }, "d"],
])("a compaction keeps the lines that it names, as history", (kept, parent) => {
  const before = [...START, user("c", "b", "Q2"), answer("d", "c", "A2")];
  const after = [boundary("g", kept), user("h", "g", "Sum"), user("i", parent, "Q3"), answer("j", "i", "A3")];
  expect(read([...before, ...after]).outlines[1]).toBe("user: Sum\nQ2 | (A2) | user: Q3 | [A3]");
});

test("a cleared result is cleared only for later answers", () => {
  const clear = line("system", "e", "d", {
    subtype: "microcompact_boundary",
    microcompactMetadata: { compactedToolIds: ["x"] },
  });
  const lines = [user("a", null, "Q"), answer("b", "a", use("x")), result("c", "b", "x", "X"), answer("d", "c", "A1")];
  expect(read([...lines, clear, user("f", "e", "Q2"), answer("g", "f", "A2")]).outlines).toEqual([
    "user: Q | [x()] | tool: X | [A1]",
    "user: Q | (x()) | tool: [Old tool result content cleared] | (A1) | user: Q2 | [A2]",
  ]);
});

test.each([
  ["an API error", answer("b", "a", "API Error", { model: "<synthetic>" }, { isApiErrorMessage: true }), "user: Q\nOn"],
  ["the harness's words", answer("b", "a", "None", { model: "<synthetic>" }), "user: Q | (None) | user: On"],
  ["a cut answer", answer("b", "a", "Wel", { stop_reason: "max_tokens" }), "user: Q | (Wel) | user: On"],
  ["an answer without its call", answer("b", "a", "So", { stop_reason: "tool_use" }), "user: Q | (So) | user: On"],
  ["reasoning alone", answer("b", "a", { type: "thinking", thinking: "Hm" }), "user: Q\nOn"],
])("%s is not trained", (_, bad, context) => {
  expect(read([user("a", null, "Q"), bad, user("c", "b", "On"), answer("d", "c", "A")]).outlines).toEqual([
    `${context} | [A]`,
  ]);
});

test("an interrupted answer is not trained", () => {
  const { outlines, counts } = read([...START, user("c", "b", "[Request interrupted by user]")]);
  expect([outlines, counts]).toEqual([[], { "unfinished-answer": 1 }]);
});

test("attachments give the model's reminders, system prompt and tools", () => {
  const attach = (uuid, parent, attachment, more = {}) => line("attachment", uuid, parent, { attachment, ...more });
  const tools = [{ name: "x", input_schema: { type: "object" } }];
  const { outlines, rows, counts } = read([
    user("a", null, "Q"),
    attach("b", "a", { type: "date" }, { rendered: [{ content: "Monday" }] }),
    attach("c", "b", { type: "prompt_snapshot", systemPrompt: ["Be", "__BOUNDARY__", "brief"], tools }),
    attach("d", "c", { type: "queued_command", prompt: "Hurry" }),
    answer("e", "d", use("x")),
  ]);
  expect(outlines).toEqual(["system: Be\n\nbrief | user: Q\nMonday\nHurry | [x()]"]);
  expect([rows[0].value.tools, counts]).toEqual([tools, { "bookkeeping-lines": 1 }]);
});

test("bookkeeping is counted, an unknown line is named, and the chain runs through both", () => {
  const reader = createLogReader();
  const lines = [user("a", null, "Q"), line("progress", "p", "a"), line("novel", "n", "p"), answer("b", "n", use("x"))];
  expect(reader.read(toLines(lines)).map(outline)).toEqual(["user: Q | [x()]"]);
  expect(reader.notices().map(({ code, subject }) => subject ?? code)).toEqual([
    "bookkeeping-lines",
    "novel",
    "no-system-prompt",
    "no-tools",
  ]);
});

test("a cut last line loses that line, and the answer that it belongs to", () => {
  const cut = (record) => JSON.stringify(record).slice(0, -9);
  expect(read([...START, cut(user("c", "b", "Q2"))])).toMatchObject({
    outlines: ["user: Q1 | [A1]"],
    counts: { "cut-line": 1 },
  });
  expect(read([...START, cut(answer("c", "b", use("x"), { id: "m-b" }))]).outlines).toEqual([]);
});

test.each([
  ["a missing start", [user("c", "lost", "Q"), answer("d", "c", "A")]],
  ["a PDF", [user("c", null, [{ type: "document" }, { type: "text", text: "Q" }]), answer("d", "c", "A")]],
  ["a damaged line", [user("a", null, "Q0"), "{", user("c", "lost", "Q"), answer("d", "c", "A")]],
])("an answer after %s is trained only on request", (_, lines) => {
  expect(read(lines)).toMatchObject({ outlines: [], counts: { "missing-context": 1 } });
  expect(read(lines, { allowGaps: true })).toMatchObject({
    outlines: ["user: Q | [A]"],
    counts: { "partial-context": 1 },
  });
});

test("answers before a picture have a row without it", () => {
  const picture = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
  const lines = [...START, user("c", "b", [picture]), answer("d", "c", "A2")];
  expect(read(lines, { pictures: false })).toMatchObject({
    outlines: ["user: Q1 | [A1]"],
    counts: { "missing-context": 1 },
  });
  const { rows } = read(lines);
  expect(rows.map(outline)).toEqual(["user: Q1 | [A1]", "user: Q1 | (A1) | user:  | [A2]"]);
  expect(rows[1].value.messages[2].content).toEqual([
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ]);
});

test("a session that was resumed in another file trains only what is new", () => {
  const reader = createLogReader();
  reader.read(toLines(START));
  const resumed = reader.read(toLines([...START, user("c", "b", "Q2"), answer("d", "c", "A2")]));
  expect(resumed.map(outline)).toEqual(["user: Q1 | (A1) | user: Q2 | [A2]"]);
  expect(reader.read(toLines([user("a", null, "Other"), answer("b", "a", "A1")]))).toHaveLength(1);
});

test("arguments keep what Python keeps", () => {
  const text = toLines([user("a", null, "Q"), answer("b", "a", use("x"))]).replace('"Brest"', "12345678901234567890");
  const [{ value }] = createLogReader().read(text);
  expect(value.messages[1].tool_calls[0].function.arguments).toEqual({ port: 12345678901234567890n });
});

test("in any tree, each answer is trained once, after exactly its ancestors", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 30 }), (picks) => {
      const parents = picks.map((pick, at) => (pick % (at + 1)) - 1);
      const lines = parents.flatMap((parent, at) => [
        user(`q${at}`, parent < 0 ? null : `a${parent}`, `q${at}`),
        answer(`a${at}`, `q${at}`, `a${at}`),
      ]);
      const path = (at) => (at < 0 ? [] : [...path(parents[at]), `q${at}`, `a${at}`]);
      const trained = read(lines).rows.flatMap(({ value: { messages } }) =>
        messages.flatMap(({ role, weight }, at) =>
          role === "assistant" && weight !== 0 ? String(messages.slice(0, at + 1).map(({ content }) => content)) : [],
        ),
      );
      expect(trained.sort()).toEqual(parents.map((_, at) => String(path(at))).sort());
    }),
  );
});

test("a row trains only the answers of its model", () => {
  const lines = [user("a", null, "Q1"), answer("b", "a", "A1", { model: "small" }), user("c", "b", "Q2")];
  const { rows, outlines } = read([...lines, answer("d", "c", "A2", { model: "big" })]);
  expect(outlines).toEqual(["user: Q1 | [A1]", "user: Q1 | (A1) | user: Q2 | [A2]"]);
  expect(rows.map(({ columns }) => columns.model)).toEqual(["small", "big"]);
});

test("a result that the vendor's server gave is a gap, whose notice says how many answers it costs", () => {
  const lines = [...START, user("c", "b", "Q2"), answer("d", "c", { type: "web_search_tool_result" }, ONE)];
  lines.push(answer("e", "d", "Found", ONE), user("f", "e", "Q3"), answer("g", "f", "A3"));
  const reader = createLogReader();
  expect(reader.read(toLines(lines)).map(outline)).toEqual(["user: Q1 | [A1]"]);
  const gap = reader.notices().find(({ code }) => code === "missing-context");
  expect(gap.message).toMatch(/^1 of 2 answers were not trained, .*allowGaps/);
});

test("results that are dropped are not made up again", () => {
  const lines = [user("a", null, "Q"), answer("b", "a", use("x")), result("c", "b", "x", "X"), answer("d", "c", "A")];
  expect(read(lines, { dropRoles: ["tool"] }).outlines).toEqual(["user: Q | [x()] | [A]"]);
});
