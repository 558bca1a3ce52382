// Draws one row: its samples, or the message that its reply parses to.
import { button, copyableText, create, element, fold, setStale } from "../dom.js";
import type { ShownReply, ShownRow } from "./messages.js";
import { createNote } from "./notes.js";

const FINISH_REASONS: Readonly<Record<string, string>> = {
  stop: "The reply ends in a stop token.",
  tool_calls: "The model waits for the results of its calls.",
  length: "No stop token came. The reply was cut off, or was pasted without its special tokens.",
  invalid: "A call could not be read, so its text is in the content.",
};

/** `turnTo` asks for another stretch of a long row. */
export function showRow(shown: ShownRow, hasSource: boolean, turnTo: (from: number) => void): void {
  const { notes, html, stretch, lead, wholeHtml, source, reply } = shown;
  const view = element("row-view");
  // label-debug has escaped all text in its HTML.
  const parts = [
    lead && create("p", { className: "lead" }, create("strong", {}, lead[0]), ` ${lead[1]}`),
    ...notes.map((note) => createNote(note)),
    stretch && createStretchPager(stretch, turnTo),
    html && create("div", { className: "samples", innerHTML: html }),
    wholeHtml && fold("The whole render, which is not trained", create("div", { innerHTML: wholeHtml })),
    hasSource && source && fold("The row as it was read", create("pre", {}, source)),
    reply && createReply(reply),
  ];
  view.replaceChildren(...parts.filter((part) => part instanceof Node));
  for (const tokens of view.querySelectorAll<HTMLElement>(".samples .tokens")) openOnFault(tokens);
  setStale(view, false);
}

/** A long sample scrolls in a box of its own, so that its fault and the rest of the page are both in reach. */
function openOnFault(tokens: HTMLElement): void {
  if (tokens.offsetHeight < 0.7 * innerHeight) return;
  tokens.classList.add("scrolling");
  const fault = tokens.querySelector(".flagged") ?? tokens.querySelector(".marked");
  const top = (each: Element): number => each.getBoundingClientRect().top;
  if (fault) tokens.scrollTop = top(fault) - top(tokens) - tokens.clientHeight / 4;
}

function createStretchPager(
  { from, size, total }: NonNullable<ShownRow["stretch"]>,
  turnTo: (from: number) => void,
): HTMLElement {
  const [first, last, all] = [from + 1, Math.min(from + size, total), total].map((at) => at.toLocaleString("en"));
  const [earlier, later] = [button("Earlier", () => turnTo(from - size)), button("Later", () => turnTo(from + size))];
  [earlier.disabled, later.disabled] = [from === 0, from + size >= total];
  return create("div", { id: "stretch", className: "line" }, `Tokens ${first} to ${last} of ${all}`, earlier, later);
}

function createReply({ finishReason, reasoning, content, calls, json }: ShownReply): HTMLElement {
  const entry = (term: string, text?: string): HTMLElement[] =>
    text ? [create("dt", {}, term), create("dd", {}, create("pre", {}, text))] : [];
  const finish = create("dd", {}, create("code", {}, finishReason), ` ${FINISH_REASONS[finishReason] ?? ""}`);
  const terms = [
    ...entry("Reasoning", reasoning),
    ...entry("Content", content),
    ...calls.flatMap(({ name, json }) => entry(`Call of ${name}`, json)),
    create("dt", {}, "Finish reason"),
    finish,
  ];
  return create("div", { id: "message" }, create("dl", {}, ...terms), copyableText(json));
}
