// The page opens on the verdict, then says for each fault what it is and how to fix it. Long lists and examples are
// folded. It has no script, so it can forbid all, and its size has a bound: 1,000 row numbers and three examples a check.
import { type OptionNames, optionChecks } from "@x/contracts";
import type { AuditReport, Finding } from "../audit/report.js";
import { LabelError } from "../label-error.js";
import type { RowView } from "../view/row-view.js";
import { escapeHtml, legendToHtml, tokensToHtml, VIEW_STYLE, viewToHtml } from "./views-to-html.js";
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

/** Options of `reportToHtml`: what the page says was audited. */
export interface ReportPageOptions {
  /** The names of the audited files. */
  readonly inputs?: readonly string[];
  /** The tokenizer's name or path. */
  readonly tokenizer?: string;
}

const INPUTS_SHOWN = 5;
const ROWS_UNFOLDED = 30;

const PAGE_STYLE = `
html{--error:#c62828;--warning:#8a6100;--good:#1a7f37;--card:#f6f8fa}
@media(prefers-color-scheme:dark){html{--error:#ff8a80;--warning:#e3b341;--good:#56d364;--card:#1b1f24}}
body{font:15px/1.5 system-ui,sans-serif;max-width:900px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}
h1{font-size:24px;line-height:1.25;margin:0 0 10px}h1 small{display:block;font-size:14px}h2{font-size:17px;margin:0 0 4px}p{margin:6px 0}
h1.error,.error .severity{color:var(--error)}h1.warning,h1.unchecked,.warning .severity{color:var(--warning)}h1.good{color:var(--good)}
dl{display:grid;grid-template-columns:auto minmax(0,1fr);gap:3px 14px;margin:8px 0}dt{color:var(--dim);white-space:nowrap}dd{margin:0}
code{font:13px ui-monospace,Menlo,Consolas,monospace}
section{margin:18px 0;padding:12px 16px;border:1px solid var(--edge);border-radius:8px}
.finding{background:var(--card)}.finding.error{border-left:5px solid var(--error)}.finding.warning{border-left:5px dotted var(--warning)}
.tp .tokens{background:Canvas;margin-bottom:8px}.tp h2+.tokens{white-space:normal}
.name{color:var(--dim);margin:0 0 2px}.severity{font-weight:700;text-transform:capitalize}
summary{cursor:pointer;color:var(--line);padding:4px 0}.rows{max-height:16em;overflow-y:auto}
.plot{width:100%;font-size:12px;border-spacing:0 2px;font-variant-numeric:tabular-nums}
.plot th,.plot td{font-weight:400;text-align:right;white-space:nowrap;padding:0 8px 0 0}.plot th{color:var(--dim)}
.plot td:last-child{width:100%;padding:0}.plot div{height:12px;background:var(--line)}
@media(max-width:480px){section{padding:10px}.finding dl{display:block}.finding dt{margin-top:6px}}`;

const REPORT_PAGE_OPTIONS: OptionNames<ReportPageOptions> = { inputs: true, tokenizer: true };

