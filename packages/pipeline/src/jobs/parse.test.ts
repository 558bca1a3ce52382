import { EXAMPLE_TOKENIZER } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, test } from "vitest";
import { parseReplies } from "./parse.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const ASKED = {
  messages: [{ role: "user", content: "2+2?" }],
  tools: [{ type: "function", function: { name: "add" } }],
};
const CALL = '<think>\nAdd.\n</think>\n\n<tool_call>\n{"name": "add", "arguments": {"a": 2}}\n</tool_call><|im_end|>';

async function parse(inputs) {
  const rows = [];
  const output = ({ row: _, ...rest }) => void rows.push(rest);
  return { rows, report: await parseReplies({ inputs, tokenizer, template: "chatml", output }) };
}

test("ids and raw text become a message, beside the other columns", async () => {
  const { rows, report } = await parse([
    { ...ASKED, completion_ids: [...tokenizer.encode(CALL).ids], reward: 1 },
    { prompt: "2+2?", completion: "It is", finish_reason: "max_tokens" },
  ]);
  const tool_calls = [{ type: "function", function: { name: "add", arguments: { a: 2 } } }];
  expect(rows).toEqual([
    {
      message: { role: "assistant", content: "", reasoning_content: "Add.", tool_calls },
      finish_reason: "tool_calls",
      reward: 1,
    },
    { message: { role: "assistant", content: "It is" }, finish_reason: "length", original_finish_reason: "max_tokens" },
  ]);
  expect(report.counts).toMatchObject({ tool_calls: 1, length: 1 });
});

test("a row without a reply is refused", async () => {
  await expect(parse([ASKED])).rejects.toThrow(/"completion_ids" or "completion", but the row has only "messages"/);
});
