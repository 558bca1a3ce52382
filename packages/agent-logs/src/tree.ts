// Every format is read into one tree of events. The path from a root to an answer is the context in which the model
// wrote that answer, so a rewind is a branch, and a compaction or a side chain is a new root.
import { type JsonValue, type Place, stringifyExactJson } from "@x/contracts";
import type { Turn } from "./turns.js";

/** What a harness sends with every request, beside the turns. */
export interface Setup {
  readonly system?: string;
  readonly tools?: readonly JsonValue[];
}

/** Why an answer stays in the context, but is not trained. */
export type Flaw = "unfinished" | "harness" | "copied";

/** What is known of an answer at the place where it was written. A copy of it in a later context has none. */
export interface Answer {
  readonly place: Place;
  /** Tells it from an answer with the same words in another log. A copy of the log has the same. */
  readonly id?: string;
  readonly model?: string;
  /** Answers share a row only if this is the same object. */
  readonly setup?: Setup;
  flaw?: Flaw;
}

export interface LogEvent {
  readonly parent: LogEvent | undefined;
  /** Absent on a gap: something that the model was given and the log does not hold. */
  readonly turn?: Turn;
  /** Completes "answers were not trained, since …". */
  readonly gap?: string;
  answer?: Answer;
}

/** The last event of a context, or nothing for an empty one. */
export type Tip = LogEvent | undefined;

export class Tree {
  /** A parent always stands before its children. */
  readonly events: LogEvent[] = [];
  private readonly children = new Map<Tip, Map<string, LogEvent>>();

  add(parent: Tip, turn: Turn, answer?: Answer): LogEvent {
    const event = { parent, turn, answer };
    this.events.push(event);
    return event;
  }

  addGap(parent: Tip, gap: string): LogEvent {
    const event = { parent, gap };
    this.events.push(event);
    return event;
  }

  /** Repeats events as history under another parent. */
  copy(parent: Tip, events: readonly LogEvent[], change?: (turn: Turn) => Turn): Tip {
    let tip = parent;
    for (const { turn, gap = "" } of events) tip = turn ? this.add(tip, change?.(turn) ?? turn) : this.addGap(tip, gap);
    return tip;
  }

  /** For logs that repeat the whole context with each request: turns that were followed before are not added again. */
  follow(parent: Tip, turn: Turn): LogEvent {
    const key = stringifyExactJson(turn);
    const known = this.children.get(parent) ?? new Map<string, LogEvent>();
    const event = known.get(key) ?? this.add(parent, turn);
    this.children.set(parent, known.set(key, event));
    return event;
  }

  followAll(turns: readonly Turn[]): Tip {
    return turns.reduce<Tip>((tip, turn) => this.follow(tip, turn), undefined);
  }
}

/** The events after `stop` up to `tip`, or all from the root if `stop` is not among them. */
export function pathTo(tip: Tip, stop?: Tip): LogEvent[] {
  const path: LogEvent[] = [];
  for (let event = tip; event && event !== stop; event = event.parent) path.push(event);
  return path.reverse();
}

export const MISSING_START = "the turns before them are not in the log";
export const DAMAGED_LINE = "a line before them is damaged";
export const MISSING_SUMMARY = "they follow a compaction whose summary the log does not hold as text";
