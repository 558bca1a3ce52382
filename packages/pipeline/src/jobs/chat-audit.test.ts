import { createChatEncoder } from "@x/chat-formats";
import { isProblem } from "@x/contracts";
import { createAuditor } from "@x/label-debug";
import { EXAMPLE_TOKENIZER, REAL_TEMPLATES, realTemplate } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";

const base = await loadTokenizer(EXAMPLE_TOKENIZER);
const ASK = { role: "user", content: "Tide?" };
const DONE = { role: "assistant", content: "At six.", reasoning: "Recall." };
const RESULT = { role: "tool", content: "06:10" };
const TIDE = { name: "tide", arguments: { port: "Brest" } };
const call = (...toolCalls) => ({ role: "assistant", content: "", reasoning: "Ask.", toolCalls });
const tools = [{ name: "tide", description: "High tide", parameters: { type: "object", properties: {} } }];
const CONVERSATIONS = [
  { messages: [{ role: "system", content: "Be brief." }, ASK, DONE, ASK, DONE] },
  { messages: [ASK, call(TIDE), RESULT, DONE, ASK, DONE], tools },
  { messages: [ASK, call(TIDE, TIDE), RESULT, RESULT, DONE], tools },
];

/** The conversations, by index, that are refused under a template. Every other must be labelled. */
const REFUSED = { "Llama 3.1": [2] };
const WITHOUT_TOOLS = [
  "Command R",
  "Command R7B",
  "EXAONE 3.5",
  "Gemma 3",
  "GLM-4",
  "Llama 2",
  "Mistral Small",
  "OLMo 2",
  "Phi-3",
  "Phi-4",
];
for (const family of WITHOUT_TOOLS) REFUSED[family] = [1, 2];

/** This template prints no stop token after a single call, which matters only if the call is trained. */
const REFUSED_CALLS = { "DeepSeek-V3": [1] };

function expectCleanAudits(tokenizer, template, always = [], ifCallsAreTrained = always) {
  for (const options of [{}, { reasoning: "mask" }, { train: "last" }]) {
    const refusals = options.train === "last" ? always : ifCallsAreTrained;
    const encoder = createChatEncoder(tokenizer, { template, ...options });
    const { turnMarkers } = encoder.describeTemplate();
    const auditor = createAuditor(tokenizer, { turnMarkers, ignore: ["pad-equals-eos"] });
    const refused = [];
    for (const [at, conversation] of CONVERSATIONS.entries()) {
      try {
        for (const sample of encoder.encode(conversation).samples) auditor.add(sample);
      } catch (error) {
        if (!isProblem(error)) throw error;
        refused.push(at);
      }
    }
    const { findings, rows } = auditor.report();
    expect({ refused, findings }).toEqual({ refused: refusals, findings: [] });
    expect(rows).toBeGreaterThanOrEqual(CONVERSATIONS.length - refusals.length);
  }
}

test.each(Object.keys(REAL_TEMPLATES))("what we label for %s passes our audit", async (family) => {
  const { template, controlTokens, roles } = await realTemplate(family);
  expectCleanAudits(
    base.withTokens(controlTokens).withSpecialTokens(roles),
    template,
    REFUSED[family],
    REFUSED_CALLS[family],
  );
});

test("so does what we label under a template with no roles", () => {
  expectCleanAudits(base, "{% for m in messages %}{{ m.content }}{{ eos_token }}{% endfor %}", [1, 2]);
});

test("the audit finds what the whole render of a template that rewrites its history gets wrong", () => {
  const tokenizer = base.withTokens([{ text: "<|end|>", special: true }]);
  const template = String.raw`{% for m in messages %}<|im_start|>{{ m.role + "\n" }}
{%- if m.role == "assistant" and loop.last %}{{ "<think>\n" + m.reasoning_content | default("") + "</think>" + m.content }}<|im_end|>
{%- else %}{{ m.content }}<|end|>{% endif %}{% endfor %}
{%- if add_generation_prompt %}{{ "<|im_start|>assistant\n<think>\n" }}{% endif %}`;
  const found = (splitTurns) => {
    const encoder = createChatEncoder(tokenizer, { template, splitTurns });
    const auditor = createAuditor(tokenizer, { turnMarkers: encoder.describeTemplate().turnMarkers });
    for (const sample of encoder.encode(CONVERSATIONS[0]).samples) auditor.add(sample);
    return auditor.report().findings.map(({ check }) => check);
  };
  expect([found(true), found(false)]).toEqual([[], ["prompt-not-served", "stop-not-served"]]);
});
