// `transformers` 5 cannot share an environment with version 4, so this uses TRL's, from scripts/set-up-trainers.sh.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { REAL_TEMPLATES, REPOSITORY, realTemplate } from "@x/testing";
import { expect, test } from "vitest";
import { createChatTemplate } from "../index.js";

const PYTHON_5 = join(process.env.TOKENPREP_ENVIRONMENTS ?? join(REPOSITORY, ".venv-trainers"), "trl/bin/python");
const RENDER = `
import json, sys
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast
tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()), bos_token="<s>", eos_token="</s>")
def render(template, messages, tools=None):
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
  content: null,
  tool_calls: [{ id: "call00001", type: "function", function: called }],
};
const RESULT = { role: "tool", tool_call_id: "call00001", name: "tide", content: "06:10" };
const parameters = {
  type: "object",
  properties: { port: { type: "string", description: "Where" } },
  required: ["port"],
};
const tools = [{ type: "function", function: { name: "tide", description: "High tide", parameters } }];
const ROWS = [
  { messages: [ASK, ANSWER, ASK] },
  { messages: [ASK, CALL, RESULT], tools },
  ...["reasoning_content", "thinking"].map((key) => ({
    messages: [ASK, { ...CALL, [key]: "Ask first." }, RESULT],
    tools,
  })),
];

test("a prompt is that of transformers 5, wherever that one shows all of the row", async () => {
  const templates = await Promise.all(Object.keys(REAL_TEMPLATES).map(realTemplate));
  const cases = templates.flatMap(({ template }) => ROWS.map((row) => ({ template, ...row })));
  const theirs = JSON.parse(execFileSync(PYTHON_5, ["-c", RENDER], { input: JSON.stringify(cases), encoding: "utf8" }));
  const whole = cases.flatMap((one, at) => {
    const pieces = JSON.stringify(one.messages).match(/Brest|06:10|Ask first|At six/g);
    return pieces.every((piece) => theirs[at]?.includes(piece)) ? [{ ...one, text: theirs[at] }] : [];
  });
  expect(whole.length).toBeGreaterThan(templates.length);
  for (const { template, text, ...row } of whole) {
    const ours = createChatTemplate({ template, variables: { bos_token: "<s>", eos_token: "</s>" } });
    expect(ours.render(row, { addGenerationPrompt: true }).text).toBe(text);
  }
});
