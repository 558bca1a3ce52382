// A row as the comparisons take it, in one array that can be kept on disk:
//
//   its group (2 numbers) │ a turn's role, its count of words │ those words (2 numbers each) │ the next turn …
import { fingerprint } from "./copies.js";
import { check } from "./curate-error.js";
import { countWords, FIGURE, peekWords, type Words } from "./words.js";

/** One message of a conversation. The role `assistant` marks an answer, and `system` or `developer` a system message. */
export interface Turn {
  readonly role: string;
  readonly content: string;
}

/** A row: its turns, or a plain text, which counts as a prompt. */
export type RowText = string | readonly Turn[];

export const SYSTEM = 0;
export const PROMPT = 1;
export const ANSWER = 2;

export interface TurnWords {
  readonly role: typeof SYSTEM | typeof PROMPT | typeof ANSWER;
  readonly words: Words;
}

const SCRATCH = new Int32Array(2 ** 16);

/**
 * A row's words as hashes, in order and turn by turn. Rows of different `group`s, such as rows with different pictures,
 * are never alike.
 *
 * @example
 * shingles([{ role: "user", content: "High tide?" }, { role: "assistant", content: "At six." }]);
 */
export function shingles(row: RowText, group = ""): Int32Array {
  const turns = typeof row === "string" ? [{ role: "user", content: row }] : row;
  if (!Array.isArray(turns)) check.fail("row", row, "a text or a list of turns");
  let all = SCRATCH;
  let end = 2;
  [all[0], all[1]] = group === "" ? [0, 0] : fingerprint(group);
  for (const { role, content } of turns) {
    if (typeof content !== "string") check.fail("content", content, "a text");
    let words = peekWords(content);
    if (words.length === 0 && content.trim() !== "") words = asOneSymbol(content);
    if (end + 2 + words.length > all.length) {
      const larger = new Int32Array(2 * (end + 2 + words.length));
      larger.set(all.subarray(0, end));
      all = larger;
    }
    all[end] = role === "assistant" ? ANSWER : role === "system" || role === "developer" ? SYSTEM : PROMPT;
    all[end + 1] = countWords(words);
    all.set(words, end + 2);
    end += 2 + words.length;
  }
  return all.slice(0, end);
}

/** Punctuation is all that a turn such as "..." or ":)" has to say. */
function asOneSymbol(content: string): Words {
  const [low, high] = fingerprint(content.trim());
  return Int32Array.of(low, (high << 4) | FIGURE);
}

export function turnsOf(row: Int32Array): TurnWords[] {
  const turns: TurnWords[] = [];
  for (let at = 2; at < row.length; at += 2 + 2 * row[at + 1]) {
    if (row[at] < SYSTEM || row[at] > ANSWER || row[at + 1] < 0) check.fail("shingles", row, "what shingles() returns");
    turns.push({ role: row[at] as TurnWords["role"], words: row.subarray(at + 2, at + 2 + 2 * row[at + 1]) });
  }
  return turns;
}

/** A number that stands for the row's group. */
export function groupOf(row: Int32Array): number {
  return (row[1] >>> 11) * 2 ** 32 + (row[0] >>> 0);
}
