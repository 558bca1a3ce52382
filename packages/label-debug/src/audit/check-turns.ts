// The checks that need turns. The rows may be any trainer's, so nothing is known but ids, labels and the template's
// markers. An example is walked from one assistant header to the next: what lies before a header is prompt, and must be
// masked; what follows it is an answer, and must be trained whole or not at all. In the examples, ⟦this⟧ is trained.
import { IGNORED_LABEL, phrase, quote } from "@x/contracts";
import type { Tokenizer, TurnMarkers } from "@x/tokenizer-adapter";
import { LabelError } from "../label-error.js";
import type { TokenRange } from "../rows/sequence.js";
import type { Flag } from "./checks.js";
import { type HeaderMatch, HeaderMatcher, TokenSymbols } from "./header-matcher.js";
import { ServedPrompts } from "./served-prompts.js";

/** One conversation: a whole sequence, or a range of a packed one. */
interface Example extends TokenRange {
  readonly ids: Int32Array;
  readonly labels: Int32Array;
}

/** Datasets write reasoning so, and it stays in the text where a template has no way of its own. */
const THINK_TAGS: readonly string[] = ["<think>", "</think>"];
/** How many tokens before a place are searched for a tag that reaches it. */
const TAG_REACH = 16;
const CALL_TOKEN = /tool|call|function/i;
const RESULT_TOKEN = /output|response|result/i;
const CHANNEL_LINE = /<\|\w+\|?>[a-z]+\n$/;
const CLOSING_TAG = /(?:\[\/\w+\]|<\/\w+>+)\s*$/;

export class TurnChecker {
  private readonly symbols: TokenSymbols;
  private readonly assistantHeaders: HeaderMatcher;
  private readonly promptHeaders: HeaderMatcher;
  private readonly reasoningTags: HeaderMatcher;
  private readonly served: ServedPrompts | undefined;
  private readonly lastStopIds: readonly number[];
  /** 1 at the id of each stop token. */
  private readonly isStop: Uint8Array;
  private readonly hasStopTokens: boolean;
  private readonly eosId: number | undefined;
  private readonly bosId: number | undefined;

  constructor(tokenizer: Tokenizer, markers: TurnMarkers) {
    this.symbols = new TokenSymbols(tokenizer);
    this.assistantHeaders = new HeaderMatcher(this.symbols, markers.assistantHeaders);
    this.promptHeaders = new HeaderMatcher(this.symbols, markers.promptHeaders);
    const reasoningEnds = (markers.reasoningEnds ?? []).map((text) => text.trim());
    this.reasoningTags = new HeaderMatcher(this.symbols, [...THINK_TAGS, ...reasoningEnds]);
    this.eosId = tokenizer.specialTokens.eos?.id;
    this.bosId = tokenizer.specialTokens.bos?.id;
    this.hasStopTokens = markers.stopTokens.length > 0;
    this.isStop = new Uint8Array(tokenizer.vocabSize);
    for (const text of markers.stopTokens) this.isStop[stopIdOf(tokenizer, text)] = 1;
    this.lastStopIds = (markers.lastStopTokens ?? markers.stopTokens).map((text) => stopIdOf(tokenizer, text));
    this.served = markers.promptEndings?.length ? new ServedPrompts(this.symbols, markers.promptEndings) : undefined;
  }

  /**
   * Pre-training text is trained whole, but perhaps for BOS and EOS, and holds no conversation. Prose may happen to
   * spell one header, and every document ends in EOS, so neither makes it one.
   */
  isPlainText(example: Example): boolean {
    const { ids, labels, start, end } = example;
    for (let at = start + 1; at < end; at++) {
      if (labels[at] === IGNORED_LABEL && ids[at] !== this.bosId && ids[at] !== this.eosId) return false;
    }
    const hasControlledHeader = this.assistantHeaders.headers.some(({ isControlled }) => isControlled);
    let isAsked = false;
    for (let at = start; at < end; at++) {
      const header = this.assistantHeaders.matchAt(ids, at, end);
      const isEos = header?.end === at + 1 && ids[at] === this.eosId;
      if (header && (hasControlledHeader ? header.isControlled && !isEos : isAsked)) return false;
      isAsked ||= this.promptHeaders.matchAt(ids, at, end) !== undefined;
    }
    return true;
  }

