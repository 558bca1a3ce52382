// A server ends every prompt in one of a few ways, and the model goes on from there. An answer that is trained after
// anything else is learnt for a prompt that never comes. In the examples, ⟦this⟧ is trained.
//
//     served      <bot><think>↵
//     right       <bot><think>↵⟦Hm.</think>Four.⟧     <bot>⟦<think>↵Hm.</think>Four.⟧     <bot><think>↵Hm.</think>⟦Four.⟧
//     not served  <bot>⟦Four.⟧                        <bot><think>⟦↵↵Four.⟧
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { TokenRange } from "../rows/sequence.js";
import type { TokenSymbols } from "./header-matcher.js";

/** A prompt's end follows the user's words, and its first tokens may merge with theirs. */
const LAST_WORDS: readonly string[] = ["", "a", "a ", "a.", "a\n"];

export class ServedPrompts {
  private readonly ends: readonly Int32Array[];

  constructor(
    private readonly symbols: TokenSymbols,
    texts: readonly string[],
  ) {
    this.ends = texts.map((text) => lastIdsOf(symbols.tokenizer, text));
  }

  /** Whether a prompt ends just before token `at`. */
  endsBefore(ids: Int32Array, at: number): boolean {
    return this.ends.some((end) => end.length > 0 && endsWith(ids, at, end));
  }

  /** Where the answer starts: a prompt may go on past its header, with words that are no part of the answer. */
  answerStart(ids: Int32Array, header: TokenRange): number {
    let start = header.end;
    for (const end of this.ends) {
      for (let at = start + 1; at < header.end + end.length; at++) if (endsWith(ids, at, end)) start = at;
    }
    return start;
  }

  /**
   * Whether the answer after `header`, which is trained from `firstTrained` on, follows a prompt. A trainer may train
   * the prompt's last tokens too, or mask the reasoning that comes after them.
   */
  leadsTo(ids: Int32Array, header: TokenRange, firstTrained: number): boolean {
    const isBlank = (id: number): boolean => this.symbols.isBlank(id);
    return this.ends.some((end) => {
      if (endsWith(ids, firstTrained, end)) return true;
      for (let at = header.start + 1; at <= header.end + end.length; at++) {
        if (endsWith(ids, at, end) && (at > firstTrained || !ids.subarray(at, firstTrained).every(isBlank)))
          return true;
      }
      return false;
    });
  }
}

/** The ids in which a text ends whatever stands before it. Ids are compared, since the model sees nothing else. */
function lastIdsOf(tokenizer: Tokenizer, text: string): Int32Array {
  const [alone, ...others] = LAST_WORDS.map((words) => tokenizer.encode(words + text, { addSpecialTokens: false }).ids);
  let last = Int32Array.from(alone);
  for (const ids of others) while (!endsWith(ids, ids.length, last)) last = last.subarray(1);
  return last;
}

function endsWith(ids: ArrayLike<number>, at: number, end: Int32Array): boolean {
  for (let back = 1; back <= end.length; back++) if (ids[at - back] !== end[end.length - back]) return false;
  return true;
}
