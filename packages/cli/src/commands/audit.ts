import { findInputs, writeWholeFile } from "@x/dataset-io";
import type { AuditReport, CheckName } from "@x/label-debug";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import type { Command } from "commander";
import {
  addColorFlags,
  addInputFlags,
  type CliCommand,
  type ColorFlags,
  consumeRows,
  dataError,
  integerFrom,
  printWarning,
  protectInputs,
  type RowFlags,
  usesColor,
} from "../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../tokenizer-flags.js";
import { loadChatEncoder } from "./chat/label-flags.js";
import { addTemplateFlags, type TemplateFlags } from "./chat/template-flags.js";
import { TOKEN_COLUMNS } from "./token-columns.js";

interface AuditFlags extends RowFlags, TokenizerFlags, TemplateFlags, ColorFlags {
  readonly json?: boolean;
  readonly html?: string;
  readonly ignore?: readonly CheckName[];
  readonly maxLength?: number;
}

/** `tokenprep audit`. */
export const audit: CliCommand<AuditFlags> = {
  name: "audit",
  summary: "Check every row of a tokenized dataset for faults in its labels",
  details: "The exit status is 1 if there is an error.",
  examples: ["tokenprep audit train.parquet --tokenizer Qwen/Qwen3-8B --html report.html"],

  addFlags(command: Command): void {
    const addNames = (text: string, earlier: string[] = []): string[] => [
      ...earlier,
      ...text.split(",").map((name) => name.trim()),
    ];
    command
      .option("--json", "print the report as one JSON object")
      .option("--html <file>", "also write the report as a page")
      .option("--ignore <checks>", "switch checks off, such as prompt-trained,duplicates", addNames)
      .option("--max-length <n>", "the longest input that the model takes (default: the tokenizer's)", integerFrom(1));
    addColorFlags(command);
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addInputFlags(command);
  },

  async run(inputs: string[], flags: AuditFlags): Promise<void> {
    const { createAuditor, reportToHtml, reportToText } = await import("@x/label-debug");
    protectInputs(inputs, { "--html": flags.html });
    const tokenizer = await loadFlaggedTokenizer(flags);
    tokenizer.warnings.forEach(printWarning);
    const auditor = createAuditor(tokenizer, { ...flags, turnMarkers: await readTurnMarkers(tokenizer, flags) });
    const namesFiles = (await findInputs(inputs)).length > 1;
    await consumeRows(inputs, flags, {
      input: { jsonColumns: TOKEN_COLUMNS },
      take: (row, { place }) => auditor.add(row, namesFiles ? place : { row: place.row }),
    });
    const report = auditor.report();
    if (report.rows === 0 && !flags.shard) throw dataError("there are no rows to audit");
    if (flags.html !== undefined) writeWholeFile(flags.html, reportToHtml(report));
    process.stdout.write(`${flags.json ? reportToJson(report) : reportToText(report, { color: usesColor(flags) })}\n`);
    if (report.findings.some(({ severity }) => severity === "error")) process.exitCode = 1;
  },
};

async function readTurnMarkers(tokenizer: Tokenizer, flags: AuditFlags): Promise<TurnMarkers | undefined> {
  if (flags.template === undefined && tokenizer.config.chatTemplates.default === undefined) return undefined;
  return (await loadChatEncoder(tokenizer, flags)).describeTemplate().turnMarkers;
}

function reportToJson({ rows, tokens, trainedTokens, findings, skipped, lengths }: AuditReport): string {
  const brief = findings.map(({ views: _, excerpt, ...finding }) => ({
    ...finding,
    excerpt: excerpt.map(({ text }) => text).join(""),
  }));
  return JSON.stringify({ rows, tokens, trainedTokens, findings: brief, skipped, lengths });
}
