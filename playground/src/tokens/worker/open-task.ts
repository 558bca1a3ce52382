// From the page's settings to a job's own pass over the file.
import type { Row } from "@x/dataset-io/web";
import type { Auditor } from "@x/label-debug";
import {
  type ChatPreview,
  PREVIEW_OPTIONS,
  type Preview,
  previewAudit,
  previewChat,
  readTyped,
  type Sample,
  sampleToRow,
} from "@x/pipeline/web";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { phraseOf } from "../../wording.js";
import { type Job, type Settings, settingsAfterChat, typedFor } from "../controls.js";
import type { Note, Task } from "../messages.js";

/** A file's rows on their way to the audit: through `chat`, or as they are. */
export interface OpenRows {
  readonly job: Job;
  readonly preview: Preview<object>;
  readonly auditor: Auditor;
  /** The row that the audit gets for an item of the preview. */
  toRow(item: object): Row;
  readonly compareTurns?: ChatPreview["compareTurns"];
}

export function optionsOf(job: Job, settings: Settings): object {
  return readTyped(PREVIEW_OPTIONS[job], typedFor(job, settings));
}

export function errorNote(error: unknown, job: Job): Note {
  return { phrase: phraseOf(error), isError: true, job };
}

/** Gives a note in place of the rows if a job refuses its settings. */
export function openRows(tokenizer: Tokenizer, job: Job, { file, settings }: Task): OpenRows | Note {
  let step = job;
  try {
    const chat = job === "chat" ? previewChat(tokenizer, file, optionsOf(job, settings)) : undefined;
    step = "audit";
    const ofAudit = optionsOf(step, chat ? settingsAfterChat(settings) : settings);
    const { auditor, ...preview } = previewAudit(tokenizer, file, ofAudit);
    if (!chat) return { job, preview, auditor, toRow: (item) => item as Row };
    return {
      job,
      preview: chat,
      auditor,
      toRow: (item) => sampleToRow(item as Sample),
      compareTurns: chat.compareTurns,
    };
  } catch (error) {
    return errorNote(error, step);
  }
}
