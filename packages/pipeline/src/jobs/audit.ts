import { TOKEN_COLUMNS } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { AuditReport } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { openSource, pathsOf } from "../inputs/inputs.js";
import { AUDIT_OPTIONS, auditorOptionsOf, hasTemplate } from "../options/audit.js";
import { TEMPLATE_OPTIONS } from "../options/chat.js";
import { isText, SWITCH } from "../options/kinds.js";
import { type Given, optional, valuesOf } from "../options/option.js";
import { COLOR_OPTIONS } from "../options/printing.js";
import type { TokenizerOptions } from "../options/tokenizer.js";
import { dataError } from "../pipeline-error.js";
import { defineJob } from "../run/define-job.js";
import type { JobThread } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { visitRows } from "../run/run-rows.js";
import { loadChat } from "../setup/chat.js";
import { openTokenizer } from "../setup/tokenizer.js";

/**
 * Checks every row of a tokenized dataset for faults in its labels, as `tokenprep audit` does.
 *
 * @example
 * const { audit } = await auditRows({ inputs: ["train.parquet"], tokenizer: "Qwen/Qwen3-8B" });
 * audit.findings; // []
 */
export const auditRows = defineJob({
  name: "audit",
  help: "Check every row of a tokenized dataset for faults in its labels",
  details: "The exit status is 1 if there is an error.",
  examples: ["tokenprep audit train.parquet --tokenizer Qwen/Qwen3-8B --html report.html"],
  options: AUDIT_OPTIONS,
  purpose: "other",

  async run(options, run): Promise<Report & { readonly audit: AuditReport }> {
    const tokenizer = await openTokenizer(options, run);
    const { createAuditor, reportToHtml } = await import("@x/label-debug");
    const auditor = createAuditor(tokenizer, auditorOptionsOf(options, await readTurnMarkers(tokenizer, options, run)));
    const { files } = await openSource(options, {});
    const report = await visitRows(
      {
        input: { jsonColumns: TOKEN_COLUMNS },
        visit: (row, { place }) => void auditor.add(row, files.length > 1 ? place : { row: place.row }),
      },
      options,
      run,
    );
    const audit = auditor.report();
    if (audit.rows === 0 && !options.shard) throw dataError("there are no rows to audit");
    if (options.html !== undefined) {
      const inputs = pathsOf(options.inputs).map((path) => (path === "-" ? "standard input" : path));
      writeWholeFile(options.html, reportToHtml(audit, { inputs, tokenizer: nameTokenizer(options) }));
    }
    return { ...report, audit };
  },

  printOptions: { json: optional(SWITCH, "print the report as one JSON object"), ...COLOR_OPTIONS },
  async print({ audit }, { json, color }): Promise<string> {
    return json ? reportToJson(audit) : (await import("@x/label-debug")).reportToText(audit, { color });
  },
  display: async ({ audit }) => (await import("@x/label-debug")).reportToHtml(audit),
  fails: ({ audit }) => audit.verdict.level === "error",
});

function reportToJson({
  verdict,
  rows,
  errorRows,
  tokens,
  trainedTokens,
  findings,
  skipped,
  lengths,
}: AuditReport): string {
  const brief = findings.map(({ views: _, excerpt, ...finding }) => ({
    ...finding,
    excerpt: excerpt.map(({ text }) => text).join(""),
  }));
  return JSON.stringify({ verdict, rows, errorRows, tokens, trainedTokens, findings: brief, skipped, lengths });
}

/** A page is passed around, so a URL loses its query, which may hold a signature. */
function nameTokenizer({ tokenizer, revision }: TokenizerOptions): string | undefined {
  if (!isText(tokenizer) && !(tokenizer instanceof URL)) return undefined;
  const name = String(tokenizer).replace(/^(https?:[^?]*)\?.*/, "$1");
  return revision === undefined ? name : `${name} at ${revision}`;
}

async function readTurnMarkers(
  tokenizer: Tokenizer,
  options: Given<typeof TEMPLATE_OPTIONS>,
  thread: JobThread,
): Promise<TurnMarkers | undefined> {
  if (!hasTemplate(tokenizer, options)) return undefined;
  const { chat, loaded } = await loadChat(valuesOf(TEMPLATE_OPTIONS, options), thread);
  return chat.createEncoder(tokenizer, loaded).describeTemplate().turnMarkers;
}
