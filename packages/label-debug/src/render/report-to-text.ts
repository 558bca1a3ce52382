import { type OptionNames, optionChecks } from "@x/contracts";
import type { AuditReport, Finding } from "../audit/report.js";
import { LabelError } from "../label-error.js";
import { createPaint, legendToText, tokensToText, type ViewTextOptions } from "./views-to-text.js";
import {
  barsOf,
  describeCuts,
  describeExpected,
  describeLengths,
  describeSkipped,
  describeTotals,
  grouped,
  nameRows,
  nameSources,
  plural,
  visibleText,
} from "./wording.js";

const ROWS_SHOWN = 30;
const BAR_WIDTH = 40;

const REPORT_TO_TEXT_OPTIONS: OptionNames<Pick<ViewTextOptions, "color">> = { color: true };

/** An audit's report as text for a terminal or a log. */
export function reportToText(report: AuditReport, options: Pick<ViewTextOptions, "color"> = {}): string {
  const { color = false } = optionChecks(LabelError).known(options, REPORT_TO_TEXT_OPTIONS);
  const paint = createPaint(color);

  function findingToText(finding: Finding): string {
    const { check, severity, count, problem, cause, fix, excerpt } = finding;
    const name = paint(`${severity}: ${check}`, "bold", severity === "error" ? "red" : "yellow");
    const sample = tokensToText(excerpt, { color }).replaceAll("\n", "");
    const sources = listRows(nameSources(finding), count);
    const lines = [
      count === 0 ? name : `${name}  ${plural(count, "row")}: ${listRows(nameRows(finding), count)}`,
      problem,
      sample && `│ ${sample}`,
      finding.expected && `Expected: ${describeExpected(finding)}`,
      sources && `Source rows: ${sources}`,
      `Likely cause: ${cause}`,
      `Fix: ${fix}`,
    ];
    return lines.filter(Boolean).join("\n  ");
  }

  const bars = barsOf(report).map(({ name, count, share }) => {
    const bar = "█".repeat(Math.ceil(BAR_WIDTH * share));
    return `${name.padStart(15)} ${paint(bar, "cyan")}${bar && " "}${grouped(count)}`;
  });
  const excerpts = report.findings.flatMap(({ excerpt }) =>
    excerpt.length > 0 ? [{ parts: [{ tokens: excerpt }] }] : [],
  );
  const verdict = paint(report.verdict.text, "bold");
  return [
    [verdict, ...describeSkipped(report)].join("\n"),
    [describeTotals(report), `Lengths: ${describeLengths(report)}`, ...bars, ...describeCuts(report)].join("\n"),
    ...(excerpts.length > 0 ? [`Rows count from 0.\n${legendToText(excerpts, { color })}`] : []),
    ...report.findings.map(findingToText),
    // Findings push the first line off a terminal's screen.
    ...(report.errorRows > 0 ? [verdict] : []),
  ].join("\n\n");
}

function listRows(names: readonly string[], count: number): string {
  const rest = names.length > ROWS_SHOWN ? `, and ${grouped(count - ROWS_SHOWN)} more` : "";
  return visibleText(names.slice(0, ROWS_SHOWN).join(", ")) + rest;
}