/** An audit's report as one page that needs no other file and runs no script. */
export function reportToHtml(report: AuditReport, options: ReportPageOptions = {}): string {
  const check = optionChecks(LabelError);
  const { inputs = [], tokenizer } = check.known(options, REPORT_PAGE_OPTIONS);
  if (typeof (tokenizer ?? "") !== "string") check.fail("tokenizer", tokenizer, "its name or path, as text");
  if (!Array.isArray(inputs) || inputs.some((name) => typeof name !== "string")) {
    check.fail("inputs", inputs, "a list of the files' names");
  }
  const { verdict, findings, cleanViews } = report;
  const more = inputs.length > INPUTS_SHOWN ? `, and ${grouped(inputs.length - INPUTS_SHOWN)} more` : "";
  const subject = termsToHtml({
    [inputs.length > 1 ? "Files" : "File"]: asText(inputs.slice(0, INPUTS_SHOWN).join(", ") + more),
    Tokenizer: asText(tokenizer ?? ""),
    Size: `${asText(describeTotals(report))}. Rows count from 0.`,
  });
  const excerpts = findings.map(({ excerpt }) => ({ parts: [{ tokens: excerpt }] }));
  const gaps = paragraphs(describeSkipped(report));
  const skipped = gaps && `<section><h2>What was not checked</h2>${gaps}</section>`;
  return `<!doctype html>
<html lang="en" class="tp"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Label audit</title><style>${VIEW_STYLE}${PAGE_STYLE}</style></head><body>
<h1 class="${escapeHtml(verdict.level)}"><small>Label audit</small> ${asText(verdict.text)}</h1>${subject}
${legendToHtml([...excerpts, ...findings.flatMap(({ views }) => views), ...cleanViews])}
${verdict.level === "unchecked" ? skipped : ""}
${findings.map(findingToHtml).join("\n")}
${verdict.level === "unchecked" ? "" : skipped}
${cleanViews.length === 0 ? "" : `<section id="clean"><h2>Rows with no finding</h2>${examplesToHtml(cleanViews)}</section>`}
<section><h2>Lengths in tokens</h2>${paragraphs([describeLengths(report)])}${plotToHtml(report)}${paragraphs(describeCuts(report))}</section>
</body></html>
`;
}

function findingToHtml(finding: Finding): string {
  const { check, severity, count, problem, cause, fix, excerpt, views } = finding;
  const name = `<span class="severity">${asText(severity)}</span> <code>${asText(check)}</code>`;
  const advice = termsToHtml({
    Expected: finding.expected ? `<code>${asText(describeExpected(finding))}</code>` : "",
    Fix: withCode(fix),
    "Likely cause": withCode(cause),
    Rows: rowsToHtml(nameRows(finding), count),
    "Source rows": rowsToHtml(nameSources(finding), count),
  });
  return `<section class="finding ${escapeHtml(severity)}" id="${escapeHtml(check)}">
<p class="name">${name}${count > 0 ? ` in ${plural(count, "row")}` : ""}</p><h2>${asText(problem)}</h2>
${excerpt.length > 0 ? tokensToHtml(excerpt) : ""}${advice}${examplesToHtml(views)}</section>`;
}

function rowsToHtml(names: readonly string[], count: number): string {
  const list = asText(names.join(", "));
  if (names.length <= ROWS_UNFOLDED) return list;
  const summary = names.length < count ? `The first ${grouped(names.length)}` : `All ${grouped(names.length)}`;
  return `<details><summary>${summary}</summary><p class="rows">${list}</p></details>`;
}

function examplesToHtml(views: readonly RowView[]): string {
  if (views.length === 0) return "";
  return `<details><summary>See ${plural(views.length, "example")}</summary>${views.map(viewToHtml).join("")}</details>`;
}

/** The bars lie on their sides, so that their labels fit at any width. */
function plotToHtml(report: AuditReport): string {
  const bars = barsOf(report).map(({ name, count, share }) => {
    const bar = `<div style="width:${Math.ceil(100 * share)}%"></div>`;
    return `<tr><th>${name}</th><td>${grouped(count)}</td><td>${bar}</td></tr>`;
  });
  return `<table class="plot" aria-label="The number of sequences of each length">${bars.join("")}</table>`;
}

/** Terms with their descriptions, which are HTML already. One with no description is left out. */
function termsToHtml(terms: Readonly<Record<string, string>>): string {
  const entries = Object.entries(terms).filter(([, html]) => html !== "");
  return `<dl>${entries.map(([term, html]) => `<dt>${term}</dt><dd>${html}</dd>`).join("")}</dl>`;
}

function paragraphs(lines: readonly string[]): string {
  return lines.map((line) => `<p>${asText(line)}</p>`).join("");
}

function withCode(text: string): string {
  return asText(text).replace(/`([^`]+)`/g, "<code>$1</code>");
}

function asText(text: string): string {
  return escapeHtml(visibleText(text));
}
