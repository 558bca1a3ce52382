import { button, create } from "../dom.js";
import { plural } from "../wording.js";
import { createHint } from "./fields.js";
import type { Note, Spot } from "./messages.js";

const FIRST_LINKS = 10;
const MORE_LINKS = 500;

/** A message, with a button for each option that it names and for each row that it is about. */
export function createNote(note: Note, goTo?: (spot: Spot) => void): HTMLElement {
  const { phrase, isError, job, check, rows = [], repeats } = note;
  const words = phrase.parts.map((part) => (typeof part === "string" ? part : createHint(part, job)));
  const box = create("div", { className: isError ? "note error" : "note" }, create("p", {}, ...words));
  if (rows.length === 0 || !goTo) return box;

  const links = create("p", { className: "quiet links" }, `${plural(rows.length, "row")}: `);
  let shown = 0;
  function showMore(count: number): void {
    for (const row of rows.slice(shown, shown + count)) {
      const text = repeats ? `${row} repeats ${repeats[shown]}` : String(row);
      more.before(button(text, () => goTo?.({ row, check }), "row-link"));
      shown++;
    }
    more.textContent = `Show ${Math.min(MORE_LINKS, rows.length - shown)} more`;
    if (shown === rows.length) more.remove();
  }
  const more = links.appendChild(button("", () => showMore(MORE_LINKS), "hint more"));
  showMore(FIRST_LINKS);
  box.append(links);
  return box;
}
