// The sentences that the terminal's report and the page share.
import { grouped, percent, plural } from "../wording.js";
import type { AuditReport, Finding } from "./report.js";

const ROWS_SHOWN = 10;

export function describeTotals({ rows, tokens, trainedTokens }: AuditReport): string {
  return `${plural(rows, "row")}, ${plural(tokens, "token")}, ${percent(trainedTokens, tokens)} trained`;
}

export function describeVerdict({ findings }: AuditReport): string {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return `${plural(errors, "error")}, ${plural(findings.length - errors, "warning")}`;
}

export function describeRows({ count, rows, files }: Finding): string {
  const listed = rows
    .slice(0, ROWS_SHOWN)
    .map((row, at) => (files && files[at] !== files[at - 1] ? `${files[at]} ${row}` : row));
  return count === 0 ? "" : `${plural(count, "row")}: ${listed.join(", ")}${count > ROWS_SHOWN ? ", …" : ""}`;
}

export function describeLengths({ lengths: { min, p50, p90, p99, max } }: AuditReport): string {
  return `min ${grouped(min)}, median ${grouped(p50)}, p90 ${grouped(p90)}, p99 ${grouped(p99)}, max ${grouped(max)}`;
}

export function describeCuts({ lengths, tokens }: AuditReport): string[] {
  return lengths.cuts.map((cut) => {
    const loss =
      cut.sequences === 0
        ? "nothing"
        : `${plural(cut.sequences, "sequence")} and ${percent(cut.tokens, tokens)} of the tokens`;
    return `A maximum length of ${grouped(cut.maxLength)} cuts ${loss}.`;
  });
}

export function describeSkipped({ skipped }: AuditReport): string[] {
  const checksFor = (reason: string): string =>
    skipped.flatMap((skip) => (skip.reason === reason ? [skip.check] : [])).join(", ");
  return Array.from(
    new Set(skipped.map(({ reason }) => reason)),
    (reason) => `Not checked, since ${reason}: ${checksFor(reason)}.`,
  );
}
