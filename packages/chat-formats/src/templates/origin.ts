// Every piece of data goes into a template with its origin, and comes out as a mark on the rendered text.
import type { Rendered } from "../jinja/compile.js";

/** The part of a conversation that a piece of the rendered text came from. */
export interface Origin {
  /** The index of the message, or -1 for a tool's definition or a row's variable. */
  readonly message: number;
  /** A `detail` is an id, a speaker's name or a variable, which templates may print anywhere. */
  readonly field: "content" | "reasoning" | "callName" | "arguments" | "detail" | "tool";
  /** The index of the tool call. */
  readonly call?: number;
}

/** Data in a rendered text. It may be empty. */
export interface DataMark {
  readonly start: number;
  readonly end: number;
  readonly source: Origin;
}

export interface TracedText extends Rendered {
  readonly marks: readonly DataMark[];
}

/** By message, the marks that show where its turn stands, in order. */
export function marksByMessage({ marks }: TracedText, count: number): DataMark[][] {
  const byMessage: DataMark[][] = [];
  while (byMessage.length < count) byMessage.push([]);
  let namedCalls: Set<Origin> | undefined;
  for (const mark of marks) {
    const { source } = mark;
    if (source.field === "detail" || source.field === "tool") continue;
    if (source.field === "callName") {
      // Some templates print a call's name again, in the header of its result.
      namedCalls ??= new Set();
      if (namedCalls.has(source)) continue;
      namedCalls.add(source);
    }
    byMessage[source.message].push(mark);
  }
  // A template may print the empty content of a turn that calls tools anywhere, even after their results.
  const isCall = ({ source }: DataMark): boolean => source.field === "callName";
  return namedCalls ? byMessage.map((own) => (own.some(isCall) ? own.filter(isPlaced) : own)) : byMessage;
}

function isPlaced({ start, end, source }: DataMark): boolean {
  return start < end || source.field !== "content";
}
