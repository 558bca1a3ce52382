// Draws the audit and the command.
import { copyableCommand, create, element, fold, saveButton, setStale, working } from "../dom.js";
import { plural } from "../wording.js";
import { type CommandFacts, describeCommand } from "./command.js";
import type { Audit, Spot } from "./messages.js";
import { createNote } from "./notes.js";

export function showAuditProgress(rows?: number): void {
  element("audit-status").replaceChildren(working(rows ? `Checked ${plural(rows, "row")}…` : "Checking…"));
  setStale(element("audit-view"), true);
}

export function showAudit({ rows, verdict, facts, notes, page }: Audit, goTo: (spot: Spot) => void): void {
  const { read = 0, rejected = 0, dropped = 0 } = rows ?? {};
  const fates = [
    `${plural(read, "row")} read`,
    rejected > 0 && `${rejected.toLocaleString("en")} refused`,
    dropped > 0 && `${dropped.toLocaleString("en")} left out`,
  ].filter(Boolean);
  const text = `${fates.length > 1 ? `${fates.join(", ")}. ` : ""}${verdict?.text ?? "Nothing was audited."}`;
  const level = rejected > 0 || !verdict ? "error" : verdict.level;
  element("audit-status").replaceChildren(create("p", { className: `verdict ${level}` }, text));
  const view = element("audit-view");
  view.replaceChildren(
    ...facts.map((fact) => create("p", { className: "quiet" }, fact)),
    ...notes.map((note) => createNote(note, goTo)),
    page ? createReport(page) : "",
  );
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
  const save = saveButton(new File([page], "report.html", { type: "text/html" }), "Save the report");
  return Object.assign(fold("The whole report, with causes and fixes", save, frame), { id: "report" });
}

/** With no facts, the command that is shown belongs to an earlier input, and cannot be copied. */
export function showCommand(facts?: CommandFacts): void {
  const view = element("command");
  setStale(view, !facts);
  view.inert = !facts;
  if (!facts) return;
  const { text, files, needs } = describeCommand(facts);
  view.replaceChildren(
    copyableCommand(text),
    create("p", { className: "quiet" }, needs.join(" ")),
    create("div", { className: "line" }, ...files.map((file) => saveButton(file))),
  );
}

/** Takes all results away, and says why there are none. */
export function showNothing(reason: string): void {
  for (const id of ["row-view", "audit-status", "audit-view", "command", "last-row"]) element(id).replaceChildren();
  for (const id of ["row-view", "audit-view", "command"]) {
    element(id).append(create("p", { className: "quiet" }, reason));
    setStale(element(id), false);
  }
}
