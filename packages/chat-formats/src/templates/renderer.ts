import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import type { Rendered, Variables } from "../jinja/compile.js";
import { fromJson, type Value } from "../jinja/values/value.js";
import { adaptMessages, adaptTools, type Dialect } from "./adapt-messages.js";
import type { TracedText } from "./origin.js";
import { SYSTEM, TOOLS } from "./probes.js";

export type RenderVariables = (variables: Variables) => Rendered;

/** Renders the first `count` messages of one conversation. */
export type RenderPrefix = (count: number, addGenerationPrompt?: boolean) => TracedText;

/** A compiled template, fed in one dialect. */
export class Renderer {
  constructor(
    readonly renderVariables: RenderVariables,
    readonly dialect: Dialect,
  ) {}

  prepare({ messages, tools }: Pick<Conversation, "messages" | "tools">): RenderPrefix {
    const adapted: readonly Value[] = adaptMessages(messages, this.dialect);
    const adaptedTools = adaptTools(tools);
    return (count, addGenerationPrompt = false): TracedText =>
      this.renderVariables({
        messages: count === adapted.length ? adapted : adapted.slice(0, count),
        tools: adaptedTools,
        add_generation_prompt: addGenerationPrompt,
      }) as TracedText;
  }

  /** Renders a probe, with tools or a system message if the template insists; nothing if it refuses all the same. */
  probe(messages: readonly Message[], addGenerationPrompt = false): TracedText | undefined {
    const adapted = adaptMessages(messages, this.dialect);
    const needsTools = messages.some(({ toolCalls }) => toolCalls);
    for (const lead of [[], [fromJson({ role: "system", content: SYSTEM.content })]]) {
      for (const tools of needsTools ? [TOOLS] : [undefined, TOOLS]) {
        const variables = { tools: adaptTools(tools), add_generation_prompt: addGenerationPrompt };
        try {
          return this.renderVariables({ ...variables, messages: [...lead, ...adapted] }) as TracedText;
        } catch (error) {
          if (!(error instanceof ChatError) || error.code === "limit-exceeded") throw error;
        }
      }
    }
    return undefined;
  }
}
