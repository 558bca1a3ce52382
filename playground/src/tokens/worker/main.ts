// All the work of the tab runs here, so that the page responds however large the model or the file is.
import { detectFileKind } from "@x/pipeline/web";
import { phraseOf } from "../../wording.js";
import type { ModelAnswer, Request, ShownRow, Spot, Task, TaskAnswer } from "../messages.js";
import type { ModelSource } from "../model-source.js";
import { auditFile } from "./audit-file.js";
import { loadModel, type OpenModel } from "./load-model.js";
import { openRows } from "./open-task.js";
import { RowCursor } from "./row-cursor.js";
import { showReply } from "./show-reply.js";
import { showRow } from "./show-row.js";

type Show = (spot: Spot) => Promise<ShownRow>;

let model: OpenModel;
let current: { readonly stop: AbortController; readonly show: Promise<Show> } | undefined;

const answer = (message: ModelAnswer | TaskAnswer): void => postMessage(message);

async function load(source: ModelSource): Promise<void> {
  try {
    model = await loadModel(source, (text, share) => answer({ type: "loading", text, share }));
    const { tokenizer, name, argument } = model;
    const notes = tokenizer.notices.map(({ phrase }) => ({ phrase }));
    answer({ type: "loaded", name, argument, vocabSize: tokenizer.vocabSize, notes });
  } catch (error) {
    answer({ type: "load-failed", phrase: phraseOf(error) });
  }
}

/** Starts the audit, and gives the function that shows a row meanwhile. */
async function open(task: number, given: Task, signal: AbortSignal): Promise<Show> {
  const { file, settings, isReply } = given;
  if (isReply) {
    answer({ type: "opened", task, job: "parse", isLog: false });
    answer({ type: "audit", task, audit: { facts: [], notes: [] } });
    return () => showReply(model.tokenizer, given);
  }
  const { job, logFormat } = await detectFileKind(file, settings.encoding);
  // Each key that is pressed starts a task, and setting one up takes longer than a fast typist does.
  if (signal.aborted) return async () => ({ notes: [] });
  answer({ type: "opened", task, job, isLog: logFormat !== undefined });
  const rows = openRows(model.tokenizer, job, given);
  if ("phrase" in rows) {
    answer({ type: "audit", task, audit: { facts: [], notes: [rows] } });
    return async () => ({ notes: [rows] });
  }
  const onProgress = (count: number): void => answer({ type: "auditing", task, rows: count });
  auditFile(rows, { fileName: file.name, modelName: model.name, logFormat, signal, onProgress }).then((audit) =>
    answer({ type: "audit", task, audit }),
  );
  const cursor = new RowCursor(rows.preview);
  return (spot) => showRow(rows, cursor, spot, logFormat ? "Context" : "Row");
}

addEventListener("message", async ({ data: request }: MessageEvent<Request>) => {
  if (request.type === "load") {
    await load(request.source);
  } else if (request.type === "open") {
    current?.stop.abort();
    const stop = new AbortController();
    current = { stop, show: open(request.task, request, stop.signal) };
  } else if (current) {
    const show = await current.show;
    answer({ type: "row", task: request.task, spot: request.spot, shown: await show(request.spot) });
  }
});
