import { TOKEN_COLUMNS } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { AuditReport, CheckName } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { openSource, pathsOf } from "../inputs/inputs.js";
import { TEMPLATE_OPTIONS } from "../options/chat.js";
import { choice, count, isText, type Kind, SWITCH, splitAtCommas, TEXT, TEXTS } from "../options/kinds.js";
import { type Given, optional, valuesOf } from "../options/option.js";
import { COLOR_OPTIONS } from "../options/printing.js";
import { INPUT_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS, type TokenizerOptions } from "../options/tokenizer.js";
import { dataError } from "../pipeline-error.js";
import { defineJob } from "../run/define-job.js";
import type { JobThread } from "../run/mapping.js";
import type { Report } from "../run/report.js";
import { visitRows } from "../run/run-rows.js";
import { loadChat } from "../setup/chat.js";
import { openTokenizer } from "../setup/tokenizer.js";

const OPTIONS = {
  html: optional(TEXT, "also write the report as a page", { path: "written" }),
  ignore: optional(
    { ...TEXTS, parse: (text, earlier = []) => [...earlier, ...splitAtCommas(text)] } as Kind<readonly CheckName[]>,
    "switch checks off, such as prompt-trained,duplicates",
    { placeholder: "checks" },
  ),
  maxLength: optional(count(1), "the longest input that the model takes", { otherwise: "the tokenizer's" }),
  pictureToken: optional(TEXTS, "a picture's token whose name does not say so"),
  paddingSide: optional(
    choice("left", "right"),
    "left if question-answering rows have their context first, and no padding to tell by",
  ),
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  ...INPUT_OPTIONS,
};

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
  options: OPTIONS,
  purpose: "other",

  async run(options, run): Promise<Report & { readonly audit: AuditReport }> {
    const tokenizer = await openTokenizer(options, run);
    const { createAuditor, reportToHtml } = await import("@x/label-debug");
    const { html, ignore, maxLength, paddingSide, pictureToken } = options;
    const auditor = createAuditor(tokenizer, {
      ignore,
      maxLength,
      paddingSide,
      pictureTokens: pictureToken,
      turnMarkers: await readTurnMarkers(tokenizer, options, run),
    });
    const { files } = await openSource(options, {});
    const report = await visitRows(
      {
        input: { jsonColumns: TOKEN_COLUMNS },
        visit: (row, { place }) => auditor.add(row, files.length > 1 ? place : { row: place.row }),
      },
      options,
      run,
    );
    const audit = auditor.report();
    if (audit.rows === 0 && !options.shard) throw dataError("there are no rows to audit");
    if (html !== undefined) {
      const inputs = pathsOf(options.inputs).map((path) => (path === "-" ? "standard input" : path));
      writeWholeFile(html, reportToHtml(audit, { inputs, tokenizer: nameTokenizer(options) }));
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
  if (options.template === undefined && tokenizer.config.chatTemplates.default === undefined) return undefined;
  const { chat, loaded } = await loadChat(valuesOf(TEMPLATE_OPTIONS, options), thread);
  return chat.createEncoder(tokenizer, loaded).describeTemplate().turnMarkers;
}