  check(example: Example, flag: Flag): void {
    const { labels, start, end } = example;
    let header = this.findAssistantHeader(example, start);
    for (let at = start; at < end; ) {
      // Some templates close the reasoning and open the answer with the same tokens that stand between turns.
      const followsAnswer = at > start && header && this.skipBlanks(example, at) >= header.start;
      const continuesAnswer = followsAnswer && labels[at - 1] !== IGNORED_LABEL;
      const trained = continuesAnswer ? undefined : this.findTrainedPrompt(example, at, header?.end ?? end);
      const answerEnd = trained && this.endOfHeaderlessAnswer(example, at, trained, header?.start ?? end);
      if (answerEnd !== undefined) {
        at = answerEnd;
        continue;
      }
      if (!header && at === start) flag("no-turns", start, start);
      else if (trained && !this.isHeaderOfReply(example, trained, header, Boolean(followsAnswer))) {
        flag("prompt-trained", trained.start, trained.end);
      }
      if (!header) return;
      const answerStart = Math.min(end, this.served?.answerStart(example.ids, header) ?? header.end);
      at = Math.max(at + 1, header.start + 1, this.checkAnswer(example, answerStart, flag));
      if (!followsAnswer) this.checkIsServed(example, header, at, flag);
      // In a template with no roles, the EOS that ends one turn is also the header of the next.
      const sharesStop = this.isStop[example.ids[at - 1]] && at - 1 > header.start;
      header = this.findAssistantHeader(example, sharesStop ? at - 1 : at);
    }
  }

  /** A short header, such as `<|start|>`, may be only the beginning of a prompt's. */
  private findAssistantHeader({ ids, end }: Example, from: number, last: number = end - 1): HeaderMatch | undefined {
    for (let at = from; at <= last && at < end; at++) {
      const match = this.assistantHeaders.matchAt(ids, at, end);
      if (match && (this.promptHeaders.matchAt(ids, at, end)?.end ?? 0) <= match.end) return match;
    }
    return undefined;
  }

  /** Where a template's prompt stops short of the header, as some do after an answer, the model must write it. */
  private isHeaderOfReply(
    example: Example,
    trained: TokenRange,
    header: HeaderMatch | undefined,
    followsAnswer: boolean,
  ): boolean {
    if (!header || !this.served || trained.start < header.start) return false;
    return followsAnswer || this.served.endsBefore(example.ids, this.startOfTrained(example, trained.start));
  }

  private checkIsServed(example: Example, header: HeaderMatch, answerEnd: number, flag: Flag): void {
    const { ids, labels } = example;
    if (!this.served) return;
    let word = header.end;
    while (word < answerEnd && (labels[word] === IGNORED_LABEL || this.symbols.isBlank(ids[word]))) word++;
    if (word >= answerEnd) return;
    const firstTrained = this.startOfTrained(example, word);
    if (this.served.leadsTo(ids, header, firstTrained)) return;
    flag("prompt-not-served", header.start, Math.max(header.end, firstTrained));
  }

  private startOfTrained({ labels, start }: Example, from: number): number {
    let at = from;
    while (at > start && labels[at - 1] !== IGNORED_LABEL) at--;
    return at;
  }

  /** White space may be trained, and so may an EOS right after an answer: neither teaches the model a prompt. */
  private findTrainedPrompt({ ids, labels, start }: Example, from: number, to: number): TokenRange | undefined {
    let at = from;
    while (from > start && at < to && (this.symbols.isBlank(ids[at]) || ids[at] === this.eosId)) at++;
    while (at < to && (labels[at] === IGNORED_LABEL || this.symbols.isBlank(ids[at]))) at++;
    if (at >= to) return undefined;
    let last = at + 1;
    while (last < to && labels[last] !== IGNORED_LABEL) last++;
    return { start: at, end: last };
  }

  /**
   * Mistral's `[/INST]` closes a prompt, so an answer that follows no prompt has no header. It stands where no turn is
   * open, holds no header, and ends in a stop token.
   *
   *     <s>⟦Hello</s>⟧[INST]…      [/INST]⟦One</s>⟧⟦Two</s>⟧      [/SYSTEM_PROMPT]⟦Hello</s>⟧
   */
  private endOfHeaderlessAnswer(
    example: Example,
    from: number,
    trained: TokenRange,
    limit: number,
  ): number | undefined {
    const { ids, end } = example;
    if (this.isTurnOpen(example, from, trained.start, limit < end) || this.opensHeader(ids[trained.start])) {
      return undefined;
    }
    for (let at = trained.start; at < Math.min(trained.end, limit); at++) {
      const header = this.promptHeaders.matchAt(ids, at, end);
      if (header && (header.isControlled || at === trained.start)) return undefined;
      if (this.isStop[ids[at]]) return at > trained.start ? at + 1 : undefined;
    }
    return undefined;
  }

