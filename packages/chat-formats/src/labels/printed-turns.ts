// Spans are sought in the template's own text between one turn's data and the next. That takes the turns in the order in
// which they are printed, which is the conversation's own but for the two rules here.
import type { Message } from "../conversation.js";
import type { DataMark } from "../templates/origin.js";

/** A message, or the late text of one, where the template prints it. */
export interface PrintedTurn {
  readonly message: number;
  /** Never empty, but for an assistant's turn that prints no data. */
  readonly marks: readonly DataMark[];
  /** How many messages the model has seen when it writes this. */
  readonly promptLength: number;
}

export function printedTurns(messages: readonly Message[], marks: readonly (readonly DataMark[])[]): PrintedTurn[] {
  const turns: PrintedTurn[] = [];
  let reached = 0;
  for (let at = 0; at < messages.length; at++) {
    const { role } = messages[at];
    const own = marks[at];
    if (own.length === 0 && role !== "assistant") continue;
    if (role === "system" && isMovedUp(own, reached)) continue;
    reached = own.at(-1)?.end ?? reached;
    const late = messages[at].toolCalls ? findLateText(messages, marks, at) : own.length;
    if (late === own.length) {
      turns.push({ message: at, marks: own, promptLength: at });
      continue;
    }
    const call = at;
    turns.push({ message: call, marks: own.slice(0, late), promptLength: call });
    while (messages[at + 1]?.role === "tool") {
      at++;
      if (marks[at].length > 0) turns.push({ message: at, marks: marks[at], promptLength: at });
    }
    turns.push({ message: call, marks: own.slice(late), promptLength: at + 1 });
  }
  return turns;
}

/**
 * The moved system message: one that is printed before an earlier turn says nothing of its neighbours' places.
 *
 *     messages  question, answer, system, question
 *     printed   system question answer question
 *     turns     question, answer, question
 */
function isMovedUp(own: readonly DataMark[], reached: number): boolean {
  return own[0].start < reached;
}

/**
 * The late text: Gemma 4 prints the text beside a call after the call's results, which makes it a turn of its own.
 * Gives the index of its first mark, or the number of marks if there is none.
 *
 *     messages  text and call, result
 *     printed   call result text
 *     turns     call, result, text
 */
function findLateText(messages: readonly Message[], marks: readonly (readonly DataMark[])[], at: number): number {
  const own = marks[at];
  const result = messages[at + 1]?.role === "tool" ? marks[at + 1].at(0) : undefined;
  const first = result ? own.findIndex(({ start }) => start >= result.end) : -1;
  return first > 0 && own.slice(first).every(({ source }) => source.field === "content") ? first : own.length;
}
