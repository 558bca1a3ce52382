// Extraction tasks: one format's values, set in prose and log lines among the values of other formats.
import { type MarkedText, RegexError, synthesizeExtractor } from "@x/regex-synth";
import { Random } from "../../packages/regex-synth/src/speaker/random.js";
import type { FormatTask } from "./tasks.js";

const MARKED_LINES = 5;
const UNSEEN_LINES = 40;

/** `@` is the value to find, and `%` a value of another format. */
const LINES = {
  prose: [
    "Please confirm @ before we send % to the client.",
    "The old record had %, but the new one says @.",
    "We got @ (and not %) from the supplier.",
    "@ was entered twice; % only once.",
    "Is it % or @? Nobody knew on the day.",
    'She wrote "@" beside %, then crossed out %.',
    "Between % and %, the clerk listed @ as well",
    "Both @ and @ are on file, unlike %.",
    "Nothing in % matters here.",
  ],
  logs: [
    "INFO worker=3 ref=% value=@ took 12ms",
    "WARN retry 2 of 5: value=@ last=%",
    "[%] DEBUG cache miss value=@ size=4096",
    "ERROR code=503 peer=% trace=% value=@",
    "INFO heartbeat ok ref=%",
  ],
} as const;

export const SETTINGS = Object.keys(LINES) as (keyof typeof LINES)[];

function formatOf({ id }: FormatTask): string {
  return id.split(",")[0];
}

/** The F1 over exact spans on unseen lines, of the extractor from five marked ones. */
export function extractionF1(task: FormatTask, all: readonly FormatTask[], setting: keyof typeof LINES): number {
  const random = new Random(7);
  const own = new Set(task.accept);
  const others = all.filter(
    (other) => formatOf(other) !== formatOf(task) && !other.accept.some((value) => own.has(value)),
  );
  const lineOf = (template: string, values: readonly string[]): MarkedText => {
    const spans: [number, number][] = [];
    let text = "";
    for (const part of template.split(/([@%])/)) {
      const piece = part === "@" ? random.pick(values) : part === "%" ? random.pick(random.pick(others).accept) : part;
      if (part === "@") spans.push([text.length, text.length + piece.length]);
      text += piece;
    }
    return { text, spans };
  };
  const templates: readonly string[] = LINES[setting];
  const withValue = templates.filter((template) => template.includes("@"));
  const marked = Array.from({ length: MARKED_LINES }, (_, at) =>
    lineOf(random.pick(withValue), task.accept.slice(2 * at, 2 * at + 2)),
  );
  let search: RegExp;
  try {
    search = new RegExp(synthesizeExtractor(marked).pattern, "gu");
  } catch (error) {
    if (error instanceof RegexError) return 0;
    throw error;
  }
  let [right, total] = [0, 0];
  for (let count = 0; count < UNSEEN_LINES; count++) {
    const { text, spans } = lineOf(random.pick(templates), task.accept.slice(2 * MARKED_LINES));
    const found = [...text.matchAll(search)];
    right += found.filter(({ 0: match, index }) =>
      spans.some(([start, end]) => start === index && end === index + match.length),
    ).length;
    total += found.length + spans.length;
  }
  return (2 * right) / total;
}
