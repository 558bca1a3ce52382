import { spell } from "@x/contracts";
import { type DescribeTemplateOptions, describeTemplate } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand } from "../command.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runInTerminal } from "../run.js";
import { spellFlag } from "../text/errors.js";
import { printWarning, terminalSafe } from "../text/terminal.js";

interface DescribeFlags extends DescribeTemplateOptions {
  readonly json?: boolean;
}

const quoted = (texts: readonly string[]): string => texts.map((text) => JSON.stringify(text)).join(", ") || "none";

/** `tokenprep template`. */
export const template: CliCommand<DescribeFlags> = {
  name: "template",
  summary: "Show how a chat template ends turns, takes tool calls and what it drops",
  examples: ["tokenprep template --tokenizer Qwen/Qwen3-8B"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    addTemplateFlags(command);
    command.option("--json", "print one JSON object");
  },

  async run(_: string[], { json, ...flags }: DescribeFlags): Promise<void> {
    const facts = await runInTerminal(describeTemplate, flags);
    for (const { phrase } of facts.notices) printWarning(spell(phrase, spellFlag));
    const { stopTokens, assistantHeaders, promptHeaders } = facts.turnMarkers;
    const takesCalls = !facts.drops.includes("tool calls");
    const lines = Object.entries({
      "stop tokens": quoted(stopTokens) + (facts.appendsStopToken ? " (added after the last turn)" : ""),
      "assistant headers": quoted(assistantHeaders),
      "prompt headers": quoted(promptHeaders),
      content: facts.content,
      ...(takesCalls && { "tool arguments": facts.toolArguments, "tool call ids": facts.callIds }),
      reasoning: facts.reasoningField ?? "a <think> block in the content",
      "drops or refuses": facts.drops.join(", ") || "nothing",
    }).map(([name, value]) => terminalSafe(name.padEnd(19) + value));
    process.stdout.write(`${json ? JSON.stringify(facts) : lines.join("\n")}\n`);
  },
};
