import { TOKEN_COLUMNS } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { AuditReport, CheckName } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { dataError } from "../pipeline-error.js";
import { INPUT_OPTIONS, type InputOptions, openSource, pathsOf } from "../run/inputs.js";
import type { JobThread } from "../run/job.js";
import { count, type OptionRules, TEXT, TEXTS } from "../run/option-rules.js";
import { protectInputs } from "../run/outputs.js";
import type { Report } from "../run/report.js";
import { withRun } from "../run/run.js";
import { visitRows } from "../run/run-job.js";
import { openChatEncoder } from "../setup/labels.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `auditRows`. */
export interface AuditRowsOptions extends InputOptions, TokenizerOptions, ChatTemplateOptions {
  /** A file for the audit as a page. */
  readonly html?: string;
  /** Checks to switch off. */
  readonly ignore?: readonly CheckName[];
  /** The longest input that the model takes. Default: the tokenizer's. */
  readonly maxLength?: number;
}

const OPTIONS: OptionRules<AuditRowsOptions> = {
  ...INPUT_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  html: TEXT,
  ignore: TEXTS,
  maxLength: count(1),
};

/**
 * Checks every row of a tokenized dataset for faults in its labels, as `tokenprep audit` does.
 *
 * @example
 * const { audit } = await auditRows({ inputs: ["train.parquet"], tokenizer: "Qwen/Qwen3-8B" });
 * audit.findings; // []
 */
export function auditRows(options: AuditRowsOptions): Promise<Report & { readonly audit: AuditReport }> {
  return withRun(OPTIONS, options, async (run) => {
    const { createAuditor, reportToHtml } = await import("@x/label-debug");
    const { html, ignore, maxLength } = options;
    protectInputs(pathsOf(options.inputs), { html });
    const tokenizer = await openTokenizer(options, run);
    const auditor = createAuditor(tokenizer, {
      ignore,
      maxLength,
      turnMarkers: await readTurnMarkers(tokenizer, options, run),
    });
    const namesFiles = (await openSource(options, {})).files.length > 1;
    const report = await visitRows(
      {
        input: { jsonColumns: TOKEN_COLUMNS },
        visit: (row, { place }) => auditor.add(row, namesFiles ? place : { row: place.row }),
      },
      options,
      run,
    );
    const audit = auditor.report();
    if (audit.rows === 0 && !options.shard) throw dataError("there are no rows to audit");
    if (html !== undefined) writeWholeFile(html, reportToHtml(audit));
    return { ...report, audit };
  });
}

async function readTurnMarkers(
  tokenizer: Tokenizer,
  options: ChatTemplateOptions,
  thread: JobThread,
): Promise<TurnMarkers | undefined> {
  if (options.template === undefined && tokenizer.config.chatTemplates.default === undefined) return undefined;
  return (await openChatEncoder(tokenizer, options, thread)).describeTemplate().turnMarkers;
}
