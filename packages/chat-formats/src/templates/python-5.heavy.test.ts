// `transformers` 5 cannot share an environment with version 4, so this uses TRL's, from scripts/set-up-trainers.sh.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, REPOSITORY, realTemplate } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { createChatEncoder } from "../index.js";

const PYTHON_5 = join(process.env.TOKENPREP_ENVIRONMENTS ?? join(REPOSITORY, ".venv-trainers"), "trl/bin/python");
const RENDER = `
import json, sys
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast
tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()))
def render(template, bos, eos, messages, tools=None):
    tokenizer.add_special_tokens({"bos_token": bos, "eos_token": eos})
    try:
        return tokenizer.apply_chat_template(messages, tools, chat_template=template, add_generation_prompt=True, tokenize=False)
    except Exception:
        return None
print(json.dumps([render(**case) for case in json.load(sys.stdin)]))`;

const ASK = { role: "user", content: "Tide?", name: null };
const ANSWER = { role: "assistant", content: "At six.", tool_calls: null };
const called = { name: "tide", arguments: { port: "Brest" } };
const CALL = {
  role: "assistant",
  content: "",
  tool_calls: [{ id: "call00001", type: "function", function: called }],
};
const RESULT = { role: "tool", tool_call_id: "call00001", name: "tide", content: "06:10" };
const parameters = {
  type: "object",
  properties: { port: { type: "string", description: "Where" } },
  required: ["port"],
};
const tools = [{ type: "function", function: { name: "tide", description: "High tide", parameters } }];
const withReasoning = (name, make, shown) =>
  ["reasoning_content", "thinking"].map((key) => [`${name}, as ${key}`, make({ [key]: "Ask first." }), shown]);

/** Each row, with the pieces that a render must show to count as whole. */
const ROWS = [
  ["plain turns", { messages: [ASK, ANSWER, ASK] }, ["At six"]],
  ["a call", { messages: [ASK, CALL, RESULT], tools }, ["Brest", "06:10"]],
  ["a call whose content is null", { messages: [ASK, { ...CALL, content: null }, RESULT], tools }, ["Brest", "06:10"]],
  ...withReasoning(
    "reasoning before a call",
    (reasoning) => ({ messages: [ASK, { ...CALL, ...reasoning }, RESULT], tools }),
    ["Ask first", "Brest", "06:10"],
  ),
  // A template that reads reasoning may leave out that of earlier turns on purpose, and its render is still whole.
  ...withReasoning(
    "reasoning before a later question",
    (reasoning) => ({ messages: [ASK, { ...ANSWER, ...reasoning }, ASK] }),
    ["At six"],
  ),
];

const base = await loadTokenizer(EXAMPLE_TOKENIZER);
const models = await Promise.all(
  Object.keys(REAL_TEMPLATES).map(async (family) => ({ family, ...(await realTemplate(family)) })),
);
const cases = ROWS.flatMap(([, row]) => models.map(({ template, roles }) => ({ template, ...roles, ...row })));
const theirs = JSON.parse(execFileSync(PYTHON_5, ["-c", RENDER], { input: JSON.stringify(cases), encoding: "utf8" }));
const readReasoning = new Set(
  theirs.flatMap((text, at) => (text?.includes("Ask first") ? [models[at % models.length].family] : [])),
);

test.for(ROWS)("a prompt is that of transformers 5, wherever that one shows all of the row: %s", (entry) => {
  const [, row, shown] = entry;
  const hasReasoning = JSON.stringify(row).includes("Ask first");
  const whole = models
    .map((model, at) => ({ ...model, text: theirs[ROWS.indexOf(entry) * models.length + at] }))
    .filter(({ family }) => !hasReasoning || readReasoning.has(family))
    .filter(({ text }) => shown.every((piece) => text?.includes(piece)));
  expect(whole.length).toBeGreaterThan(0);
  for (const { family, template, controlTokens, roles, text } of whole) {
    const tokenizer = base.withTokens(controlTokens).withSpecialTokens(roles);
    const { ids } = createChatEncoder(tokenizer, { template }).encodePrompt(row);
    expect.soft(tokenizer.decode(ids), family).toBe(text);
    expect.soft([...ids], family).toEqual([...tokenizer.encode(text, { addSpecialTokens: false }).ids]);
  }
});
