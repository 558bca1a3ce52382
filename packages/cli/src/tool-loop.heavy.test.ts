// The manual's tool-calling loop, on a real model. One this small calls no tool by itself, so its first reply is
// dictated, and so are the first words of its second.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith } from "./testing/run-cli.js";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const PYTHON = join(process.env.TOKENPREP_ENVIRONMENTS ?? join(REPOSITORY, ".venv-trainers"), "trl/bin/python");
const PACKAGES = {
  "@x/chat-formats": "packages/chat-formats",
  "@x/tokenizer-adapter": "packages/tokenizer-adapter",
  "@huggingface/transformers": "packages/tokenizer-adapter/node_modules/@huggingface/transformers",
};

const DICTATE = String.raw`
const call = '<tool_call>\n{"name": "tide", "arguments": {"port": "Brest"}}\n</tool_call><|im_end|>High tide';
const dictated = [...(await fetchTokenizer(name)).encode(call).ids];
function dictate(_, logits) {
  if (dictated.length > 0) logits.data[dictated.shift()] = 1e9;
  return logits;
}
const generate = model.generate.bind(model);
model.generate = (options) => generate({ ...options, max_new_tokens: 40, logits_processor: [dictate] });
const parameters =`;

function exportModel(folder) {
  execFileSync(PYTHON, [join(REPOSITORY, "packages/cli/src/testing/export_chat_model.py"), MODEL, folder]);
  return folder;
}

test("the manual's loop runs a tool, and streams the model's answer", () => {
  const app = folderWith();
  for (const [name, folder] of Object.entries(PACKAGES)) {
    const link = join(app, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join(REPOSITORY, folder)), link);
  }
  // A folder that export_chat_model.py has written before saves the export.
  const model = process.env.TOKENPREP_CHAT_MODEL ?? exportModel(join(app, "model"));
  const [, loop] = /```ts\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs/replies.md"), "utf8"));
  const program = loop
    .replace(/const name = .*/, `const name = "${MODEL}";`)
    .replace(/from_pretrained\(.*\)/, `from_pretrained(${JSON.stringify(model)}, { dtype: "fp32" })`)
    // The model's own template shows no tools.
    .replace("await fetchTokenizer(name)", '$&, { template: "chatml" }')
    .replace("const parameters =", DICTATE);
  writeFileSync(join(app, "loop.mjs"), `${program}\nconsole.log("\\n" + JSON.stringify(messages));`);

  const lines = execFileSync(process.execPath, ["loop.mjs"], { cwd: app, encoding: "utf8" }).split("\n");
  const [, call, result, answer] = JSON.parse(lines.at(-2));
  expect(call.toolCalls).toEqual([{ name: "tide", arguments: { port: "Brest" } }]);
  expect(result.content).toBe("High tide in Brest is at 06:10.");
  expect(answer.content).toMatch(/^High tide.*Brest/s);
  expect(lines.slice(0, -2).join("\n")).toBe(answer.content);
});
