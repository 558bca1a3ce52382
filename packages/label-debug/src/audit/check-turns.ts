import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { LabelError } from "../label-error.js";
import { IGNORED, type TokenRange } from "../rows/sequence.js";
import type { Flag } from "./checks.js";
import { type HeaderMatch, HeaderMatcher, TokenSymbols } from "./header-matcher.js";

/** Walks through one example's turns, and checks that just the answers and their stop tokens are trained. */
export class TurnChecker {
  private readonly symbols: TokenSymbols;
  private readonly assistantHeaders: HeaderMatcher;
  private readonly promptHeaders: HeaderMatcher;
  private readonly stopIds: readonly number[];
  private readonly eosId: number | undefined;

  constructor(tokenizer: Tokenizer, markers: TurnMarkers) {
    this.symbols = new TokenSymbols(tokenizer);
    this.assistantHeaders = new HeaderMatcher(this.symbols, markers.assistantHeaders);
    this.promptHeaders = new HeaderMatcher(this.symbols, markers.promptHeaders);
    this.eosId = tokenizer.specialTokens.eos?.id;
    this.stopIds = markers.stopTokens.map((text) => {
      const id = tokenizer.tokenToId(text);
      if (id === undefined)
        throw new LabelError("invalid-option", `The stop token ${JSON.stringify(text)} is not in the vocabulary.`);
      return id;
    });
  }

  check(ids: Int32Array, labels: Int32Array, { start, end }: TokenRange, flag: Flag): void {
    for (let at = start; at < end; ) {
      const header = this.findHeader(ids, at, end);
      if (!header && at === start) {
        flag("no-turns", start, start);
        return;
      }
      // Some templates close the reasoning and open the answer with the same tokens that stand between turns.
      const continuesAnswer =
        at > start &&
        labels[at - 1] !== IGNORED &&
        header !== undefined &&
        this.skipBlanks(ids, at, end) >= header.start;
      if (!continuesAnswer) this.checkPrompt(ids, labels, at, header?.end ?? end, at > start, flag);
      if (!header) return;
      at = Math.max(at + 1, this.checkAnswer(ids, labels, header.end, end, flag));
    }
  }

  private skipBlanks(ids: Int32Array, from: number, end: number): number {
    let at = from;
    while (at < end && this.symbols.of(ids[at]).length === 0) at++;
    return at;
  }

  private findHeader(ids: Int32Array, from: number, end: number): HeaderMatch | undefined {
    for (let at = from; at < end; at++) {
      const match = this.assistantHeaders.matchAt(ids, at, end);
      if (match) return match;
    }
    return undefined;
  }

  /** White space may be trained, and so may an EOS right after an answer: neither teaches the model a prompt. */
  private checkPrompt(
    ids: Int32Array,
    labels: Int32Array,
    start: number,
    end: number,
    followsAnswer: boolean,
    flag: Flag,
  ): void {
    const isBlank = (at: number): boolean => this.symbols.of(ids[at]).length === 0;
    let at = start;
    while (followsAnswer && at < end && (isBlank(at) || ids[at] === this.eosId)) at++;
    while (at < end && (labels[at] === IGNORED || isBlank(at))) at++;
    if (at === end) return;
    let last = at + 1;
    while (last < end && labels[last] !== IGNORED) last++;
    flag("prompt-trained", at, last);
  }

  /** Returns where the answer ends. */
  private checkAnswer(ids: Int32Array, labels: Int32Array, start: number, end: number, flag: Flag): number {
    const { stopIds } = this;
    let isTrained = false;
    for (let at = start; at < end; at++) {
      if (stopIds.includes(ids[at])) {
        if (isTrained && labels[at] === IGNORED) flag("stop-untrained", at, at + 1);
        return at + 1;
      }
      const header = this.promptHeaders.matchAt(ids, at, end);
      // An answer may quote a header that is plain text. Where a stop token ends answers, a trained one is such a quote.
      if (header && (header.isControlled || stopIds.length === 0 || labels[header.start] === IGNORED)) {
        if (isTrained && header.isControlled && stopIds.length > 0) flag("stop-untrained", at - 1, at);
        return header.start;
      }
      isTrained ||= labels[at] !== IGNORED;
    }
    if (stopIds.length > 0 && isTrained) flag("answer-cut-off", end - 1, end);
    return end;
  }
}
