import { REAL_TEMPLATES, realTemplate } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createChatEncoder, parseJson, stringifyJson } from "../index.js";
import { assistant, user } from "../testing/chats.js";
import { SPELLING_TOKENIZER, SPELLINGS } from "../testing/spellings.js";

const TYPES = {
  code: "string",
  count: "integer",
  exact: "boolean",
  list: "array",
  note: "string",
  rate: "number",
  where: "object",
};
const properties = Object.fromEntries(Object.entries(TYPES).map(([key, type]) => [key, { type, description: key }]));
const tools = ["tide", "files.read-all", "all_ports"].map((name) => ({
  name,
  description: "A tool",
  parameters: { type: "object", properties, required: [] },
}));
const ASKED = { messages: [user("Tide?")], tools };

const PIECES = [
  "a",
  "Brest",
  " ",
  "\n",
  '"',
  "'",
  "\\",
  "\\n",
  "{",
  "}",
  "[",
  "]",
  "<",
  ">",
  "&",
  ":",
  "é",
  "🦩",
  "𐀀",
  "007",
  "true",
  "null",
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));
const prose = fc.oneof(
  fc.constant(""),
  text.map((middle) => `So ${middle}.`),
);
const values = fc
  .record(
    {
      code: text,
      count: fc.oneof(fc.integer(), fc.constant(12345678901234567890n)),
      exact: fc.boolean(),
      list: fc.array(fc.oneof(text, fc.integer(), fc.constant(null)), { maxLength: 3 }),
      note: text,
      rate: fc.constantFrom("100.0", "1.5", "-1e-07").map(parseJson),
      where: fc.record({ near: fc.array(fc.boolean(), { maxLength: 2 }), port: text }),
    },
    { requiredKeys: [] },
  )
  .map((found) => Object.fromEntries(Object.entries(found).sort(([a], [b]) => (a < b ? -1 : 1))));
const call = fc.record({ name: fc.constantFrom(...tools.map(({ name }) => name)), arguments: values });
const turns = fc
  .record({ reasoning: prose, content: prose, toolCalls: fc.array(call, { maxLength: 3 }) })
  .filter(({ content, toolCalls }) => content !== "" || toolCalls.length > 0);

const meaning = ({ reasoning = "", content, toolCalls = [] }) => [
  reasoning,
  content,
  ...toolCalls.map((one) => one.name + stringifyJson(one.arguments)),
];

/** The ids that the encoder trains for a turn; nothing if the template cannot show all of it. */
function write(encoder, turn) {
  try {
    const { samples, notices, thinking } = encoder.encode({
      ...ASKED,
      messages: [...ASKED.messages, assistant("", turn)],
    });
    if (notices.some(({ isLoss, message }) => isLoss && !message.includes("definitions"))) return undefined;
    const asked = { ...ASKED, variables: thinking && { [thinking.name]: thinking.value } };
    const { ids, labels } = samples[0];
    const end = labels.findLastIndex((label) => label !== -100) + 1;
    const prompt = encoder.encodePrompt(asked);
    const reply = [...ids.subarray(prompt.ids.length, end)];
    // One template prints its stop token after the second of three calls, where a model would have stopped.
    return reply.slice(0, -1).some((id) => prompt.stopIds.includes(id)) ? undefined : { asked, ids: reply };
  } catch (error) {
    if (error.name !== "ChatError") throw error;
    return undefined;
  }
}

function stream(encoder, asked, ids, size) {
  const parser = encoder.createReplyParser(asked);
  const events = [];
  for (let at = 0; at < ids.length; at += size) events.push(...parser.push(ids.slice(at, at + size)));
  return { events: [...events, ...parser.flush()], parsed: parser.end() };
}

function checkStream(encoder, asked, ids) {
  const parsed = encoder.parseReply(asked, ids);
  const { events, parsed: streamed } = stream(encoder, asked, ids, 1);
  const of = (type) => events.filter((event) => event.type === type);
  const joined = (type) =>
    of(type)
      .map((event) => event.text)
      .join("");
  expect(streamed).toEqual(parsed);
  expect(stream(encoder, asked, ids, 7).events).toEqual(events);
  expect(
    meaning({
      reasoning: joined("reasoning"),
      content: joined("text"),
      toolCalls: of("call").map((event) => event.call),
    }),
  ).toEqual(meaning(parsed.message));
  expect(events.every((event) => event.text?.isWellFormed() ?? true)).toBe(true);
  return parsed;
}

function checkRoundTrips(encoder, numRuns) {
  let written = 0;
  const property = fc.property(turns, fc.nat(), (turn, cut) => {
    const reply = write(encoder, turn);
    if (!reply) return;
    written++;
    const { message, finishReason } = checkStream(encoder, reply.asked, reply.ids);
    expect(meaning(message)).toEqual(meaning(turn));
    expect(finishReason).toBe(turn.toolCalls.length > 0 ? "tool_calls" : "stop");

    const short = checkStream(encoder, reply.asked, reply.ids.slice(0, cut % reply.ids.length));
    const calls = meaning(short.message).slice(2);
    expect([short.finishReason, calls]).toEqual(["length", meaning(turn).slice(2, 2 + calls.length)]);
  });
  fc.assert(property, { numRuns, seed: 27 });
  expect(written).toBeGreaterThan(0);
}

test.each(Object.keys(SPELLINGS))("a turn that is spelled as %s is read back, whole or cut", (name) => {
  checkRoundTrips(createChatEncoder(SPELLING_TOKENIZER, { template: SPELLINGS[name] }), 40);
});

test.each(Object.keys(REAL_TEMPLATES))("a turn is read back under the template of %s", async (family) => {
  const { template, controlTokens, roles } = await realTemplate(family);
  const tokenizer = SPELLING_TOKENIZER.withTokens(controlTokens).withSpecialTokens(roles);
  checkRoundTrips(createChatEncoder(tokenizer, { template }), 20);
});

test.each(Object.keys(SPELLINGS))("a damaged reply that is spelled as %s streams as it parses", (name) => {
  const encoder = createChatEncoder(SPELLING_TOKENIZER, { template: SPELLINGS[name] });
  const property = fc.property(turns, fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 3 }), (turn, moves) => {
    const { asked, ids } = write(encoder, turn) ?? { asked: ASKED, ids: [1] };
    for (const [from, to] of moves) ids.splice(to % ids.length, 0, ...ids.splice(from % ids.length, 1));
    checkStream(encoder, asked, ids);
  });
  fc.assert(property, { numRuns: 20, seed: 27 });
});

test("text that a template prints as reasoning is read as reasoning", () => {
  const template = SPELLINGS.channels.replaceAll(
    "m.reasoning_content",
    "(m.reasoning_content or m.tool_calls and m.content)",
  );
  const encoder = createChatEncoder(SPELLING_TOKENIZER, { template });
  const toolCalls = [{ name: "tide", arguments: {} }];
  const { asked, ids } = write(encoder, { content: "Wait.", toolCalls });
  expect(encoder.parseReply(asked, ids).message).toEqual(assistant("", { reasoning: "Wait.", toolCalls }));
});
