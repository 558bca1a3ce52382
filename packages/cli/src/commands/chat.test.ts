import { join } from "node:path";
import { EXAMPLE_TOKENIZER } from "@x/testing";
import { expect, test } from "vitest";
import { folderWith, runCli } from "../testing/run-cli.js";

const TOKENIZER = ["--tokenizer", EXAMPLE_TOKENIZER];
const exchange = (more) => [
  { role: "user", content: "Tide?" },
  { role: "assistant", content: "At six.", ...more },
];
const LAST_REASONING =
  "{% for m in messages %}<|im_start|>{{ m.role }}: {{ m.thinking if loop.last }}{{ m.content }}<|im_end|>{% endfor %}{{ '<|im_start|>assistant:' if add_generation_prompt }}";

test("a saved tokenizer has the template that was used", () => {
  const saved = join(folderWith(), "saved");
  const input = [{ messages: exchange() }];
  const first = runCli(["chat", "-", ...TOKENIZER, "--template", LAST_REASONING, "--save-tokenizer", saved], { input });
  expect(first.rows).toHaveLength(1);
  expect(runCli(["chat", "-", "--tokenizer", saved], { input }).rows).toEqual(first.rows);
});

test("one cause at many turns is one line, with its remedy as a flag", () => {
  const talk = (count) => Array.from({ length: count }, () => exchange({ reasoning_content: "Hm." })).flat();
  const lostCall = exchange({ tool_calls: [{ name: "tide", arguments: {} }] });
  const input = [2, 3, 4].flatMap((count) => [{ messages: talk(count) }, { messages: [...talk(count), ...lostCall] }]);
  const { stderr } = runCli(["chat", "-", ...TOKENIZER, "--template", LAST_REASONING, "--on-error", "skip"], { input });
  expect(stderr.match(/^(?:rejected|warning):.*/gm)).toEqual([
    expect.stringMatching(/no tool support.*--template chatml.*\(3 rows/),
    expect.stringMatching(/split into several samples.*--no-split-turns.*\(3 rows/),
  ]);
});