  /**
   * Whether a prompt that began after `from` is still open at `to`. Another template's prompt has no header that we
   * know, so a lack of one counts only in an example that `hasHeaders`.
   */
  private isTurnOpen(example: Example, from: number, to: number, hasHeaders: boolean): boolean {
    const { ids, end } = example;
    const last = this.lastVisible(example, from, to);
    if (last < from || ids[last] === this.bosId || CLOSING_TAG.test(this.textBefore(example, last + 1))) return false;
    if (!hasHeaders) return true;
    for (let at = last; at >= from && !this.isStop[ids[at]]; at--) {
      if (this.symbols.isControl(ids[at]) && ids[at] !== this.bosId) return true;
      if (this.promptHeaders.matchAt(ids, at, end)) return true;
    }
    return false;
  }

  /** Whether this is a control token that headers start with, such as `<|im_start|>`, whatever role follows. */
  private opensHeader(id: number): boolean {
    const headers = [...this.assistantHeaders.headers, ...this.promptHeaders.headers];
    return this.symbols.isControl(id) && headers.some(({ symbols }) => symbols[0] === this.symbols.of(id)[0]);
  }

  /** Checks the answer that begins at `start`, and returns where it ends. */
  private checkAnswer(example: Example, start: number, flag: Flag): number {
    const { ids, labels, end } = example;
    let isTrained = false;
    let quoteEnd = start;
    let at = start;
    for (; at < end && !this.isStop[ids[at]]; at++) {
      const isMasked = labels[at] === IGNORED_LABEL;
      // With no stop token, only its header tells a trained answer from a masked one before it.
      const mayStartReply = this.served && !this.hasStopTokens && !isTrained && !isMasked && at > start;
      if (mayStartReply && this.assistantHeaders.matchAt(ids, at, end)) return at;
      const promptHeader = at < quoteEnd ? undefined : this.promptHeaders.matchAt(ids, at, end);
      const header = promptHeader ?? (isMasked ? this.assistantHeaders.matchAt(ids, at, end) : undefined);
      if (header && !header.isControlled && labels[header.start] !== IGNORED_LABEL) {
        quoteEnd = this.endOfQuote(example, header, flag) ?? at;
      }
      if (header && at >= quoteEnd) {
        if (isTrained && header.isControlled && this.hasStopTokens) flag("stop-untrained", at - 1, at);
        if (isTrained) this.checkMaskedStretches(example, start, at, flag);
        return promptHeader ? header.start : at;
      }
      isTrained ||= !isMasked && !this.symbols.isBlank(ids[at]);
      // Nearly all tokens are trained words in the middle of an answer, and a tight loop passes over those.
      if (isTrained && !isMasked) at = this.skipTrainedText(example, at + 1) - 1;
    }
    const isStopTrained = at < end && labels[at] !== IGNORED_LABEL;
    if (isTrained || isStopTrained) this.checkMaskedStretches(example, start, at, flag);
    if (isTrained && at < end && !isStopTrained) flag("stop-untrained", at, at + 1);
    if (isStopTrained && !this.mayEndIn(example, at)) flag("stop-not-served", at, at + 1);
    if (isTrained && at === end && this.hasStopTokens) {
      flag(ids[end - 1] === this.eosId ? "stop-not-served" : "answer-cut-off", end - 1, end);
    }
    return Math.min(at + 1, end);
  }

  /** A token that ends no last turn may still end one part of a turn, such as gpt-oss's reasoning. */
  private mayEndIn(example: Example, stop: number): boolean {
    if (this.lastStopIds.includes(example.ids[stop])) return true;
    return this.findAssistantHeader(example, stop + 1, this.skipBlanks(example, stop + 1)) !== undefined;
  }

  private skipTrainedText({ ids, labels, end }: Example, from: number): number {
    const { isStop, promptHeaders } = this;
    let at = from;
    while (at < end && labels[at] !== IGNORED_LABEL && isStop[ids[at]] === 0 && promptHeaders.neverStartsIn(ids[at]))
      at++;
    return at;
  }

