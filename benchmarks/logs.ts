// A Claude Code log of 100 MB: `convert` beside teich, and `chat` beside the same rows as a plain dataset.
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { realTokenizerFolder, scratchFolder } from "@x/testing";
import { contexts } from "./data.js";
import { askPython, eachRun, median, printTable, readFlags, runCommand, type Usage } from "./harness.js";

const LOG_BYTES = 100e6;
const STEPS_BEFORE_COMPACTION = 60;

const scratch = scratchFolder();
const at = (name: string): string => join(scratch.path, name);
const words = contexts("squad2-dev-half", "covid-qa").join(" ").split(" ");
let count = 0;

function textOf(length: number): string {
  const start = (++count * 7919) % (words.length - length);
  return words.slice(start, start + length).join(" ");
}

/** One context: a question, and steps of reasoning, a call and its result, each on a line of its own. */
function contextLines(): string {
  const lines: object[] = [];
  let parentUuid: string | null = null;
  function add(type: string, more: object): void {
    const uuid = crypto.randomUUID();
    lines.push({ parentUuid, isSidechain: false, sessionId: "s", version: "2.1.50", type, uuid, ...more });
    parentUuid = uuid;
  }
  function answer(id: string, block: object): void {
    add("assistant", { message: { id, role: "assistant", content: [block], usage: { output_tokens: 90 } } });
  }
  add("system", { subtype: "compact_boundary" });
  add("user", { message: { role: "user", content: textOf(400) } });
  for (let step = 0; step < STEPS_BEFORE_COMPACTION; step++) {
    const id = crypto.randomUUID().replaceAll("-", "");
    answer(id, { type: "thinking", thinking: textOf(60), signature: id.repeat(12) });
    answer(id, { type: "tool_use", id, name: "Bash", input: { command: textOf(15) } });
    const content = textOf(300);
    const message = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] };
    add("user", { message, toolUseResult: { stdout: content } });
  }
  answer(crypto.randomUUID(), { type: "text", text: textOf(100) });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

do appendFileSync(at("log.jsonl"), contextLines());
while (statSync(at("log.jsonl")).size < LOG_BYTES);

const convert = ["convert", at("log.jsonl"), "--to", "openai", "--workers", "1", "-o", at("rows.jsonl")];
const chat = (name: string): Usage =>
  runCommand(["chat", at(name), "--tokenizer", realTokenizerFolder("qwen3"), "--workers", "1", "-o", at("out.arrow")]);
const { peers } = readFlags();
const tasks: Record<string, () => Pick<Usage, "cpuSeconds" | "peakMegabytes">> = {
  "`convert`, from the log": (): Usage => runCommand(convert),
  ...(peers && { "teich, from the log": (): Usage => askPython<Usage>("teich", { path: at("log.jsonl") }, peers) }),
  "`chat`, from the log": (): Usage => chat("log.jsonl"),
  "`chat`, from the converted rows": (): Usage => chat("rows.jsonl"),
};

// The tasks take turns, so that a slow spell of the machine falls on all.
const rounds = eachRun(() => Object.values(tasks).map((task) => task()));
printTable(
  Object.keys(tasks).map((name, task) => ({
    Task: name,
    "CPU seconds": median(rounds.map((round) => round[task].cpuSeconds)).toFixed(1),
    "Peak MB": median(rounds.map((round) => round[task].peakMegabytes)).toFixed(0),
  })),
);
scratch.remove();
