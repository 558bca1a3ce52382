// The tab holds only the inputs: a model, some rows and the settings. Every change hands them to the worker anew, and
// marks what is shown as stale until the answer to that very change arrives.
import { toPhrase } from "@x/contracts";
import FAULTY_ROWS from "../../../examples/faulty-labels.jsonl?raw";
import { create, element, remember, setStale, working } from "../dom.js";
import { plural } from "../wording.js";
import { CONTROLS } from "./controls.js";
import { acceptFiles } from "./drop.js";
import { createPanel, readSettings, writeSettings } from "./fields.js";
import type { Reply, Request } from "./messages.js";
import { type ModelSource, nameOf } from "./model-source.js";
import { createNote, showAudit, showAuditProgress, showCommand, showNothing, showRow } from "./results.js";

const EXAMPLE_ROW = `{"messages": [
  {"role": "system", "content": "You answer in one sentence."},
  {"role": "user", "content": "Why is the sky blue?"},
  {"role": "assistant", "content": "Air scatters blue light more than red light."}
]}`;
const TYPED_FILE = "rows.json";
/** Files with one of these among them are a model's, wherever they are dropped. */
const MODEL_FILE = /^tokenizer(?:_config)?\.json$|\.(?:gguf|model|tiktoken)$/i;

export function startTokensTab(): void {
  const hubName = element<HTMLInputElement>("hub-name");
  const text = element<HTMLTextAreaElement>("rows-text");
  const rowNumber = element<HTMLInputElement>("row-number");
  const modelStatus = element("model-status");
  let worker: Worker | undefined;
  let model: ModelSource = { kind: "example" };
  let isModelReady = false;
  let file: File | undefined;
  let job = 0;
  let row = 0;
  let learnt = { lastRow: Number.POSITIVE_INFINITY, isTokenized: false, hasRefusals: false };

  const send = (request: Request): void => worker?.postMessage(request);

  /** A new worker for each model stops a download that is under way, and frees the old model's memory. */
  function loadModel(source: ModelSource): void {
    model = source;
    isModelReady = false;
    worker?.terminate();
    const own = new Worker(new URL("./worker/main.ts", import.meta.url), { type: "module" });
    own.onmessage = ({ data }: MessageEvent<Reply>): unknown => own === worker && receive(data);
    own.onerror = (): void =>
      receive({ type: "load-failed", phrase: toPhrase("The page's worker stopped. Reload the page.") });
    worker = own;
    modelStatus.replaceChildren(working(`Loading ${nameOf(source)}…`));
    showNothing("Waiting for the model.");
    send({ type: "load", source, settings: readSettings() });
  }

  function openRows(): void {
    if (!isModelReady) return;
    learnt = { ...learnt, lastRow: Number.POSITIVE_INFINITY };
    send({ type: "open", job: ++job, file: file ?? new File([text.value], TYPED_FILE), settings: readSettings() });
    showAuditProgress();
    goTo(row);
  }

  function goTo(wanted: number): void {
    row = Math.max(0, Math.min(learnt.lastRow, Math.trunc(wanted) || 0));
    if (rowNumber.valueAsNumber !== row) rowNumber.value = String(row);
    updatePager();
    if (!isModelReady) return;
    setStale(element("row-view"), true);
    send({ type: "show", job, row });
  }

  function updatePager(): void {
    const { lastRow } = learnt;
    element("last-row").textContent = Number.isFinite(lastRow) ? `of 0–${lastRow.toLocaleString("en")}` : "";
    element<HTMLButtonElement>("previous-row").disabled = row === 0;
    element<HTMLButtonElement>("next-row").disabled = row >= lastRow;
  }

  function updateCommand(): void {
    showCommand({ ...learnt, model, fileName: file?.name ?? TYPED_FILE, isTyped: !file, settings: readSettings() });
  }

  function receive(reply: Reply): void {
    if (reply.type === "loading") {
      modelStatus.replaceChildren(working(reply.text, reply.share));
    } else if (reply.type === "load-failed") {
      isModelReady = false;
      const title = create("p", {}, `No model is in use: ${nameOf(model)} could not be loaded.`);
      modelStatus.replaceChildren(title, createNote({ phrase: reply.phrase, isError: true }));
      showNothing("Choose a model first.");
    } else if (reply.type === "loaded") {
      isModelReady = true;
      const title = create(
        "p",
        {},
        "In use: ",
        create("strong", {}, nameOf(model)),
        `, ${plural(reply.vocabSize, "token")}`,
      );
      modelStatus.replaceChildren(title, ...reply.notes.map((note) => createNote(note)));
      openRows();
    } else if (reply.job === job) {
      receiveResult(reply);
    }
  }

  function receiveResult(reply: Extract<Reply, { job: number }>): void {
    if (reply.type === "auditing") {
      showAuditProgress(reply.rows);
      return;
    }
    if (reply.type === "audit") {
      const { rows, refusedRows } = reply.audit;
      learnt = { ...learnt, lastRow: Math.max(0, rows - 1), hasRefusals: refusedRows > 0 };
      showAudit(reply.audit, (wanted) => {
        goTo(wanted);
        element("row-card").scrollIntoView({ block: "nearest" });
      });
      if (row > learnt.lastRow) goTo(row);
      updatePager();
    } else if (reply.row === row) {
      learnt = { ...learnt, isTokenized: reply.shown.isTokenized ?? learnt.isTokenized };
      showRow(reply.shown);
    }
    updateCommand();
  }

  function useFile(chosen?: File, offered = 1): void {
    [file, row] = [chosen, 0];
    const others = offered > 1 ? `, the first of ${plural(offered, "file")}. The page reads one at a time.` : "";
    element("rows-name").replaceChildren("In use: ", create("strong", {}, file?.name ?? ""), others);
    for (const id of ["rows-name", "close-file"]) element(id).hidden = !file;
    for (const id of ["pasted", "example-rows"]) element(id).hidden = Boolean(file);
    openRows();
  }

  function followSettings(event: Event): void {
    const changed = (event.target as HTMLInputElement).name;
    // A half-typed address must not be sent the token, so the hub's fields wait for the Load button.
    if (CONTROLS.hub.some(({ name }) => name === changed)) return;
    if (changed === "followConfig") loadModel(model);
    else openRows();
  }

  element("model-controls").append(
    createPanel("Hub", "hub"),
    createPanel("Template and tokens", "template", "tokenizer"),
  );
  element("row-controls").append(
    createPanel("Reading", "reading"),
    createPanel("Labels", "labels"),
    createPanel("Audit", "audit"),
  );
  for (const id of ["model-controls", "row-controls"]) element(id).addEventListener("input", followSettings);
  element("hub-form").addEventListener("submit", (event) => {
    event.preventDefault();
    loadModel({ kind: "hub", name: hubName.value.trim() });
  });
  element("example-model").addEventListener("click", () => loadModel({ kind: "example" }));
  acceptFiles(element("model-card"), element("model-files"), (files) => loadModel({ kind: "files", files }));
  acceptFiles(document.body, element("rows-file"), (files) => {
    if (files.some(({ name }) => MODEL_FILE.test(name))) loadModel({ kind: "files", files });
    else useFile(files[0], files.length);
  });
  element("example-rows").addEventListener("click", () => {
    loadModel({ kind: "example" });
    useFile(new File([FAULTY_ROWS], "examples/faulty-labels.jsonl"));
  });
  element("close-file").addEventListener("click", () => useFile());
  text.addEventListener("input", openRows);
  rowNumber.addEventListener("input", () => rowNumber.value !== "" && goTo(rowNumber.valueAsNumber));
  element("previous-row").addEventListener("click", () => goTo(row - 1));
  element("next-row").addEventListener("click", () => goTo(row + 1));

  const kept = remember("tokens", () => {
    const { token: _, ...settings } = readSettings();
    return { ...settings, rows: text.value, hubName: model.kind === "hub" ? model.name : "" };
  });
  writeSettings(kept ?? {});
  text.value = kept?.rows ?? EXAMPLE_ROW;
  hubName.value = kept?.hubName ?? "";
  loadModel(hubName.value ? { kind: "hub", name: hubName.value } : model);
}
