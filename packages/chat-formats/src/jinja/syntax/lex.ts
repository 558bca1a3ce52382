import { ChatError } from "../../chat-error.js";
import { current } from "../budget.js";
import { isSpace } from "../values/text.js";

export interface Token {
  /** `open` and `close` are a tag's delimiters, without their signs. */
  readonly kind: "data" | "open" | "close" | "name" | "string" | "number" | "operator" | "end";
  readonly text: string;
  readonly position: number;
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

export function syntaxError(reason: string, position: number): ChatError {
  current.position = position;
  return new ChatError("template-syntax", reason);
}

/** Splits a template as Jinja does under `trim_blocks` and `lstrip_blocks`, which `transformers` turns on. */
export function lex(source: string): Token[] {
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
    if (end > at) tokens.push({ kind: "data", text: source.slice(at, end), position: at });
  }

  function leaveTag(end: RegExpExecArray, sign: string, trimsNewline: boolean): void {
    at = end.index + end[0].length;
    if (sign === "-") skipSpace();
    else if (sign === "" && trimsNewline && source[at] === "\n") at++;
  }

  function lexTag(opener: "%" | "{", position: number): void {
    tokens.push({ kind: "open", text: `{${opener}`, position });
    for (let depth = 0; ; ) {
      skipSpace();
      const end = depth === 0 && matchAt(TAG_ENDS[opener]);
      if (end) {
        tokens.push({ kind: "close", text: end[0].slice(-2), position: at });
        leaveTag(end, end[1], opener === "%");
        return;
      }
      if (at >= source.length) throw syntaxError("the tag is never closed", position);
      const [kind, pattern] = IN_TAG.find(([, candidate]) => matchAt(candidate)) ?? [];
      if (!kind || !pattern) throw syntaxError(`${JSON.stringify(source[at])} is unexpected here`, at);
      const text = source.slice(at, pattern.lastIndex);
      if (kind === "operator") depth += "([{".includes(text) ? 1 : ")]}".includes(text) ? -1 : 0;
      if (depth < 0) throw syntaxError(`"${text}" closes nothing`, at);
      tokens.push({ kind, text, position: at });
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
    if (!end) throw syntaxError(`the ${raw ? "raw block" : "comment"} is never closed`, index);
    if (raw) addDataUpTo(end.index, end[1], true);
    leaveTag(end, end[raw ? 2 : 1], true);
  }
  addDataUpTo(source.length, "+", false);
  tokens.push({ kind: "end", text: "", position: source.length });
  return tokens;
}
