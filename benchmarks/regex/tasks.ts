// The regex tasks, their split into a share to tune on and a share to report, and what makes a pattern right.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { comparePatterns, type Example, type Task } from "@x/regex-synth";
import { readLines } from "../data.js";

/** A few values of an everyday format, with unseen values that a pattern must take and damaged ones that it must not. */
export interface FormatTask {
  readonly id: string;
  readonly examples: readonly Example[];
  readonly accept: readonly string[];
  readonly reject: readonly string[];
}

export type AnyTask = Task | FormatTask;

export const TASK_SETS = ["everyday", "programmer", "study", "forest", "stack-overflow", "annotated"] as const;

/** Our own model-labelled tasks on a programmer's formats. Each has a target too, to answer questions with. */
function programmerTasks(file: string): (FormatTask & Task)[] {
  const [, ...lines] = readFileSync(new URL(file, import.meta.url), "utf8")
    .trimEnd()
    .split("\n");
  return lines.map((line) => {
    const [[id], [target], matches, rejects, accept, reject] = line.split("\t").map((cell) => cell.split("¦"));
    const examples = [...matches.map((text): Example => [text, "+"]), ...rejects.map((text): Example => [text, "-"])];
    return { id, target, examples, accept, reject };
  });
}

/** A number from 0 to 255 that depends on the target alone, so that tasks with one target stay together. */
export function bucketOf(task: AnyTask): number {
  return createHash("sha256")
    .update("target" in task ? task.target : task.id)
    .digest()[0];
}

/** Two tasks in five are held out, or a file of their own: no choice of model or weight may look at them. */
export function readTasks(name: string, share: "tuning" | "held out"): AnyTask[] {
  if (name === "programmer") return programmerTasks(`programmer-formats${share === "tuning" ? "" : "-held-out"}.tsv`);
  return readLines<AnyTask>(`regex/${name}.jsonl`).filter((task) => bucketOf(task) % 5 < 2 === (share === "held out"));
}

/** A pattern is right if it matches the same printable ASCII texts as the target, or is fit to ship for a format. */
export function judgeOf(task: AnyTask): (pattern: string) => boolean {
  const wholeOf = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`, "u");
  if ("accept" in task) {
    return (pattern) => {
      const whole = wholeOf(pattern);
      const [taken, letIn] = [task.accept, task.reject].map((texts) => texts.filter((text) => whole.test(text)).length);
      return taken >= 0.95 * task.accept.length && letIn <= 0.1 * task.reject.length + 1e-9;
    };
  }
  // A text that tells one pattern from the target tends to tell the next too, and is far cheaper than a comparison.
  const witnesses: [text: string, isMatch: boolean][] = [];
  return (pattern) => {
    const whole = wholeOf(pattern);
    if (witnesses.some(([text, isMatch]) => whole.test(text) !== isMatch)) return false;
    const comparison = comparePatterns(task.target, pattern, { ascii: true });
    if (!comparison.equivalent) witnesses.push([comparison.text, comparison.matchedBy === "first"]);
    return comparison.equivalent;
  };
}

/** Whether no task of the same everyday format was tuned on: "ipv4" and "ipv4, in range" are of one format. */
export function isNewFormat({ id }: FormatTask): boolean {
  const formatOf = (name: string): string => name.split(",")[0];
  return (readTasks("everyday", "tuning") as FormatTask[]).every((task) => formatOf(task.id) !== formatOf(id));
}
