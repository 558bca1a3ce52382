// Draws what the worker sends.
import { button, copyableCommand, create, element, setStale, working } from "../dom.js";
import { plural } from "../wording.js";
import { type CommandFacts, describeCommand } from "./command.js";
import { createHint } from "./fields.js";
import type { Audit, Note, ShownRow } from "./messages.js";

export function createNote({ phrase, isError, rows = [], count = 0 }: Note, goTo?: (row: number) => void): HTMLElement {
  const words = phrase.parts.map((part) => (typeof part === "string" ? part : createHint(part)));
  const note = create("div", { className: isError ? "note error" : "note" }, create("p", {}, ...words));
  if (count === 0) return note;
  const links = rows.map((row) => button(String(row), () => goTo?.(row), "row-link"));
  note.append(
    create("p", { className: "quiet" }, `${plural(count, "row")}: `, ...links, count > rows.length ? "…" : ""),
  );
  return note;
}

export function showRow({ html, notes, source }: ShownRow): void {
  const view = element("row-view");
  // label-debug has escaped all text in it.
  const tokens = create("div", { innerHTML: html });
  view.replaceChildren(...notes.map((note) => createNote(note)), tokens);
  if (source !== undefined && !element("rows-name").hidden) {
    view.append(create("details", {}, create("summary", {}, "The row in the file"), create("pre", {}, source)));
  }
  setStale(view, false);
}

export function showAuditProgress(rows?: number): void {
  element("audit-status").replaceChildren(working(rows ? `Checked ${plural(rows, "row")}…` : "Checking…"));
  setStale(element("audit-view"), true);
}

export function showAudit({ rows, refusedRows, verdict, notes, page }: Audit, goTo: (row: number) => void): void {
  const isGood = refusedRows === 0 && (verdict?.level === "good" || verdict?.level === "warning");
  const refusals = `${plural(rows, "row")} read, ${refusedRows.toLocaleString("en")} refused.`;
  const text = [refusedRows > 0 && refusals, verdict?.text ?? "Nothing was audited."].filter(Boolean).join(" ");
  element("audit-status").replaceChildren(create("p", { className: isGood ? "verdict good" : "verdict" }, text));
  const view = element("audit-view");
  view.replaceChildren(...notes.map((note) => createNote(note, goTo)), ...(page ? [createReport(page)] : []));
  setStale(view, false);
}

/** The page that `audit --html` writes, in a frame that runs no script and is as tall as its content. */
function createReport(page: string): HTMLElement {
  const frame = create("iframe", { title: "The audit's report" });
  frame.sandbox.add("allow-same-origin");
  frame.srcdoc = page;
  frame.addEventListener("load", () => {
    const root = frame.contentDocument?.documentElement;
    if (!root) return;
    const fit = (): void => frame.style.setProperty("height", `${Math.ceil(root.getBoundingClientRect().height)}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(root);
  });
  const save = button("Save the report", () => {
    const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
    create("a", { href, download: "report.html" }).click();
    URL.revokeObjectURL(href);
  });
  return create(
    "details",
    { id: "report" },
    create("summary", {}, "The whole report, with causes and fixes"),
    save,
    frame,
  );
}

export function showCommand(facts: CommandFacts): void {
  const { command, needs } = describeCommand(facts);
  element("command").replaceChildren(copyableCommand(command), create("p", { className: "quiet" }, needs.join(" ")));
}

/** Takes all results away, and says why there are none. */
export function showNothing(reason: string): void {
  for (const id of ["row-view", "audit-status", "audit-view", "command", "last-row"]) element(id).replaceChildren();
  for (const id of ["row-view", "audit-view", "command"]) {
    element(id).append(create("p", { className: "quiet" }, reason));
    setStale(element(id), false);
  }
}
