import type { AuditReport } from "@x/label-debug";
import { type AuditRowsOptions, auditRows } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addColorFlags, type ColorFlags, usesColor } from "../flags/color.js";
import { integerFrom, repeated } from "../flags/parsers.js";
import { addQaRowFlags } from "../flags/qa-rows.js";
import { addInputFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runReading } from "../run.js";

interface AuditFlags extends FlagsOf<AuditRowsOptions>, ColorFlags {
  readonly json?: boolean;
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
      .option("--max-length <n>", "the longest input that the model takes (default: the tokenizer's)", integerFrom(1))
      .option("--picture-token <text>", "a picture's token whose name does not say so; give it many times", repeated);
    addQaRowFlags(command);
    addColorFlags(command);
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addInputFlags(command);
  },

  async run(inputs: string[], { json, color, ...flags }: AuditFlags): Promise<void> {
    const { reportToText } = await import("@x/label-debug");
    const { audit } = await runReading(auditRows, { ...flags, inputs });
    process.stdout.write(`${json ? reportToJson(audit) : reportToText(audit, { color: usesColor({ color }) })}\n`);
    if (audit.verdict.level === "error") process.exitCode = 1;
  },
};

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
