import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { describeTemplate } from "./template.js";

const base = await loadTokenizer(EXAMPLE_TOKENIZER);
const OWN = { fields: { content: {} }, start_anchor: "assistant" };

async function saved(tokenizer, options) {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const saveTokenizer = join(folder.path, "saved");
  const { responseTemplate } = await describeTemplate({ tokenizer, saveTokenizer, ...options });
  return [
    JSON.parse(readFileSync(join(saveTokenizer, "tokenizer_config.json"), "utf8")).response_template,
    responseTemplate,
  ];
}

test("the response template that is printed is the one that is saved", async () => {
  const [stored, printed] = await saved(base.withResponseTemplate(OWN), { responseTemplate: true });
  expect(stored).toEqual(printed);
  expect(stored.start_anchor).toEqual(["<|im_start|>assistant"]);
  expect((await saved(base))[0]).toEqual(printed);
});

test("a model's own response template stays, unless its chat template is replaced", async () => {
  expect((await saved(base.withResponseTemplate(OWN)))[0]).toEqual(OWN);
  const [stored] = await saved(base.withChatTemplate("{{ messages }}").withResponseTemplate(OWN), {
    template: "chatml",
  });
  expect(stored.fields.tool_calls.open_pattern).toContain("<tool_call>");
});
