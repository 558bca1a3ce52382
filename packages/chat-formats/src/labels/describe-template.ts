// What probing found, for users and for the audit.
import { type Notice, notice, option, phrase } from "@x/contracts";
import type { TurnMarkers } from "@x/tokenizer-adapter";
import type { Dialect } from "../templates/dialect.js";
import type { Feature } from "../templates/renderer.js";
import type { ProbedTemplate } from "./find-spans.js";
import type { TurnStyle } from "./turn-style.js";

/** What probing a template found. */
export interface TemplateFacts extends Dialect {
  /** Whether a `<think>` block in the last turn's content is printed. */
  readonly keepsThinkBlock: boolean;
  /** For `@x/label-debug`'s audit. */
  readonly turnMarkers: TurnMarkers;
  /** Whether the stop token is the next turn's header, and so is added after the last turn. */
  readonly appendsStopToken: boolean;
  /** What the template leaves out or refuses, such as `"earlier reasoning"`. */
  readonly drops: readonly string[];
  /** Why a model that is trained with it might not stop. */
  readonly notices: readonly Notice[];
}

const LISTED: readonly Feature[] = [
  "system message",
  "reasoning",
  "earlier reasoning",
  "tool definitions",
  "tool calls",
  "text beside a tool call",
  "tool results",
];

export function describeTemplate({ renderer, style }: ProbedTemplate): TemplateFacts {
  const { thinkBlock, ...dialect } = renderer.dialect;
  return {
    ...dialect,
    keepsThinkBlock: thinkBlock.answer === "kept" || thinkBlock.call === "kept",
    turnMarkers: style.markers,
    appendsStopToken: style.afterAnswer.appended !== undefined,
    drops: LISTED.filter((feature) => !renderer.shows(feature)),
    notices: noticeStops(style),
  };
}

function noticeStops({ stopTokens, undeclaredStopTokens }: TurnStyle): Notice[] {
  if (stopTokens.length === 0) {
    const fault = phrase`the template ends answers with no token of this tokenizer's own, so the model will learn no stop token`;
    return [
      notice("no-stop-token", phrase`${fault}. Use another ${option("template")}, or add its token to the tokenizer`),
    ];
  }
  return undeclaredStopTokens.map((stop) =>
    notice(
      "undeclared-stop-token",
      phrase`answers end in ${stop}, at which this model does not stop. After training, add it to eos_token_id in generation_config.json`,
      { subject: stop },
    ),
  );
}
