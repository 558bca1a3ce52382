// The tab holds only the inputs: a model, some rows or a reply, and the settings. Every change hands them to the worker
// anew, and marks what is shown as stale until the answer to that very change arrives.
import { button, create, element, remember, setStale } from "../dom.js";
import { plural } from "../wording.js";
import type { CommandFacts } from "./command.js";
import { acceptFiles, type Dropped } from "./drop.js";
import { EXAMPLES, type Example, FIRST_TEXTS } from "./examples.js";
import { createFields, readSettings, showFieldsOf, writeSettings } from "./fields.js";
import type { Audit, Spot, TaskAnswer } from "./messages.js";
import { ModelCard } from "./model-card.js";
import { hasLogin } from "./model-source.js";
import { Pager } from "./pager.js";
import { showAudit, showAuditProgress, showCommand, showNothing } from "./results.js";
import { showRow } from "./row-view.js";
import { fileOfReply, fileOfRows } from "./typed-files.js";

/** Files are a model's or a dataset wherever they are dropped, if their names say so. */
const MODEL_FILE = /^(?:tokenizer(?:_config)?|tekken)\.json$|\.(?:gguf|model|tiktoken)$/i;
const DATA_FILE = /\.(?:jsonl|ndjson|csv|tsv|parquet|arrow|feather|gz|zst)$|^(?:train|test|valid|data)[^/]*\.json$/i;

const textOf = (id: string): string => element<HTMLTextAreaElement>(id).value;

