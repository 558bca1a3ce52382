// All the work of the tab runs here, so that the page responds however large the model or the file is.
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import { phraseOf } from "../../wording.js";
import type { Settings } from "../controls.js";
import type { Reply, Request, ShownRow } from "../messages.js";
import { type ModelSource, nameOf } from "../model-source.js";
import { auditDataset } from "./audit-dataset.js";
import { Dataset } from "./dataset.js";
import { createLabeller, type Labeller } from "./labeller.js";
import { loadModel } from "./load-model.js";
import { showRow } from "./show-row.js";

interface Job {
  readonly stop: AbortController;
  show(row: number): Promise<ShownRow>;
}

let tokenizer: PretrainedTokenizer;
let modelName: string;
let current: Job;

const reply = (message: Reply): void => postMessage(message);

async function load(source: ModelSource, settings: Settings): Promise<void> {
  modelName = nameOf(source);
  try {
    tokenizer = await loadModel(source, settings, (text, share) => reply({ type: "loading", text, share }));
    reply({
      type: "loaded",
      vocabSize: tokenizer.vocabSize,
      notes: tokenizer.notices.map(({ phrase }) => ({ phrase })),
    });
  } catch (error) {
    reply({ type: "load-failed", phrase: phraseOf(error) });
  }
}

function open(job: number, file: File, settings: Settings): Job {
  const stop = new AbortController();
  const dataset = new Dataset(file, settings.encoding?.trim());
  let labeller: Labeller;
  try {
    labeller = createLabeller(tokenizer, settings);
  } catch (error) {
    const notes = [{ phrase: phraseOf(error), isError: true }];
    reply({ type: "audit", job, audit: { rows: 0, refusedRows: 0, notes } });
    return { stop, show: async () => ({ html: "", notes }) };
  }
  const onProgress = (rows: number): void => reply({ type: "auditing", job, rows });
  auditDataset(dataset, labeller, { modelName, signal: stop.signal, onProgress }).then((audit) =>
    reply({ type: "audit", job, audit }),
  );
  return { stop, show: (row) => showRow(dataset, labeller, row) };
}

addEventListener("message", async ({ data: request }: MessageEvent<Request>) => {
  if (request.type === "load") {
    await load(request.source, request.settings);
  } else if (request.type === "open") {
    current?.stop.abort();
    current = open(request.job, request.file, request.settings);
  } else {
    reply({ type: "row", job: request.job, row: request.row, shown: await current.show(request.row) });
  }
});
