import type { ChatEncoder, ResponseTemplate } from "@x/chat-formats";
import { TEMPLATE_OPTIONS } from "../options/chat.js";
import { SWITCH } from "../options/kinds.js";
import { optional } from "../options/option.js";
import { JSON_OPTIONS } from "../options/printing.js";
import { spellFlag } from "../options/spelling.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { defineJob } from "../run/define-job.js";
import { loadChat } from "../setup/chat.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { terminalSafe } from "../text.js";

type TemplateFacts = ReturnType<ChatEncoder["describeTemplate"]> & {
  /** Set if the option of that name is. */
  readonly responseTemplate?: ResponseTemplate["template"];
};

const quoted = (texts: readonly string[]): string => texts.map((text) => JSON.stringify(text)).join(", ") || "none";

function spellVariable({ name, value }: NonNullable<TemplateFacts["thinkingSwitch"]>): string {
  return spellFlag({ option: "var", value: { [name]: String(value) } });
}

/** How a chat template ends turns, takes tool calls and what it drops, as `tokenprep template` shows. */
export const describeTemplate = defineJob({
  name: "template",
  help: "Show how a chat template ends turns, takes tool calls and what it drops",
  examples: ["tokenprep template --tokenizer Qwen/Qwen3-8B"],
  options: {
    responseTemplate: optional(SWITCH, "print the response_template with which transformers 5 parses replies"),
    ...TOKENIZER_OPTIONS,
    ...TEMPLATE_OPTIONS,
  },
  purpose: "other",

  async run(options, run): Promise<TemplateFacts> {
    const { chat, loaded } = await loadChat(options, run);
    const encoder = chat.createEncoder(await openTokenizer(options, run), loaded);
    const facts = encoder.describeTemplate();
    for (const found of facts.notices) run.notify(found);
    if (!options.responseTemplate) return facts;
    const { template, notices } = encoder.responseTemplate();
    for (const found of notices) run.notify(found);
    return Object.assign(facts, { responseTemplate: template });
  },

  printOptions: JSON_OPTIONS,
  print(facts, { json }): string {
    if (facts.responseTemplate) return JSON.stringify(facts.responseTemplate, null, json ? undefined : 2);
    if (json) return JSON.stringify(facts);
    const { stopTokens, assistantHeaders, promptHeaders, promptEndings = [] } = facts.turnMarkers;
    const { thinkingSwitch, historySwitch } = facts;
    const takesCalls = !facts.drops.includes("tool calls");
    const lines = Object.entries({
      "stop tokens": quoted(stopTokens) + (facts.appendsStopToken ? " (added after the last turn)" : ""),
      "assistant headers": quoted(assistantHeaders),
      "prompt headers": quoted(promptHeaders),
      "prompts end in": quoted(promptEndings),
      "rewrites history": facts.rewritesHistory ? "yes, so some rows give several samples" : "no",
      ...(thinkingSwitch && { "thinks with": spellVariable(thinkingSwitch) }),
      ...(historySwitch && { "keeps reasoning": `with ${spellVariable(historySwitch)}` }),
      content: facts.content,
      ...(takesCalls && { "tool arguments": facts.toolArguments, "tool call ids": facts.callIds }),
      reasoning: facts.reasoningField ?? "a <think> block in the content",
      "drops or refuses": facts.drops.join(", ") || "nothing",
    }).map(([name, value]) => terminalSafe(name.padEnd(19) + value));
    return lines.join("\n");
  },
});
