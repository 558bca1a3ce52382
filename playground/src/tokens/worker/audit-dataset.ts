import { type Phrase, phrase } from "@x/contracts";
import { type AuditReport, createAuditor, reportToHtml } from "@x/label-debug";
import { describeSplits } from "@x/pipeline/web";
import { phraseOf } from "../../wording.js";
import type { Audit, Note } from "../messages.js";
import type { Dataset, Entry } from "./dataset.js";
import type { Labeller } from "./labeller.js";

interface AuditRun {
  readonly modelName: string;
  readonly signal: AbortSignal;
  onProgress(rows: number): void;
}

const ROWS_LINKED = 10;
const MAX_CAUSES = 30;
/** The audit pauses this often, so that the worker can show a row, or learn that the audit is no longer wanted. */
const SLICE_MS = 50;

/** Labels and audits every row. Refusals and notices are counted by cause. */
export async function auditDataset(
  dataset: Dataset,
  labeller: Labeller,
  { modelName, signal, onProgress }: AuditRun,
): Promise<Audit> {
  const causes = new Map<string, Note & { rows: number[]; count: number }>();
  const totals: Record<string, number> = {};
  let rows = 0;
  let refusedRows = 0;

  function count(message: Phrase, isError: boolean, subject = ""): void {
    const key = JSON.stringify([message.gist, subject]);
    const cause = causes.get(key) ?? { phrase: message, isError, rows: [], count: 0 };
    if (cause.count++ < ROWS_LINKED) cause.rows.push(rows);
    if (causes.size < MAX_CAUSES) causes.set(key, cause);
    if (isError) refusedRows++;
  }

  try {
    const auditor = createAuditor(labeller.tokenizer, labeller.auditOptions);
    const take = (entry: Entry): void => {
      if ("problem" in entry) {
        count(entry.problem, true);
        return;
      }
      try {
        const { samples, notices, counts = {} } = labeller.label(entry.value);
        for (const [name, amount] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + amount;
        for (const sample of samples) auditor.add(sample, { row: rows });
        for (const notice of notices) count(notice.phrase, false, notice.subject);
      } catch (error) {
        count(phraseOf(error), true);
      }
    };
    let sliceEnd = performance.now() + SLICE_MS;
    for await (const entry of dataset.entries()) {
      take(entry);
      rows++;
      if (performance.now() < sliceEnd) continue;
      onProgress(rows);
      await new Promise((resolve) => setTimeout(resolve));
      if (signal.aborted) break;
      sliceEnd = performance.now() + SLICE_MS;
    }
    const report = auditor.report();
    const ofTemplate = labeller.notices.map(({ phrase }) => ({ phrase, isError: false }));
    const splits = describeSplits(totals).map((line) => ({ phrase: phrase`${line}.`, isError: false }));
    const notes: Note[] = [...ofTemplate, ...splits, ...causes.values(), ...(report.rows > 0 ? notesOf(report) : [])];
    const page =
      report.rows > 0 ? reportToHtml(report, { inputs: [dataset.file.name], tokenizer: modelName }) : undefined;
    return {
      rows,
      refusedRows,
      verdict: report.rows > 0 ? report.verdict : undefined,
      page,
      notes: notes.sort((first, second) => Number(second.isError) - Number(first.isError)),
    };
  } catch (error) {
    return { rows, refusedRows, notes: [{ phrase: phraseOf(error), isError: true }, ...causes.values()] };
  }
}

function notesOf({ findings }: AuditReport): Note[] {
  return findings.map(({ check, severity, problem, rows, count }) => ({
    phrase: phrase`${problem} (${check})`,
    isError: severity === "error",
    rows: [...new Set(rows)].slice(0, ROWS_LINKED),
    count,
  }));
}
