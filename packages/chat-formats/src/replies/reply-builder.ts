// Collects a reply's parts, and gives each as an event. White space next to a tag is the template's layout, so white space
// is held back until it is known what follows it.
import type { Message, ToolCall } from "../conversation.js";
import { withoutFences } from "./reply-text.js";

/** A piece of a reply, as soon as it is certain. A call comes whole. */
export type ReplyEvent =
  { readonly type: "reasoning" | "text"; readonly text: string } | { readonly type: "call"; readonly call: ToolCall };

export type Part = "reasoning" | "text";

export class ReplyBuilder {
  events: ReplyEvent[] = [];
  readonly calls: ToolCall[] = [];
  /** The end of what was last added. */
  recent = "";
  private readonly parts = { reasoning: "", text: "" };
  private readonly space = { reasoning: "", text: "" };
  /** The part that was last added to, unless a tag has come since. */
  private current: Part | undefined = undefined;

  /** `indents` are the white space that the template prints before each part. */
  constructor(private readonly indents: Readonly<Record<Part, string>>) {}

  add(type: Part, fenced: string): void {
    const piece = withoutFences(fenced);
    const body = piece.trimEnd();
    if (body === "") {
      if (this.current === type) this.space[type] += piece;
      return;
    }
    const text = (this.current === type ? this.space[type] : this.resume(type)) + body;
    this.current = type;
    this.space[type] = piece.slice(body.length);
    this.recent = (this.recent + text).slice(-64);
    this.give(type, text);
  }

  /** Starts a part after `space`. The first line keeps its own indent. */
  start(type: Part, space: string): void {
    const indent = this.indents[type];
    const own = space.slice(space.lastIndexOf("\n") + 1);
    const layout = indent.slice(indent.lastIndexOf("\n") + 1);
    this.space[type] = this.resume(type) + (own.startsWith(layout) ? own.slice(layout.length) : own);
    this.current = type;
  }

  /** A tag has come. */
  interrupt(): void {
    this.current = undefined;
    this.recent = "";
  }

  addCall(call: ToolCall): void {
    this.interrupt();
    this.calls.push(call);
    this.events.push({ type: "call", call });
  }

  /** The text ends here, and so its last white space is its own, but for the template's `layout`. */
  endText(layout: string): void {
    const space = this.space.text;
    if (this.current === "text" && this.recent && space && !layout) this.give("text", space);
    this.interrupt();
  }

  message(): Message {
    const { reasoning, text: content } = this.parts;
    return {
      role: "assistant",
      content,
      ...(reasoning && { reasoning }),
      ...(this.calls.length > 0 && { toolCalls: this.calls }),
    };
  }

  /** Two stretches of one part are joined by the white space that the first ended in, or else by a line break. */
  private resume(type: Part): string {
    return this.parts[type] && (this.space[type] || "\n");
  }

  private give(type: Part, text: string): void {
    this.parts[type] += text;
    this.events.push({ type, text });
  }
}
