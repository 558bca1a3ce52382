// The one sentence that every report opens on. A check that could not run may hide an error, so it is never left to
// the small print.
import { grouped, plural } from "../render/wording.js";
import { CHECKS, type CheckName } from "./checks.js";
import type { AuditReport, Verdict } from "./report.js";

/** `ignored` are the checks that the user switched off, which need no headline. */
export function judge(report: Omit<AuditReport, "verdict">, ignored: readonly CheckName[]): Verdict {
  const { rows, errorRows, findings, skipped } = report;
  const gaps = skipped.filter(({ check }) => CHECKS[check].severity === "error" && !ignored.includes(check));
  const names = gaps.length === 1 ? `The check ${gaps[0].check}` : plural(gaps.length, "check");
  const reasons = [...new Set(gaps.map(({ reason }) => reason))].join(", and ");
  const unchecked = gaps.length > 0 && `${names} could not run, since ${reasons}.`;
  const warned = findings.filter(({ severity }) => severity === "warning").map(({ check }) => check);
  const warnings = warned.length > 0 && `${warned.length === 1 ? "Warning" : "Warnings"}: ${warned.join(", ")}.`;
  const say = (level: Verdict["level"], ...sentences: (string | false)[]): Verdict => ({
    level,
    text: sentences.filter(Boolean).join(" "),
  });

  if (errorRows > 0) {
    const errors = `${grouped(errorRows)} of ${plural(rows, "row")} ${errorRows === 1 ? "has" : "have"} an error.`;
    return say("error", errors, unchecked);
  }
  if (unchecked) return say("unchecked", unchecked, "The other checks found no error.", warnings);
  return say(warnings ? "warning" : "good", `No error in ${plural(rows, "row")}.`, warnings);
}
