import { TOKEN_COLUMNS } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { AuditReport, CheckName, QaRowOptions } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { INPUT_OPTIONS, type InputOptions, openSource, pathsOf } from "../inputs/inputs.js";
import { protectInputs } from "../outputs/outputs.js";
import { dataError } from "../pipeline-error.js";
import type { JobThread } from "../run/job.js";
import { choice, count, isText, type OptionRules, TEXT, TEXTS } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { type Run, withRun } from "../run/run.js";
import { visitRows } from "../run/run-job.js";
import { openChatEncoder } from "../setup/labels.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `auditRows`. */
export interface AuditRowsOptions extends InputOptions, TokenizerOptions, ChatTemplateOptions, QaRowOptions {
  /** A file for the audit as a page. */
  readonly html?: string;
  /** Checks to switch off. */
  readonly ignore?: readonly CheckName[];
  /** The longest input that the model takes. Default: the tokenizer's. */
  readonly maxLength?: number;
  /** Added tokens that stand for pictures, beside those whose names say so, such as `<|image_pad|>`. */
  readonly pictureToken?: readonly string[];
}

/** The run's report, with what the audit found. */
export type AuditedRows = Report & { readonly audit: AuditReport };

const OPTIONS: OptionRules<AuditRowsOptions> = {
  ...INPUT_OPTIONS,
  ...TOKENIZER_OPTIONS,
  ...TEMPLATE_OPTIONS,
  html: TEXT,
  ignore: TEXTS,
  maxLength: count(1),
  paddingSide: choice("left", "right"),
  pictureToken: TEXTS,
};

/**
 * Checks every row of a tokenized dataset for faults in its labels, as `tokenprep audit` does.
 *
 * @example
 * const { audit } = await auditRows({ inputs: ["train.parquet"], tokenizer: "Qwen/Qwen3-8B" });
 * audit.findings; // []
 */
export function auditRows(options: AuditRowsOptions): Promise<AuditedRows> {
  return withRun(OPTIONS, options, async (run) => {
    protectInputs(pathsOf(options.inputs), { html: options.html });
    return auditWith(await openTokenizer(options, run), options, run);
  });
}

async function auditWith(tokenizer: Tokenizer, options: AuditRowsOptions, run: Run): Promise<AuditedRows> {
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
}

/** A page is passed around, so a URL loses its query, which may hold a signature. */
function nameTokenizer({ tokenizer, revision }: TokenizerOptions): string | undefined {
  if (!isText(tokenizer) && !(tokenizer instanceof URL)) return undefined;
  const name = String(tokenizer).replace(/^(https?:[^?]*)\?.*/, "$1");
  return revision === undefined ? name : `${name} at ${revision}`;
}

async function readTurnMarkers(
  tokenizer: Tokenizer,
  options: ChatTemplateOptions,
  thread: JobThread,
): Promise<TurnMarkers | undefined> {
  if (options.template === undefined && tokenizer.config.chatTemplates.default === undefined) return undefined;
  return (await openChatEncoder(tokenizer, options, thread)).describeTemplate().turnMarkers;
}
