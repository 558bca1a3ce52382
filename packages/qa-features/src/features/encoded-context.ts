import type { EncodingWithOffsets, Tokenizer } from "@x/tokenizer-adapter";
import { QaError } from "../qa-error.js";
import { CodePointIndex } from "../text/code-point-index.js";
import { trimSpan } from "../text/white-space.js";
import type { CodePointSpan } from "./feature.js";

/** How a context is tokenized. */
export interface ContextOptions {
  /** Leave its outer white space out. */
  readonly trim: boolean;
  readonly specialTokensAsText: boolean;
}

/** A context and its tokens, which all its questions share. */
export class EncodedContext {
  readonly text: string;
  /** Its offsets are in UTF-16 units of `text`, trimmed or not. */
  readonly encoding: EncodingWithOffsets;
  readonly index: CodePointIndex;
  #spans: CodePointSpan[] | undefined;

  constructor(tokenizer: Tokenizer, text: string, { trim, specialTokensAsText }: ContextOptions) {
    const { start, end } = trimSpan(text);
    const encoded = trim ? text.slice(start, end) : text;
    const { ids, offsets } = tokenizer.encode(encoded, { addSpecialTokens: false, offsets: true, specialTokensAsText });
    if (start === end || ids.length === 0) {
      const fault = start === end ? "is empty" : "has only characters that the tokenizer drops";
      throw new QaError("empty-context", `The context ${fault}. Give it its text, or leave the example out.`);
    }
    this.text = text;
    this.encoding = { ids, offsets: trim && start > 0 ? offsets.map((offset) => offset + start) : offsets };
    this.index = new CodePointIndex(text);
  }

  /** Each token's place in code points. Windows share these pairs, which costs them a pointer for each token. */
  get spans(): readonly CodePointSpan[] {
    if (this.#spans) return this.#spans;
    const { offsets } = this.encoding;
    this.#spans = [];
    for (let at = 0; at < offsets.length; at += 2) {
      this.#spans.push([this.index.toCodePoint(offsets[at]), this.index.toCodePoint(offsets[at + 1])]);
    }
    return this.#spans;
  }
}

/** Enough for a shuffled SQuAD dev set, in some tens of megabytes at most. */
const REMEMBERED_CHARACTERS = 2 ** 21;
/** What an entry costs beside its text, in characters' worth of memory. */
const ENTRY_COST = 64;

/** Makes the function that encodes a context, unless it has done so lately. */
export function contextEncoder(tokenizer: Tokenizer, options: ContextOptions): (text: string) => EncodedContext {
  const remembered = new Map<string, EncodedContext>();
  let characters = 0;
  return (text: string): EncodedContext => {
    let context = remembered.get(text);
    if (context) return context;
    context = new EncodedContext(tokenizer, text, options);
    if (characters > REMEMBERED_CHARACTERS) {
      remembered.clear();
      characters = 0;
    }
    characters += text.length + ENTRY_COST;
    remembered.set(text, context);
    return context;
  };
}
