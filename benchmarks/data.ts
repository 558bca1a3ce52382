import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { readConversation, writeConversation } from "@x/chat-formats";
import { readExamples, type TidyExample } from "@x/qa-features";
import { readFlags } from "./harness.js";

const { dataFile } = readFlags();

export function readJson<Value>(name: string): Value {
  return JSON.parse(readFileSync(dataFile(name), "utf8"));
}

export function readLines<Row>(name: string): Row[] {
  const bytes = readFileSync(dataFile(name));
  const lines = String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

export function questions(name: string): TidyExample[] {
  return readExamples(readJson(`qa/${name}.json`));
}

export function contexts(...names: string[]): string[] {
  const whole = new Set(names.flatMap(questions).map(({ context }) => context));
  return [...whole].flatMap((text) => text.match(/.{1,3000}/gsu) ?? []);
}

export function sourceCode(): string[] {
  const problems = readdirSync(dataFile("code")).flatMap((name) =>
    readLines<{ prompt: string; canonical_solution: string }>(`code/${name}`),
  );
  return problems.map((problem) => problem.prompt + problem.canonical_solution);
}

/** Conversations with tools, and instructions, as `messages` and `tools`. */
export function conversations(): object[] {
  const rows = ["sharegpt-tools", "alpaca"].flatMap((name) => readJson<object[]>(`chat/${name}.json`));
  return rows.map((row) => writeConversation(readConversation(row), { to: "trl" }).row);
}

/** Every third text to warm up on, and the others to measure. */
export function splitUnseen(texts: readonly string[]): [warmUp: string[], unseen: string[]] {
  return [texts.filter((_, at) => at % 3 === 0), texts.filter((_, at) => at % 3 !== 0)];
}
