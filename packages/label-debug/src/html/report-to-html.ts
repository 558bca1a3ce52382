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
import { escapeHtml, legendToHtml, tokensToHtml, VIEW_STYLE, viewToHtml } from "./views-to-html.js";

const PAGE_STYLE = `
body{font:15px/1.5 system-ui,sans-serif;max-width:960px;margin:24px auto;padding:0 16px}
h1{font-size:24px;margin:0}h2{font-size:18px;margin:28px 0 8px}p{margin:4px 0}
.finding{border-left:4px dotted var(--dim);padding-left:14px;margin:18px 0}.finding.error{border-left:4px solid var(--fault)}
.plot{display:flex;gap:3px;height:150px;align-items:end;margin:24px 0 32px}
.plot div{flex:1;position:relative;background:var(--line);min-height:1px;font-size:11px}
.plot b,.plot i{position:absolute;left:0;font-style:normal;font-weight:400}.plot b{bottom:100%;right:0;text-align:center}.plot i{top:100%;color:var(--dim)}
label{margin-right:14px;white-space:nowrap}`;

const paragraphs = (lines: readonly string[]): string => lines.map((line) => `<p>${escapeHtml(line)}</p>`).join("");

function findingToHtml(finding: Finding): string {
  const { check, severity, problem, cause, fix, excerpt } = finding;
  return `<section class="finding ${severity}"><h3>${severity}: ${check} <small>${escapeHtml(visibleText(describeRows(finding)))}</small></h3>
${paragraphs([problem])}${excerpt.length > 0 ? tokensToHtml(excerpt) : ""}${paragraphs([`Likely cause: ${cause}`, `Fix: ${fix}`])}</section>`;
}

function plotToHtml({ lengths: { histogram } }: AuditReport): string {
  const tallest = Math.max(...histogram.map(({ count }) => count));
  const bars = histogram.map(
    ({ from, count }) =>
      `<div style="height:${((100 * count) / tallest).toFixed(1)}%"><b>${grouped(count)}</b><i>${grouped(from)}</i></div>`,
  );
  return `<div class="plot" role="img" aria-label="The number of sequences of each length">${bars.join("")}</div>`;
}

/** The filter is made of radio buttons and style rules, so the page needs no script and can forbid all. */
function rowsToHtml({ findings, cleanViews }: AuditReport): string {
  const groups = [...findings, { check: "clean", views: cleanViews }].filter(({ views }) => views.length > 0);
  const choices = ["all", ...groups.map(({ check }) => check)].map(
    (name) =>
      `<label><input type="radio" name="filter" id="only-${name}"${name === "all" ? " checked" : ""}> ${name}</label>`,
  );
  const rules = groups.map(({ check }) => `body:has(#only-${check}:checked) article:not(.${check}){display:none}`);
  const articles = groups.flatMap(({ check, views }) =>
    views.map(
      (view) => `<article class="${check}">${viewToHtml({ ...view, title: `${view.title}: ${check}` })}</article>`,
    ),
  );
  return `<style>${rules.join("")}</style><p>${choices.join(" ")}</p>${legendToHtml(groups.flatMap(({ views }) => views))}${articles.join("\n")}`;
}

/** An audit's report as one page that needs no other file and runs no script. */
export function reportToHtml(report: AuditReport): string {
  return `<!doctype html>
<html lang="en" class="tp"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Label audit</title><style>${VIEW_STYLE}${PAGE_STYLE}</style></head><body>
<h1>Label audit: ${describeVerdict(report)}</h1>${paragraphs([describeTotals(report), ...describeSkipped(report)])}
${report.findings.map(findingToHtml).join("\n")}
<h2>Lengths in tokens</h2>${paragraphs([describeLengths(report)])}${plotToHtml(report)}${paragraphs(describeCuts(report))}
<h2>Rows</h2>${rowsToHtml(report)}
</body></html>
`;
}
