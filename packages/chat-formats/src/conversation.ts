import type { JsonObject, JsonValue } from "./json/json-value.js";

/** Who wrote a message. */
export type Role = "system" | "user" | "assistant" | "tool";

/** One call of a tool by the assistant. */
export interface ToolCall {
  readonly id?: string;
  readonly name: string;
  /** Parsed, even where the dataset held a JSON string. */
  readonly arguments: JsonValue;
}

/** One turn. */
export interface Message {
  readonly role: Role;
  /** Empty for a turn that only calls tools. */
  readonly content: string;
  /** The assistant's thinking before this turn's content. */
  readonly reasoning?: string;
  /** What stood before and after the reasoning, where the dataset had it in the text as a `<think>` block. */
  readonly reasoningTags?: readonly [opening: string, closing: string];
  readonly toolCalls?: readonly ToolCall[];
  /** The call that a tool's result answers. */
  readonly toolCallId?: string;
  /** The tool that gave a result, or the speaker's name. */
  readonly name?: string;
  /** 0 keeps an assistant's turn out of the loss. */
  readonly weight?: 0 | 1;
}

/** What every dataset format is read into, and written from. */
export interface Conversation {
  /** For a preference pair, the turns that both sides share. */
  readonly messages: readonly Message[];
  /** Function definitions (`name`, `description`, `parameters`), with their keys in the dataset's order. */
  readonly tools?: readonly JsonObject[];
  /** The two continuations of `messages` in a preference pair. */
  readonly preference?: { readonly chosen: readonly Message[]; readonly rejected: readonly Message[] };
  /** A KTO row's verdict on the last answer: true if it is desirable. */
  readonly label?: boolean;
  /** The row's other columns. */
  readonly extra?: Readonly<Record<string, JsonValue>>;
  /** What the row held that was left out or moved in reading it. Each kind has one wording, so it can be counted. */
  readonly warnings?: readonly string[];
}
