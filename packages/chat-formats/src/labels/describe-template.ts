// What probing found, for users and for the audit.
import { isProblem, type Notice, notice, option, phrase } from "@x/contracts";
import type { TurnMarkers } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import type { Dialect } from "../templates/dialect.js";
import { ANSWER, CALL, QUESTION, RESULT, SYSTEM, THINKING, TOOLS } from "../templates/probes.js";
import type { Chat, Feature } from "../templates/renderer.js";
import type { ProbedTemplate, Switch } from "./probed-template.js";
import { Prober } from "./prober.js";
import { serveTurns } from "./serve-turns.js";
import { learnSpelling, type ReplySpelling } from "./spelling.js";
import { thinkingMode } from "./thinking.js";
import { distinct, type TurnStyle } from "./turn-style.js";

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
  /** Whether some conversations need several samples, since a turn is printed otherwise once more turns follow. */
  readonly rewritesHistory: boolean;
  /** The variable, and its value, that turns thinking on. */
  readonly thinkingSwitch?: Switch;
  /** The variable, and its value, that keeps the reasoning of earlier turns, which saves samples. */
  readonly historySwitch?: Switch;
  /** How a reply is spelled. */
  readonly spelling: ReplySpelling;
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

/** Every run asks for the notices, so what takes many probes is found only when it is read. */
export function describeTemplate(template: ProbedTemplate): TemplateFacts {
  const { renderer, style } = template;
  const { thinkBlock, blockTags: _tags, joinsCallText: _joins, ...dialect } = renderer.dialect;
  return {
    ...dialect,
    keepsThinkBlock: thinkBlock.answer === "kept" || thinkBlock.call === "kept",
    get turnMarkers(): TurnMarkers {
      return findMarkers(template);
    },
    appendsStopToken: style.afterAnswer.appended !== undefined,
    drops: LISTED.filter((feature) => !renderer.shows(feature)),
    get rewritesHistory(): boolean {
      return HISTORIES.some((chat) => isSplit(template, chat));
    },
    get thinkingSwitch(): Switch | undefined {
      return template.thinkingSwitches().at(0);
    },
    get historySwitch(): Switch | undefined {
      return template.historySwitch();
    },
    get spelling(): ReplySpelling {
      return learnSpelling(renderer, template.header(), template.reasoning(), style);
    },
    notices: noticeStops(style),
  };
}

export function findMarkers(template: ProbedTemplate): TurnMarkers {
  const { style, tokenizer } = template;
  const switches = template.thinkingSwitches();
  const modes = switches.flatMap(({ name }) => [true, false].map((value) => template.switched({ name, value })));
  const stopIds = template.stopIds();
  return {
    ...style.markers,
    assistantHeaders: distinct([template, ...modes].flatMap(findHeaders)),
    reasoningEnds: distinct([...(style.markers.reasoningEnds ?? []), template.reasoning().closer]),
    promptEndings: distinct([template, ...modes].flatMap(findPromptEndings)),
    lastStopTokens: style.stopTokens.filter((stop) => stopIds.includes(tokenizer.tokenToId(stop) ?? -1)),
  };
}

const HISTORIES: readonly Chat[] = [
  { messages: [QUESTION, ANSWER, QUESTION, ANSWER] },
  { messages: [SYSTEM, QUESTION, ANSWER, QUESTION, ANSWER] },
  { messages: [QUESTION, THINKING, QUESTION, THINKING] },
  { messages: [QUESTION, CALL, RESULT, ANSWER, { ...QUESTION, content: "Thanks" }, ANSWER], tools: TOOLS },
];

function isSplit(template: ProbedTemplate, chat: Chat): boolean {
  const wanted = [...chat.messages.keys()].filter((at) => chat.messages[at].role === "assistant");
  try {
    const mode = thinkingMode(template, chat.messages.includes(THINKING));
    return serveTurns(mode.template, chat, wanted, undefined).chats.length > 1;
  } catch (error) {
    if (isProblem(error)) return false;
    throw error;
  }
}

/** A prompt may stop at a result's closing token, although the history has a header there. That token then is one. */
function findHeaders(template: ProbedTemplate): (string | undefined)[] {
  const { assistantHeaders, stopTokens } = template.style.markers;
  const ending = findPromptEnding(template, [QUESTION, CALL, RESULT]);
  const closer = new Prober(template.renderer, template.tokenizer).leadingControl(ending);
  const isKnown = [...assistantHeaders, ...stopTokens].some((text) => ending.startsWith(text.trim()));
  return [...assistantHeaders, isKnown ? undefined : closer];
}

function findPromptEndings(template: ProbedTemplate): string[] {
  return [[QUESTION], [QUESTION, CALL, RESULT], [SYSTEM]].map((messages) => findPromptEnding(template, messages));
}

/** It starts at its header or, lacking one, at the last token of the turn before, whose other text may be a call's id. */
function findPromptEnding({ renderer, tokenizer, style }: ProbedTemplate, messages: readonly Message[]): string {
  const prober = new Prober(renderer, tokenizer);
  const [closing, tail] = [false, true].map((isAsked) => prober.after(messages, messages.length - 1, isAsked));
  const starts = [...style.markers.assistantHeaders, prober.controlsIn(closing).at(-1) ?? tail];
  return tail.slice(starts.map((text) => tail.lastIndexOf(text.trim())).find((at) => at >= 0));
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
