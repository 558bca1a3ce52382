import { type Notice, phrase, toPhrase } from "@x/contracts";
import { type AuditReport, type CheckName, reportToHtml } from "@x/label-debug";
import { describeSplits, type PreviewReport } from "@x/pipeline/web";
import { plural } from "../../wording.js";
import type { Job } from "../controls.js";
import type { Audit, Note } from "../messages.js";
import { errorNote, type OpenRows } from "./open-task.js";

interface AuditRun {
  readonly fileName: string;
  readonly modelName: string;
  readonly logFormat?: string;
  readonly signal: AbortSignal;
  onProgress(rows: number): void;
}

type Faulty = Map<CheckName, { rows: number[]; repeats: number[] }>;

const MAX_NOTES = 50;
/** The audit pauses this often, so that the worker can show a row, or learn that the audit is no longer wanted. */
const SLICE_MS = 50;

/** Audits every sample as a row of its own, as the command does with the file that `chat` wrote. */
export async function auditFile({ job, preview, auditor, toRow }: OpenRows, run: AuditRun): Promise<Audit> {
  /** For each row of the audit, the row on the page that it came from. */
  const origins: number[] = [];
  const faulty: Faulty = new Map();
  let sliceEnd = performance.now() + SLICE_MS;

  function visit(item: object, { row: source }: { row: number }, index: number): void {
    const row = job === "chat" ? origins.length : index;
    const { checks, repeats } = auditor.add(job === "chat" ? { row: source, ...toRow(item) } : item, { row });
    origins[row] = index;
    for (const check of checks) {
      const found = faulty.get(check) ?? { rows: [], repeats: [] };
      faulty.set(check, found);
      if (found.rows.at(-1) === index) continue;
      found.rows.push(index);
      if (check === "duplicates" && repeats) found.repeats.push(origins[repeats.row]);
    }
  }

  async function afterRow(index: number): Promise<void> {
    if (performance.now() < sliceEnd) return;
    run.onProgress(index + 1);
    await new Promise((resolve) => setTimeout(resolve));
    run.signal.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }

  try {
    const report = await preview.run({ visit, afterRow });
    const audit = report.rowsOut > 0 ? auditor.report() : undefined;
    const notes = [...(audit ? notesOfAudit(audit, faulty) : []), ...notesOfJob(report, job)];
    notes.sort((first, second) => Number(Boolean(second.isError)) - Number(Boolean(first.isError)));
    const hidden = notes.splice(MAX_NOTES).length;
    if (hidden > 0)
      notes.push({ phrase: toPhrase(`${plural(hidden, "more cause")}. The command lists the commonest.`) });
    return {
      rows: report.rows,
      verdict: audit?.verdict,
      facts: factsOf(report, run.logFormat),
      notes,
      page: audit && reportToHtml(audit, { inputs: [run.fileName], tokenizer: run.modelName }),
    };
  } catch (error) {
    return { facts: [], notes: [errorNote(error, job)] };
  }
}

function factsOf({ rows, rowsOut, counts }: PreviewReport, logFormat?: string): string[] {
  const contexts = plural(rows.read, "context");
  return [
    ...(logFormat ? [`This is an agent's log (${logFormat}), with ${contexts}. Each is one row.`] : []),
    ...describeSplits(counts).map((line) => `${line}.`),
    ...(rowsOut > rows.written ? ["The audit counts each sample as a row."] : []),
  ];
}

function notesOfJob({ rejected, dropped, notices, rowsOf }: PreviewReport, job: Job): Note[] {
  const noteOf = (cause: Notice, start = "", isError = false): Note => ({
    phrase: phrase`${start}${cause.phrase}`,
    isError,
    job,
    rows: rowsOf(cause),
  });
  return [
    ...rejected.map((cause) => noteOf(cause, "Refused: ", true)),
    ...dropped.map((cause) => noteOf(cause, "Left out: ")),
    ...notices.map((cause) => noteOf(cause)),
  ];
}

function notesOfAudit({ findings }: AuditReport, faulty: Faulty): Note[] {
  return findings.map(({ check, severity, problem }) => ({
    phrase: phrase`${problem} (${check})`,
    isError: severity === "error",
    check,
    rows: faulty.get(check)?.rows,
    repeats: check === "duplicates" ? faulty.get(check)?.repeats : undefined,
  }));
}