export function startTokensTab(): void {
  createFields();
  const model = new ModelCard({
    onChange: (reason): void => (reason ? showNothing(reason) : open()),
    onAnswer: receive,
  });
  const pager = new Pager(askForRow);
  let chosen: { readonly file: File; readonly offered: number } | undefined;
  let example: Example | undefined;
  let isReply = false;
  /** A pasted log still has its credentials. So rows are kept for a return to the page only once they are known to be no log. */
  let rowsToKeep = "";
  /** The typed rows as the current task was given them. */
  let rowsOfTask = "";
  let task = 0;
  /** What the current task was given, and what is known of it so far. */
  let facts: CommandFacts | undefined;
  /** A row that was pressed is scrolled to once it is drawn, since drawing it moves the page. */
  let isPressed = false;

  function open(): void {
    if (!model.loaded) return;
    const given = isReply ? undefined : (example ?? chosen)?.file;
    const file =
      given ?? (isReply ? fileOfReply(textOf("prompt-text"), textOf("reply-text")) : fileOfRows(textOf("rows-text")));
    const settings = readSettings();
    rowsOfTask = textOf("rows-text");
    facts = { model: model.loaded, job: "chat", file, isTyped: !given, settings, skipsBadRows: !isReply };
    model.send({ type: "open", task: ++task, file, settings, isReply });
    showAuditProgress();
    showCommand();
    pager.setRows();
    askForRow();
  }

  function askForRow(): void {
    if (!model.loaded) return;
    setStale(element("row-view"), true);
    model.send({ type: "show", task, spot: isReply ? { row: 0 } : pager.spot });
  }

  function receive(answer: TaskAnswer): void {
    if (answer.task !== task || !facts) return;
    if (answer.type === "opened") {
      facts = { ...facts, job: answer.job };
      if (facts.isTyped && !isReply) rowsToKeep = answer.isLog ? "" : rowsOfTask;
      element("row-word").textContent = answer.isLog ? "Context" : "Row";
      showFieldsOf(answer.job);
      showCommand(facts);
    } else if (answer.type === "auditing") {
      showAuditProgress(answer.rows);
    } else if (answer.type === "audit") {
      showCommand({ ...facts, skipsBadRows: facts.skipsBadRows && Boolean(answer.audit.rows?.rejected) });
      receiveAudit(answer.audit, facts.isTyped);
    } else if (isReply || JSON.stringify(answer.spot) === JSON.stringify(pager.spot)) {
      showRow(answer.shown, !facts.isTyped, (from) => pager.goTo({ row: answer.spot.row, from }));
      if (isPressed) element("row-card").scrollIntoView();
      isPressed = false;
    }
  }

  function receiveAudit(audit: Audit, isTyped: boolean): void {
    showAudit(audit, (spot: Spot) => {
      isPressed = true;
      pager.goTo(spot);
    });
    if (isReply) return;
    if (audit.rows) pager.setRows(audit.rows.read);
    const { check, rows: [row] = [] } = audit.notes.find((note) => note.isError && note.check) ?? {};
    if (row !== undefined && !isTyped && !pager.hasMoved) pager.goTo({ row, check });
  }

  function useRows(file: typeof chosen, shown?: Example): void {
    [chosen, example] = [file, shown];
    const inUse = (example ?? chosen)?.file;
    const offered = example ? 1 : (chosen?.offered ?? 1);
    const others = offered > 1 ? `, the first of ${plural(offered, "file")}. The page reads one at a time.` : "";
    element("rows-name").replaceChildren("In use: ", create("strong", {}, inUse?.name ?? ""), others);
    element("close-file").textContent = example ? "Close the example" : "Back to typing";
    for (const id of ["rows-name", "close-file"]) element(id).hidden = !inUse;
    element("pasted").hidden = Boolean(inUse);
    pager.reset();
    model.lend(example?.model);
    open();
    // On a narrow screen the results are below the inputs.
    if (inUse && element("results").getBoundingClientRect().top > innerHeight / 2) element("results").scrollIntoView();
  }

  function take({ files, folder }: Dropped, isForModel: boolean): void {
    const isModel = files.some(({ name }) => MODEL_FILE.test(name));
    const data = files.filter(({ name }) => DATA_FILE.test(name));
    if (isModel || (isForModel && data.length === 0)) {
      model.choose({ kind: "files", files, folder });
      return;
    }
    element("to-rows").click();
    useRows({ file: data[0] ?? files[0], offered: data.length || files.length });
  }

  function useReply(wanted: boolean): void {
    if (wanted === isReply) return;
    isReply = wanted;
    for (const id of ["rows-card", "audit-card", "pager"]) element(id).hidden = isReply;
    for (const id of ["reply-card", "message-title"]) element(id).hidden = !isReply;
    element("row-view").replaceChildren();
    // An example's model goes with its rows. A reply is the user's own model's.
    if (example?.model) model.lend(isReply ? undefined : example.model);
    open();
  }

  for (const each of EXAMPLES) {
    const show = button(each.title, () => useRows(chosen, each), "hint");
    element("examples").append(Object.assign(show, { id: `example-${each.id}` }));
  }
  acceptFiles(element("model-card"), element("model-files"), (dropped) => take(dropped, true));
  acceptFiles(document.body, element("rows-file"), (dropped) => take(dropped, false));
  element("close-file").addEventListener("click", () => useRows(example && chosen));
  element("to-rows").addEventListener("click", () => useReply(false));
  element("to-reply").addEventListener("click", () => useReply(true));
  for (const id of ["settings-card", ...Object.keys(FIRST_TEXTS)]) element(id).addEventListener("input", open);

  const kept = remember("tokens", () => ({
    ...readSettings(),
    ...Object.fromEntries(Object.keys(FIRST_TEXTS).map((id) => [id, textOf(id)])),
    "rows-text": rowsToKeep,
    ...(model.own.kind === "hub" &&
      !hasLogin(model.own) && { "hub-name": model.own.name, "hub-endpoint": model.own.endpoint ?? "" }),
  }));
  writeSettings(kept ?? {});
  for (const [id, first] of Object.entries({ ...FIRST_TEXTS, "hub-name": "", "hub-endpoint": "" })) {
    element<HTMLInputElement>(id).value = kept?.[id] ?? first;
  }
  rowsToKeep = textOf("rows-text");
  if (textOf("hub-name")) model.chooseFromHub();
  else model.choose({ kind: "example" });
}
