// A task is a row with examples, and perhaps an `id` and the `target` pattern that was meant. The examples are a list,
// or a `context` as `regex dataset` writes it.

import { isProblem, notice, phrase } from "@x/contracts";
import type { ColumnTypes, Row } from "@x/dataset-io";
import type { Example } from "@x/regex-synth";
import { choice, isText, TEXT } from "../../options/kinds.js";
import { type Given, optional } from "../../options/option.js";
import { dataError } from "../../pipeline-error.js";
import type { JobInput, RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { formatCount, formatShare } from "../../text.js";

/** How a row's `context` was written, where it has no `examples`. */
export const TASK_LAYOUT_OPTIONS = {
  labelPosition: optional(choice("prefix", "suffix"), "where the labels stand in a context", { otherwise: "detected" }),
  separator: optional(TEXT, "what stands between a context's examples", { otherwise: "a space, or extra ids" }),
};

export interface Task {
  readonly id: unknown;
  /** The library checks them. */
  readonly examples: readonly Example[];
  readonly target?: string;
}

/** `rank` is the place of the target among the patterns, from 1; null if it is not there. */
export const TASK_TYPES: ColumnTypes = { id: "string", rank: "int64" };

export interface TaskReader {
  readonly input: JobInput;
  read(row: Row): Task;
  /** A task's `rank`, if it has a target. It counts `targets`, `targets_first` and `targets_found`. */
  rankTarget(task: Task, patterns: readonly string[], context: RowContext): number | null | undefined;
}

const PRAX_COLUMNS = ["context", "bos_token", "target"];
const PRAX_LINE = /^"?<extra_id_12[34]>/;
const PRINTABLE_ASCII = /^[ -~]*$/;

export async function openTaskReader({
  labelPosition,
  separator,
}: Given<typeof TASK_LAYOUT_OPTIONS>): Promise<TaskReader> {
  const { comparePatterns, readContext } = await import("@x/regex-synth");
  const layout = { labelPosition, separator };
  readContext("", layout);

  function read(row: Row): Task {
    const id = row.id ?? undefined;
    const target = isText(row.target) && row.target !== "" ? row.target : undefined;
    if ("examples" in row) return { id, examples: row.examples as Example[], target };
    if (!isText(row.context)) {
      throw dataError(phrase`a task needs "examples", as [[text, "+" or "-"]], or a "context" that holds them as text`);
    }
    // A speaker's row has the pattern in its context, and the next example as its target.
    const { examples, pattern } = readContext(row.context, layout);
    return { id, examples, target: pattern ?? target };
  }

  function rankTarget(
    { examples, target }: Task,
    patterns: readonly string[],
    { count, warn }: RowContext,
  ): number | null | undefined {
    if (target === undefined) return undefined;
    // To someone who types only ASCII, `\d` and `[0-9]` are one pattern.
    const ascii = [target, ...examples.map(([text]) => text)].every((text) => PRINTABLE_ASCII.test(text));
    const compare = (pattern: string): boolean | Error => {
      try {
        return comparePatterns(target, pattern, { ascii }).equivalent;
      } catch (error) {
        if (isProblem(error)) return error;
        throw error;
      }
    };
    const withItself = compare(target);
    if (isProblem(withItself)) {
      warn(notice("target-not-compared", phrase`the target is left out of the accuracy: ${withItself.phrase}`));
      return undefined;
    }
    const rank = patterns.findIndex((pattern) => compare(pattern) === true) + 1;
    count("targets");
    count("targets_first", Number(rank === 1));
    count("targets_found", Number(rank > 0));
    return rank || null;
  }

  const input: JobInput = {
    columns: ["id", "context", "target"],
    jsonColumns: ["examples"],
    bareTsvColumns: (start) => (PRAX_LINE.test(start) ? PRAX_COLUMNS : undefined),
  };
  return { input, read, rankTarget };
}

export function describeAccuracy({ counts }: Report): string[] {
  const { targets = 0, targets_first: first = 0, targets_found: found = 0 } = counts;
  if (targets === 0) return [];
  const shares = `${formatShare(first, targets)} come first and ${formatShare(found, targets)} are among the patterns`;
  return [`of ${formatCount(targets, "target")}, ${shares}`];
}
