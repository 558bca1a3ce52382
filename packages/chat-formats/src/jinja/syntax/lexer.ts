// The lexer cuts a template into text and the tokens inside tags. Jinja's rules of white space are all settled here, as
// under `trim_blocks` and `lstrip_blocks`, which `transformers` turns on.
import { type Range, syntaxError } from "../errors.js";
import { isSpace } from "../values/text.js";

export interface Token extends Range {
  /** `open` and `close` are a tag's delimiters, without their signs. */
  readonly kind: "data" | "open" | "close" | "name" | "string" | "number" | "operator" | "end";
  readonly text: string;
}

const TAG_START = /\{([{%#])([-+]?)/g;
const RAW_START = /\s*raw\s*(-?)%\}/y;
const RAW_END = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
const COMMENT_END = /([-+]?)#\}/g;
const TAG_ENDS = { "%": /([-+]?)%\}/y, "{": /(-?)\}\}/y };
const IN_TAG: readonly (readonly [Token["kind"], RegExp])[] = [
  ["name", /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  ["string", /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/sy],
  ["number", /0[box](?:_?[\da-f])+|(?<!\.)\d(?:_?\d)*(?:\.\d(?:_?\d)*)?(?:e[-+]?\d+)?|\d+/iy],
  ["operator", /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,;]/y],
];
const MAX_NESTING = 100;

export function lex(source: string): TokenStream {
  const tokens: Token[] = [];
  let at = 0;

  function matchAt(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(source);
  }

  function skipSpace(): void {
    while (isSpace(source.charCodeAt(at))) at++;
  }

  function addDataUpTo(tag: number, sign: string, isBlock: boolean): void {
    let end = tag;
    if (sign === "-" || (sign === "" && isBlock)) {
      while (end > at && isSpace(source.charCodeAt(end - 1)) && (sign === "-" || source[end - 1] !== "\n")) end--;
      if (sign === "" && end > 0 && source[end - 1] !== "\n") end = tag;
    }
    if (end > at) tokens.push({ kind: "data", text: source.slice(at, end), start: at, end });
  }

  function leaveTag(end: RegExpExecArray, sign: string, trimsNewline: boolean): void {
    at = end.index + end[0].length;
    if (sign === "-") skipSpace();
    else if (sign === "" && trimsNewline && source[at] === "\n") at++;
  }

  function lexTag(opener: "%" | "{", start: number): void {
    tokens.push({ kind: "open", text: `{${opener}`, start, end: at });
    for (let depth = 0; ; ) {
      skipSpace();
      const close = depth === 0 && matchAt(TAG_ENDS[opener]);
      if (close) {
        tokens.push({ kind: "close", text: close[0].slice(-2), start: at, end: at + close[0].length });
        leaveTag(close, close[1], opener === "%");
        return;
      }
      if (at >= source.length) throw syntaxError("the tag is never closed", { start, end: at });
      const here = { start: at, end: at + 1 };
      const [kind, pattern] = IN_TAG.find(([, candidate]) => matchAt(candidate)) ?? [];
      if (!kind || !pattern) throw syntaxError(`${JSON.stringify(source[at])} is unexpected here`, here);
      const text = source.slice(at, pattern.lastIndex);
      if (kind === "operator") depth += "([{".includes(text) ? 1 : ")]}".includes(text) ? -1 : 0;
      if (depth < 0) throw syntaxError(`"${text}" closes nothing`, here);
      tokens.push({ kind, text, start: at, end: at + text.length });
      at += text.length;
    }
  }

  for (let start = matchAt(TAG_START); start; start = matchAt(TAG_START)) {
    const { 1: opener, 2: sign, index } = start;
    addDataUpTo(index, sign, opener !== "{");
    at = index + start[0].length;
    const raw = opener === "%" && matchAt(RAW_START);
    if (raw) leaveTag(raw, raw[1], false);
    if (!raw && opener !== "#") {
      lexTag(opener as "%" | "{", index);
      continue;
    }
    const end = matchAt(raw ? RAW_END : COMMENT_END);
    if (!end) throw syntaxError(`the ${raw ? "raw block" : "comment"} is never closed`, { start: index, end: at });
    if (raw) addDataUpTo(end.index, end[1], true);
    leaveTag(end, end[raw ? 2 : 1], true);
  }
  addDataUpTo(source.length, "+", false);
  tokens.push({ kind: "end", text: "", start: source.length, end: source.length });
  return new TokenStream(tokens);
}

/** The tokens, and the parser's place in them. */
export class TokenStream {
  private at = 0;
  private nesting = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  get token(): Token {
    return this.tokens[this.at];
  }

  next(): Token {
    return this.tokens[this.at++];
  }

  /** The range of the tag whose opening delimiter was just read. */
  tagRange(): Range {
    let close = this.at;
    while (this.tokens[close].kind !== "close") close++;
    return { start: this.tokens[this.at - 1].start, end: this.tokens[close].end };
  }

  /** Whether a word, an operator or a delimiter comes next. */
  sees(text: string, ahead = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return token?.text === text && token.kind !== "data";
  }

  takes(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at++;
    return true;
  }

  expect(text: string): void {
    if (!this.takes(text)) throw this.unexpected(`"${text}"`);
  }

  name(): string {
    if (this.token.kind !== "name") throw this.unexpected("a name");
    return this.next().text;
  }

  /** Items with commas between them, up to and including `close`. */
  list<Item>(close: string, parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.takes(close)) {
      items.push(parseItem());
      if (!this.sees(close)) this.expect(",");
    }
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.nesting > MAX_NESTING) throw syntaxError(`it nests more than ${MAX_NESTING} levels deep`, this.token);
    const result = parse();
    this.nesting--;
    return result;
  }

  unexpected(wanted: string): unknown {
    const { kind, text } = this.token;
    const found = kind === "end" ? "the template ends" : `found ${JSON.stringify(text.slice(0, 20))}`;
    return syntaxError(`expected ${wanted}, but ${found}`, this.token);
  }
}
