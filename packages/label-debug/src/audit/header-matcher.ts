import type { Tokenizer } from "@x/tokenizer-adapter";

export interface Header {
  readonly symbols: readonly number[];
  /** It holds a control token, so ordinary text cannot look like it. */
  readonly isControlled: boolean;
  readonly followsLineBreak: boolean;
}

export interface HeaderMatch {
  /** The tokens that hold nothing but the header; one at either edge may hold other text too. */
  readonly start: number;
  readonly end: number;
  readonly isControlled: boolean;
}

/**
 * What tokens say, with white space left out: a symbol for each character, and one for a whole control token. Headers
 * are matched on these, since the same header is cut into other tokens next to other text.
 *
 *     "\n" "User" ":" " hi"   →   U s e r : h i
 *     ".\nUs" "er" ":\""      →   . U s e r : "
 */
export class TokenSymbols {
  private readonly known = new Map<number, readonly number[]>();
  private readonly controls: ReadonlySet<number>;

  constructor(readonly tokenizer: Tokenizer) {
    this.controls = new Set(tokenizer.addedTokens.filter(({ text }) => /[^\s▁]/.test(text)).map(({ id }) => id));
  }

  of(id: number): readonly number[] {
    let symbols = this.known.get(id);
    if (!symbols) {
      const text = this.textOf(id);
      const isWhole = this.controls.has(id) || text.includes("\ufffd");
      symbols = isWhole
        ? [-1 - id]
        : Array.from(text.replace(/\s/g, ""), (character) => character.codePointAt(0) as number);
      this.known.set(id, symbols);
    }
    return symbols;
  }

  isBlank(id: number): boolean {
    return this.of(id).length === 0;
  }

  isControl(id: number): boolean {
    return this.controls.has(id);
  }

  textOf(id: number): string {
    return this.tokenizer.idToToken(id) === undefined ? "\ufffd" : this.tokenizer.decode([id]);
  }

  readHeader(text: string): Header {
    const ids = [...this.tokenizer.encode(text, { addSpecialTokens: false }).ids];
    const isControlled = ids.some((id) => this.controls.has(id));
    return {
      symbols: ids.flatMap((id) => this.of(id)),
      isControlled,
      followsLineBreak: !isControlled && /^\s*\n/.test(text),
    };
  }
}

const [UNSEEN, NEVER, MAYBE] = [0, 1, 2];

/**
 * Finds some headers among ids. It is asked about every token of a dataset, and almost none can start a header. So the
 * first look at an id notes in a table whether any header can start in it, and later looks end there.
 */
export class HeaderMatcher {
  readonly headers: readonly Header[];
  private readonly canStart: Uint8Array;

  constructor(
    private readonly symbols: TokenSymbols,
    texts: readonly string[],
  ) {
    const headers = texts.map((text) => symbols.readHeader(text)).filter((header) => header.symbols.length > 0);
    this.headers = headers.sort((first, second) => second.symbols.length - first.symbols.length);
    this.canStart = new Uint8Array(symbols.tokenizer.vocabSize);
    // Most templates open every header with a control token, and then no other token needs a first look.
    if (headers.every((header) => header.symbols[0] < 0)) {
      this.canStart.fill(NEVER);
      for (const header of headers) this.canStart[-1 - header.symbols[0]] = MAYBE;
    }
  }

  neverStartsIn(id: number): boolean {
    return this.canStart[id] === NEVER;
  }

  /** The longest header that starts in token `at`. This part is short, so that V8 inlines it into callers' loops. */
  matchAt(ids: Int32Array, at: number, end: number): HeaderMatch | undefined {
    return this.canStart[ids[at]] === NEVER ? undefined : this.tryHeaders(ids, at, end);
  }

  private tryHeaders(ids: Int32Array, at: number, end: number): HeaderMatch | undefined {
    const id = ids[at];
    const own = this.symbols.of(id);
    if (this.canStart[id] === UNSEEN) {
      const opens = ({ symbols }: Header): boolean =>
        own.some((_, from) => own.slice(from, from + symbols.length).every((symbol, step) => symbol === symbols[step]));
      this.canStart[id] = this.headers.some(opens) ? MAYBE : NEVER;
    }
    for (const header of this.headers) {
      for (let from = own.indexOf(header.symbols[0]); from >= 0; from = own.indexOf(header.symbols[0], from + 1)) {
        const match = this.follow(header, ids, at, from, end);
        if (match && (!header.followsLineBreak || this.isAtLineStart(ids, at))) return match;
      }
    }
    return undefined;
  }

  private follow(
    { symbols, isControlled }: Header,
    ids: Int32Array,
    first: number,
    from: number,
    end: number,
  ): HeaderMatch | undefined {
    let matched = 0;
    for (let at = first; at < end; at++) {
      const own = this.symbols.of(ids[at]);
      for (let index = at === first ? from : 0; index < own.length; index++) {
        if (own[index] !== symbols[matched]) return undefined;
        if (++matched < symbols.length) continue;
        return { start: from > 0 ? first + 1 : first, end: index + 1 < own.length ? at : at + 1, isControlled };
      }
    }
    return undefined;
  }

  /** Some templates indent their headers. */
  private isAtLineStart(ids: Int32Array, at: number): boolean {
    for (let before = at; before >= 0; before--) {
      if (this.symbols.textOf(ids[before]).includes("\n")) return true;
      if (before < at && !this.symbols.isBlank(ids[before])) return false;
    }
    return true;
  }
}
