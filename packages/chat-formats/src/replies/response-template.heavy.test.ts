// transformers 5 cannot share an environment with version 4, so this uses TRL's, from scripts/set-up-trainers.sh.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { REAL_TEMPLATES, REPOSITORY, realTemplate } from "@x/testing";
import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";
import { assistant, result, user } from "../testing/chats.js";
import { SPELLING_TOKENIZER, SPELLINGS } from "../testing/spellings.js";

const PYTHON_5 = join(process.env.TOKENPREP_ENVIRONMENTS ?? join(REPOSITORY, ".venv-trainers"), "trl/bin/python");
const PARSE = `
import json, sys
from transformers.utils.chat_parsing import parse_response
cases, tools = json.load(sys.stdin)
def parse(case):
    try:
        message = parse_response(case["text"], case["template"], prefix=case["prefix"], tools=tools)
    except ValueError:
        return "refused"
    reasoning = message.get(next(iter(case["template"]["fields"])), "")
    return [reasoning, message["content"], [call["function"] for call in message.get("tool_calls", [])]]
print(json.dumps([parse(case) for case in cases]))`;

const TYPES = { code: "string", days: "integer", exact: "boolean", tags: "array" };
const properties = Object.fromEntries(Object.entries(TYPES).map(([key, type]) => [key, { type, description: key }]));
const tools = [{ name: "tide", description: "High tide", parameters: { type: "object", properties, required: [] } }];
const CALL = { name: "tide", arguments: { code: "007", days: 2, exact: false, tags: ["a", "b"] } };
const TURNS = {
  text: assistant("At {six}.\n\nOr [so]."),
  reasoning: assistant("At six.", { reasoning: "Recall." }),
  "a call": assistant("", { toolCalls: [CALL] }),
  "text and a call": assistant("Wait.", { toolCalls: [CALL] }),
  "reasoning and a call": assistant("", { reasoning: "Ask.", toolCalls: [CALL] }),
  "two calls": assistant("", { toolCalls: [CALL, { name: "tide", arguments: {} }] }),
};
const HISTORIES = [[user("Tide?")], [user("Tide?"), TURNS["a call"], result("06:10")]];

/** Each turn that the encoder can write, with what our own parser reads in it. */
function casesOf(name, tokenizer, source) {
  const encoder = createChatEncoder(tokenizer, { template: source, train: "last" });
  const { template, notices } = encoder.responseTemplate();
  const takesLists = !notices.some(({ subject }) => subject.startsWith("an argument"));
  const fit = ({ name, arguments: { tags, ...rest } }) => ({
    name,
    arguments: takesLists && tags ? { ...rest, tags } : rest,
  });
  return HISTORIES.flatMap((messages) =>
    Object.entries(TURNS).flatMap(([label, turn]) => {
      try {
        const { samples, thinking } = encoder.encode({
          messages: [...messages, { ...turn, toolCalls: turn.toolCalls?.map(fit) }],
          tools,
        });
        const asked = { messages, tools, variables: thinking && { [thinking.name]: thinking.value } };
        const prompt = encoder.encodePrompt(asked).ids;
        const ids = samples[0].ids.subarray(prompt.length);
        const { reasoning = "", content, toolCalls = [] } = encoder.parseReply(asked, ids).message;
        const isBeyond = toolCalls.length > 1 && notices.some(({ message }) => message.includes("several calls"));
        const expected = isBeyond ? "refused" : [reasoning, content, toolCalls.map(({ id: _, ...call }) => call)];
        const [prefix, text] = [prompt, ids].map((some) => tokenizer.decode(some));
        return [{ name: `${name}, ${label}, turn ${messages.length + 1}`, template, prefix, text, expected }];
      } catch (error) {
        if (error.name !== "ChatError") throw error;
        return [];
      }
    }),
  );
}

test("transformers reads each reply as we do", async () => {
  const cases = Object.entries(SPELLINGS).flatMap(([name, source]) => casesOf(name, SPELLING_TOKENIZER, source));
  for (const family of Object.keys(REAL_TEMPLATES)) {
    const { template, controlTokens, roles } = await realTemplate(family);
    cases.push(...casesOf(family, SPELLING_TOKENIZER.withTokens(controlTokens).withSpecialTokens(roles), template));
  }
  const parsed = JSON.parse(execFileSync(PYTHON_5, ["-c", PARSE], { input: JSON.stringify([cases, tools]) }));
  expect(cases.length).toBeGreaterThan(250);
  for (const [at, { name, expected }] of cases.entries()) expect.soft(parsed[at], name).toEqual(expected);
});
