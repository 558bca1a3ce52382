// The rule of the turns, on a real model: one that has learnt our rows by heart gives each turn back when it is served.
// A model that has learnt the whole render just as well does not.
import { join } from "node:path";
import { createChatEncoder, readConversation } from "@x/chat-formats";
import { EXAMPLE_TOKENIZER, REPOSITORY } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { folderWith, runCli } from "./testing/run-cli.js";

const SCRIPT = join(REPOSITORY, "packages/cli/src/testing/train_and_generate.py");

/** Every prompt opens a thought, and only the last turn keeps its own. */
const FORGETS_REASONING = String.raw`
{%- for m in messages %}
  {{- '<|im_start|>' + m.role + '\n' }}
  {%- if m.role == 'assistant' and loop.last %}{{ '<think>\n' + m.reasoning_content + '\n</think>\n\n' }}{% endif %}
  {{- m.content + '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n<think>\n' }}{% endif %}`;

/** Each exchange is a question, the reasoning and the answer. */
const CHATS = [
  [
    ["When is high tide?", "Look at the table.", "At six."],
    ["And low tide?", "Add some hours.", "Near noon."],
    ["Can we sail?", "The wind is weak.", "Not today."],
  ],
  [
    ["Name a fruit.", "Pick a red one.", "Cherry."],
    ["Is it sweet?", "Most are.", "Yes, when ripe."],
    ["How do I keep it?", "Cold helps.", "In a cellar."],
  ],
  [
    ["Add 2 and 5.", "Count up from five.", "Seven."],
    ["Double that.", "Twice as many.", "Fourteen."],
    ["Is it odd?", "It divides by two.", "No, even."],
  ],
  [
    ["Who rang?", "The number is known.", "Your sister."],
    ["What for?", "She left a note.", "About dinner."],
    ["Call back.", "Dial her now.", "It is ringing."],
  ],
];
const rows = CHATS.map((chat) => ({
  messages: chat.flatMap(([question, reasoning, answer]) => [
    { role: "user", content: question },
    { role: "assistant", content: answer, reasoning_content: reasoning },
  ]),
}));
const turns = CHATS.flat().map(([, reasoning, answer]) => `${reasoning}\n</think>\n\n${answer}<|im_end|>`);

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const encoder = createChatEncoder(tokenizer, { template: FORGETS_REASONING });
const prompts = rows.flatMap(({ messages }) =>
  [1, 3, 5].map((length) => {
    const { ids, stopIds } = encoder.encodePrompt(readConversation({ messages: messages.slice(0, length) }));
    return { ids: [...ids], stopIds };
  }),
);

function trainAndServe(...flags) {
  const cwd = folderWith({
    "chats.json": JSON.stringify(rows),
    "prompts.json": JSON.stringify(prompts),
    "template.jinja": FORGETS_REASONING,
  });
  const model = ["--tokenizer", EXAMPLE_TOKENIZER, "--template", "template.jinja"];
  const { status, stderr } = runCli(["chat", "chats.json", ...model, ...flags, "-o", "rows.jsonl"], { cwd });
  expect(status, stderr).toBe(0);
  const printed = runIn("trl", [SCRIPT, "rows.jsonl", "prompts.json", String(tokenizer.vocabSize)], cwd);
  const { loss, replies } = JSON.parse(printed);
  const texts = replies.map((ids) => tokenizer.decode(ids));
  const right = texts.filter((text, at) => text === turns[at]).length;
  console.log(`${flags[0] ?? "By default"}: loss ${loss.toFixed(3)}, ${right} of ${turns.length} turns back`, texts);
  return { loss, texts };
}

test("a model that is trained on our rows gives each turn back, and stops", () => {
  expect(trainAndServe().texts).toEqual(turns);
});

test("one that is trained on the whole render reaches a low loss, but gives back no earlier turn", () => {
  const { loss, texts } = trainAndServe("--no-split-turns");
  expect(loss).toBeLessThan(0.1);
  expect(texts.map((text, at) => text === turns[at])).toEqual(CHATS.flatMap(() => [false, false, true]));
});
