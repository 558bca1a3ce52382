import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test } from "vitest";
import { preparePrompts } from "./prompts.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const ASK = { role: "user", content: "2+2?" };
const DONE = { role: "assistant", content: "4" };
const ASKED = "<|im_start|>user\n2+2?<|im_end|>\n<|im_start|>assistant\n";

async function prompts(inputs, options) {
  const rows = [];
  const output = ({ row: _, prompt_ids, ...rest }) => void rows.push({ text: tokenizer.decode(prompt_ids), ...rest });
  return { rows, report: await preparePrompts({ inputs, tokenizer, output, ...options }) };
}

test.each([
  [{ prompt: "2+2?", answer: "4" }, { answer: "4" }],
  [{ prompt: [ASK], label: "4" }, { label: "4" }],
  [{ problem: "2+2?", solution: "4" }, { solution: "4" }],
  [
    { instruction: "2+2?", output: "4", row: 7 },
    { output: "4", original_row: 7 },
  ],
  [{ messages: [ASK, DONE] }, {}],
])("%j gives its question, and its other columns", async (row, others) => {
  expect((await prompts([row])).rows).toEqual([{ text: ASKED, prompt: [ASK], ...others }]);
});

test("a long prompt loses its oldest exchanges in both columns, or is dropped", async () => {
  const maxLength = tokenizer.encode(ASKED).ids.length;
  const talk = { messages: [ASK, DONE, ASK] };
  expect((await prompts([talk], { maxLength })).rows).toEqual([{ text: ASKED, prompt: [ASK] }]);
  await expect(prompts([talk], { maxLength: 3 })).rejects.toThrow(/overflow: "drop"/);
  expect((await prompts([talk], { maxLength, overflow: "drop" })).report.rows.dropped).toBe(1);
});

test("a table holds prompts with tools beside plain ones", async () => {
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const tools = [{ type: "function", function: { name: "add" } }];
  const call = {
    role: "assistant",
    content: "",
    tool_calls: [{ type: "function", function: { name: "add", arguments: { a: 2 } } }],
  };
  const trace = [ASK, call, { role: "tool", content: "4" }];
  const inputs = [
    { prompt: "2+2?", answer: "4" },
    { messages: trace, tools },
  ];
  const output = join(folder.path, "prompts.parquet");
  await preparePrompts({ inputs, tokenizer, template: "chatml", output });
  const rows = [];
  for await (const { value } of readRows(output)) rows.push(value);
  expect(rows).toMatchObject([{ prompt: [ASK], answer: "4" }, { prompt: trace }]);
  expect(tokenizer.decode(rows[1].prompt_ids)).toContain("<tools>");
  expect(JSON.stringify(rows[1].tools)).toContain("add");
});
