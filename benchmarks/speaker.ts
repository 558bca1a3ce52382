// How often the listener recovers a pattern from ten of the speaker's examples, and how fast training rows are made.
import { comparePatterns, generateTasks, samplePatterns, synthesize, type Task, teach } from "@x/regex-synth";
import { readLines } from "./data.js";
import { cpuSeconds, printTable, readFlags } from "./harness.js";

const PATTERNS = readFlags().full ? 1000 : 100;
/** PraX's own pools hold no longer patterns. */
const MAX_PATTERN_LENGTH = 30;

function comesBack(target: string): boolean {
  const [best] = synthesize(teach(target, { count: 10 }));
  return comparePatterns(target, best.pattern, { ascii: true }).equivalent;
}

const sampled = [...samplePatterns({ count: 10 * PATTERNS, grammar: "prax", seed: 2024 })];
const SETS = {
  "PraX's grammar": sampled.filter((pattern) => pattern.length <= MAX_PATTERN_LENGTH),
  "The study's targets": readLines<Task>("regex/study.jsonl").map(({ target }) => target),
};
printTable(
  Object.entries(SETS).map(([name, all]) => {
    const targets = [...new Set(all)].slice(0, PATTERNS);
    const share = targets.filter(comesBack).length / targets.length;
    return { Patterns: name, Count: targets.length, "Come back first": `${Math.round(100 * share)}%` };
  }),
);

const COUNTS = { literal: 10_000, pragmatic: 300 };
printTable(
  (["literal", "pragmatic"] as const).map((examples) => {
    const seconds = cpuSeconds(() => [...generateTasks({ count: COUNTS[examples], examples })]);
    return { Examples: examples, "Tasks a second": Math.round(COUNTS[examples] / seconds) };
  }),
);
