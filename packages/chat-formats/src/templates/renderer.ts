// A renderer is a compiled template with its dialect. It renders conversations, and probes to learn what it can show.
import { isProblem, option, type Phrase, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import type { Rendered } from "../jinja/compile.js";
import { fromJson, type Value } from "../jinja/values/value.js";
import { adaptMessages, adaptTools, type ProbedDialect } from "./dialect.js";
import type { Origin, TracedText } from "./origin.js";
import * as probes from "./probes.js";

/** A compiled template that has all its variables but these three. */
export interface BoundTemplate {
  readonly source: string;
  render(messages: Value, tools: Value, addGenerationPrompt: boolean): Rendered;
}

export type Chat = Pick<Conversation, "messages" | "tools">;

/** Renders the first so many messages of one conversation. */
export type RenderMessages = (count: number, addGenerationPrompt?: boolean) => TracedText;

const { ANSWER, CALL, QUESTION, RESULT, SYSTEM, THINKING } = probes;

/** What a template may be unable to show: a probe that has the feature, and the data by which it is seen. */
const FEATURES = {
  "system message": [[SYSTEM, QUESTION, ANSWER], { message: 0, field: "content" }],
  reasoning: [[QUESTION, THINKING], { message: 1, field: "reasoning" }],
  "earlier reasoning": [[QUESTION, THINKING, QUESTION, ANSWER], { message: 1, field: "reasoning" }],
  "reasoning beside a tool call": [[QUESTION, probes.THINKING_CALL], { message: 1, field: "reasoning" }],
  "tool definitions": [[QUESTION, CALL], { message: -1, field: "tool" }],
  "tool calls": [[QUESTION, CALL], { message: 1, field: "callName", call: 0 }],
  "parallel tool calls": [[QUESTION, probes.TWO_CALLS], { message: 1, field: "callName", call: 1 }],
  "text beside a tool call": [[QUESTION, probes.TEXT_AND_CALL], { message: 1, field: "content" }],
  "tool results": [[QUESTION, CALL, RESULT, ANSWER], { message: 2, field: "content" }],
  "two turns of one speaker": [[QUESTION, QUESTION, ANSWER, ANSWER], { message: 3, field: "content" }],
} satisfies Record<string, [Message[], Origin]>;

export type Feature = keyof typeof FEATURES;

export class Renderer {
  private readonly shown = new Map<Feature, boolean>();
  private hasPlaceholder: boolean | undefined = undefined;

  constructor(
    readonly template: BoundTemplate,
    readonly dialect: ProbedDialect,
  ) {}

  /** Adapts a conversation once, for all its renders. */
  prepare({ messages, tools }: Chat): RenderMessages {
    const adapted = adaptMessages(messages, this.dialect);
    const inPrompts = this.dialect.reasoningPart ? adaptMessages(messages, this.dialect, true) : adapted;
    const adaptedTools = adaptTools(tools);
    return (count, addGenerationPrompt = false): TracedText => {
      const chosen = (addGenerationPrompt ? inPrompts : adapted).slice(0, count);
      try {
        return this.template.render(chosen, adaptedTools, addGenerationPrompt) as TracedText;
      } catch (error) {
        throw isRefusal(error) ? this.explain(error, messages) : error;
      }
    };
  }

  /** Renders a probe, with tools or a system message if the template insists; nothing if it refuses all the same. */
  probe(messages: readonly Message[], addGenerationPrompt = false, hasTools = false): TracedText | undefined {
    const adapted = adaptMessages(messages, this.dialect, addGenerationPrompt);
    const needsTools = hasTools || messages.some(({ toolCalls }) => toolCalls);
    for (const lead of [[], [fromJson({ role: "system", content: SYSTEM.content })]]) {
      for (const tools of needsTools ? [probes.TOOLS] : [undefined, probes.TOOLS]) {
        try {
          return this.template.render([...lead, ...adapted], adaptTools(tools), addGenerationPrompt) as TracedText;
        } catch (error) {
          if (!isRefusal(error)) throw error;
        }
      }
    }
    return undefined;
  }

  shows(feature: Feature): boolean {
    if (!this.shown.has(feature)) {
      const [messages, { message, field, call }]: [Message[], Origin] = FEATURES[feature];
      const isShown = this.probe(messages)?.marks.some(
        ({ start, end, source }) =>
          start < end && source.message === message && source.field === field && source.call === call,
      );
      this.shown.set(feature, isShown ?? false);
    }
    return this.shown.get(feature) as boolean;
  }

  /** A template for text alone refuses a list of parts, prints it as Python would, or passes over the picture. */
  showsPictures(): boolean {
    if (this.hasPlaceholder === undefined) {
      const [text = "", without] = [probes.PICTURE, QUESTION].map((question) => this.probe([question])?.text);
      this.hasPlaceholder = text !== without && text.includes(QUESTION.content) && !/\{["']type["']/.test(text);
    }
    return this.hasPlaceholder;
  }

  /** What these messages have that the template cannot show, with the remedy. */
  diagnose(messages: readonly Message[]): Phrase | undefined {
    if (messages.some(({ images }) => images?.length) && !this.showsPictures())
      return phrase`this template shows no pictures. Use the ${option("template")} of a model that takes them`;
    const hasCalls = (least: number): boolean => messages.some(({ toolCalls = [] }) => toolCalls.length >= least);
    const hasResults = messages.some(({ role }) => role === "tool");
    if ((hasCalls(1) && this.lacks("tool calls")) || (hasResults && this.lacks("tool results")))
      return phrase`this template has no tool support. Use one that has, such as ${option("template", "chatml")}`;
    if (hasCalls(2) && this.shows("tool calls") && !this.shows("parallel tool calls"))
      return phrase`this template shows one call a turn. Give each call its own turn with ${option("sequentialCalls")}`;
    if (messages[0]?.role === "system" && !this.probe([SYSTEM, QUESTION]) && this.probe([QUESTION]))
      return phrase`this template takes no system message. Move it into the first question, or use another ${option("template")}`;
    const repeats = ({ role }: Message, at: number): boolean => role !== "tool" && role === messages[at - 1]?.role;
    if (messages.some(repeats) && !this.shows("two turns of one speaker"))
      return phrase`this template wants the speakers to alternate. Join their turns with ${option("mergeTurns")}`;
    return undefined;
  }

  /** A probe may also be refused for a reason of its own, which proves nothing of a template that reads calls. */
  private lacks(feature: "tool calls" | "tool results"): boolean {
    const [messages, { message }] = FEATURES[feature];
    const rendered = this.probe(messages);
    if (!rendered) return !this.template.source.includes("tool_calls");
    return !rendered.marks.some(({ start, end, source }) => start < end && source.message === message);
  }

  /** A template's own words are often beside the point: Gemma 3 answers a tool's result with "roles must alternate". */
  private explain(error: ChatError, messages: readonly Message[]): ChatError {
    const diagnosis = this.diagnose(messages);
    if (!diagnosis) return error;
    const explained = new ChatError(error.code, diagnosis, { cause: error });
    return Object.assign(explained, { templateRange: error.templateRange });
  }
}

function isRefusal(error: unknown): error is ChatError {
  return isProblem(error, "template-raised", "template-failed");
}