  /**
   * An answer may quote a header that is plain text. Where a stop token ends answers, a trained header before it is
   * always such a quote. Where none does, it is one if training stops just where a real turn starts.
   *
   *     Assistant:⟦ Type this. User: hi⟧ User: Thanks      a quote
   *     Assistant:⟦ Hello. User:⟧ Thanks                   a mask that ends late
   */
  private endOfQuote(example: Example, header: HeaderMatch, flag: Flag): number | undefined {
    if (this.hasStopTokens) return header.start + 1;
    const { ids, labels, end } = example;
    let at = header.start;
    let holdsExchange = false;
    for (; at < end && (labels[at] !== IGNORED_LABEL || this.symbols.isBlank(ids[at])); at++) {
      holdsExchange ||= this.assistantHeaders.matchAt(ids, at, end) !== undefined;
    }
    if (at < end && this.promptHeaders.matchAt(ids, at, end)) return at;
    if (at < end && ids[at] !== this.eosId) return undefined;
    if (holdsExchange) flag("exchange-in-answer", header.start, header.end);
    return at;
  }

  private checkMaskedStretches(example: Example, start: number, end: number, flag: Flag): void {
    const { labels } = example;
    for (let from = this.skipBlanks(example, start); from < end; from++) {
      if (labels[from] !== IGNORED_LABEL) continue;
      let to = from;
      while (to < end && labels[to] === IGNORED_LABEL) to++;
      if (!this.isMaskedOnPurpose(example, start, from, to)) flag("answer-partly-masked", from, to);
      from = to;
    }
  }

  /**
   * Part of a trained answer may be masked if it is white space, the template's own tokens, or whole reasoning. Those
   * reach from one tag to another, while a slip starts or ends among words.
   *
   *     <think>Hm.</think>⟦It is four.⟧     ⟦<think>⟧Hm.⟦</think>It is four.⟧     on purpose
   *     <think>Hm.</think>It is⟦ four.⟧     <think>H⟦m.</think>It is four.⟧       a slip
   */
  private isMaskedOnPurpose(example: Example, answerStart: number, from: number, to: number): boolean {
    const isMarkup = (id: number): boolean => this.symbols.isBlank(id) || this.isFrameToken(id);
    if (example.ids.subarray(from, to).every(isMarkup)) return true;
    const startsAnswer = this.lastVisible(example, answerStart, from) < answerStart;
    return (startsAnswer || this.isAtTag(example, answerStart, from)) && this.isAtTag(example, answerStart, to);
  }

  /** Whether a control token or a channel's name (`<|channel>thought↵`) ends just before `at`, or a tag touches it. */
  private isAtTag(example: Example, answerStart: number, at: number): boolean {
    const { ids, end } = example;
    const last = this.lastVisible(example, answerStart, at);
    if (this.isFrameToken(ids[last]) || CHANNEL_LINE.test(this.textBefore(example, at))) return true;
    const next = Math.min(this.skipBlanks(example, at), end - 1);
    for (let from = Math.max(example.start, last - TAG_REACH); from <= next; from++) {
      const tag = this.reasoningTags.matchAt(ids, from, end);
      if (tag && tag.end > last) return true;
    }
    return false;
  }

  /** A control token that frames an answer. One that opens or closes a tool call is the model's to write. */
  private isFrameToken(id: number): boolean {
    if (!this.symbols.isControl(id)) return false;
    const name = this.symbols.textOf(id);
    return !CALL_TOKEN.test(name) || RESULT_TOKEN.test(name);
  }

  private skipBlanks({ ids, end }: Example, from: number): number {
    let at = from;
    while (at < end && this.symbols.isBlank(ids[at])) at++;
    return at;
  }

  /** The last token before `to` that is not white space; less than `from` where there is none. */
  private lastVisible({ ids }: Example, from: number, to: number): number {
    let at = to - 1;
    while (at >= from && this.symbols.isBlank(ids[at])) at--;
    return at;
  }

  private textBefore({ ids, start }: Example, at: number): string {
    return Array.from(ids.subarray(Math.max(start, at - TAG_REACH), at), (id) => this.symbols.textOf(id)).join("");
  }
}

function stopIdOf(tokenizer: Tokenizer, text: string): number {
  const id = tokenizer.tokenToId(text);
  if (id !== undefined) return id;
  const message = phrase`The stop token ${quote(text)} is not in the vocabulary.`;
  throw new LabelError("invalid-option", message, { option: "turnMarkers" });
}
