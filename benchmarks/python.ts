// What the Python package costs beyond the command and the library.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createChatEncoder, type Message } from "@x/chat-formats";
import { installedPythonPackage, PYTHON, realTokenizerFolder, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { contexts } from "./data.js";
import { median, printTable } from "./harness.js";

const ROWS = 50_000;
const TURNS = 128;
const ROLLOUTS = 11;
const WARM_UPS = 6;

const words: string[] = contexts("squad2-dev-half", "covid-qa").join(" ").split(/\s+/);
let count = 0;

function textOf(length: number): string {
  const start = (++count * 7919) % (words.length - length);
  return words.slice(start, start + length).join(" ");
}

const model: string = realTokenizerFolder("qwen3");
const tokenizer = await loadTokenizer(model);
const encoder = createChatEncoder(tokenizer);
const asked: Message[] = [{ role: "user", content: "Find it." }];
const episodes = Array.from({ length: ROLLOUTS }, () =>
  Array.from({ length: TURNS }, () => {
    const call = `{"name": "search", "arguments": {"query": ${JSON.stringify(textOf(8))}}}`;
    const reply = `<think>\n${textOf(60)}\n</think>\n\n<tool_call>\n${call}\n</tool_call><|im_end|>`;
    const results: Message[] = [{ role: "tool", content: textOf(150) }];
    return { ids: [...tokenizer.encode(reply).ids], results };
  }),
);
const inNode: number[] = episodes.map((steps) => {
  const rollout = encoder.startRollout({ messages: asked });
  const started = performance.now();
  for (const { ids, results } of steps) {
    rollout.promptIds();
    rollout.addReply(ids);
    rollout.addMessages(results);
  }
  return (performance.now() - started) / 1000 / TURNS;
});

const scratch = scratchFolder();
const rows = Array.from({ length: ROWS }, () => ({
  messages: ["user", "assistant"].map((role) => ({ role, content: textOf(120) })),
}));
writeFileSync(join(scratch.path, "given.json"), JSON.stringify({ model, rows, asked, episodes }));
const printed: string = execFileSync(PYTHON, [fileURLToPath(new URL("time_package.py", import.meta.url))], {
  cwd: scratch.path,
  env: { ...process.env, PYTHONPATH: installedPythonPackage() },
  encoding: "utf8",
});
scratch.remove();

const seconds: Record<"command" | "job" | "step", number[]> = JSON.parse(printed);
const [command, job] = [median(seconds.command), median(seconds.job)];
const [node, python] = [inNode, seconds.step].map((all) => 1000 * median(all.slice(WARM_UPS)));
printTable([
  {
    Work: "`chat` on a `Dataset`",
    Node: `${command.toFixed(2)} s`,
    Python: `${job.toFixed(2)} s`,
    "Python takes": `${(job / command).toFixed(2)} times as long`,
  },
  {
    Work: "A rollout's step",
    Node: `${node.toFixed(2)} ms`,
    Python: `${python.toFixed(2)} ms`,
    "Python takes": `${(python - node).toFixed(2)} ms more`,
  },
]);
