import {
  describeCuts,
  describeLengths,
  describeRows,
  describeSkipped,
  describeTotals,
  describeVerdict,
} from "../audit/phrases.js";
import type { AuditReport, Finding } from "../audit/report.js";
import { visibleText } from "../view/visible-text.js";
import { grouped } from "../wording.js";
import { createPaint } from "./paint.js";
import { legendToText, tokensToText, type ViewTextOptions } from "./views-to-text.js";

const BAR_WIDTH = 40;

/** An audit's report as text for a terminal or a log. */
export function reportToText(report: AuditReport, { color = false }: Pick<ViewTextOptions, "color"> = {}): string {
  const paint = createPaint(color);

  function findingToText(finding: Finding): string {
    const { check, severity, problem, cause, fix, excerpt } = finding;
    const head = `${paint(`${severity}: ${check}`, "bold", severity === "error" ? "red" : "yellow")}  ${visibleText(describeRows(finding))}`;
    const sample = tokensToText(excerpt, { color }).replaceAll("\n", "");
    return [head.trimEnd(), problem, ...(sample ? [`│ ${sample}`] : []), `Likely cause: ${cause}`, `Fix: ${fix}`].join(
      "\n  ",
    );
  }

  const { histogram } = report.lengths;
  const tallest = Math.max(...histogram.map(({ count }) => count));
  const bars = histogram.map(({ from, to, count }) => {
    const bar = "█".repeat(Math.ceil((BAR_WIDTH * count) / tallest));
    return `${`${grouped(from)}–${grouped(to - 1)}`.padStart(15)} ${paint(bar, "cyan")}${bar && " "}${grouped(count)}`;
  });
  const excerpts = report.findings.flatMap(({ excerpt }) =>
    excerpt.length > 0 ? [{ parts: [{ tokens: excerpt }] }] : [],
  );
  return [
    [describeTotals(report), `Lengths: ${describeLengths(report)}`, ...bars, ...describeCuts(report)].join("\n"),
    ...(excerpts.length > 0 ? [legendToText(excerpts, { color })] : []),
    ...report.findings.map(findingToText),
    [...describeSkipped(report), paint(describeVerdict(report), "bold")].join("\n"),
  ].join("\n\n");
}
