// A reply is read as text in which each control token stands between two lone surrogates. No decoder gives those, so a
// tag that the model spelled in pieces never equals the token, and both can be found by plain string search.

import { escapePattern } from "@x/contracts";
import type { StreamDecoder, TokenIds, Tokenizer } from "@x/tokenizer-adapter";

export const TOKEN_START = "\ud800";
export const TOKEN_END = "\ud801";
const FENCES = /[\ud800\ud801](?![\udc00-\udfff])/g;
/** A model whose embedding is padded can sample ids that have no token. */
const DECODING = { skipUnknownIds: true };

export function withoutFences(text: string): string {
  return text.replace(FENCES, "");
}

export function isToken(text: string): boolean {
  return text.startsWith(TOKEN_START);
}

/** Turns ids, and the template's own text, into fenced text. */
export class Controls {
  private readonly fenced = new Map<number, string>();
  private readonly spelled: RegExp;
  /** The text of each control token when it is decoded alone. */
  private readonly decoded = new Map<number, string>();

  /** The controls are the special tokens, and the other added tokens that `ownText` has. */
  constructor(
    private readonly tokenizer: Tokenizer,
    ownText: readonly string[],
  ) {
    const isOwn = (token: string): boolean => ownText.some((text) => text.includes(token));
    const controls = tokenizer.addedTokens.filter(
      ({ text, special }) => special || (/[^\s▁\w]/.test(text) && text.length > 2 && isOwn(text)),
    );
    for (const { id, text } of controls) this.fenced.set(id, TOKEN_START + text + TOKEN_END);
    const own = controls.map(({ text }) => text).filter(isOwn);
    this.spelled = new RegExp(
      own
        .sort((a, b) => b.length - a.length)
        .map(escapePattern)
        .join("|") || "(?!)",
      "g",
    );
  }

  fence(text: string): string {
    return text.replace(this.spelled, `${TOKEN_START}$&${TOKEN_END}`);
  }

  /** Each stretch is decoded after its token, since some decoders take a space from the start of a text. */
  decode(given: readonly number[], followsText: boolean): string {
    const ids = followsText ? [...this.lead(), ...given] : given;
    let text = "";
    for (let start = 0, end = 1; start < ids.length; start = end++) {
      while (end < ids.length && !this.fenced.has(ids[end])) end++;
      const token = this.fenced.get(ids[start]);
      if (token === undefined) text += this.tokenizer.decode(ids.slice(start, end), DECODING);
      else if (end === start + 1) text += token;
      else text += token + this.tokenizer.decode(ids.slice(start, end), DECODING).slice(this.alone(ids[start]).length);
    }
    return followsText ? text.slice(this.tokenizer.decode(this.lead()).length) : text;
  }

  /** Gives the text of `decode`, an id at a time. */
  createDecoder(followsText: boolean): StreamDecoder {
    let decoder = this.tokenizer.createDecoder(DECODING);
    if (followsText) for (const id of this.lead()) decoder.push(id);
    return {
      push: (id: TokenIds[number]): string => {
        const token = this.fenced.get(Number(id));
        if (token === undefined) return decoder.push(id);
        const held = decoder.end();
        decoder = this.tokenizer.createDecoder(DECODING);
        decoder.push(id);
        return held + token;
      },
      end: (): string => decoder.end(),
    };
  }

  /** Stands in for the text that a reply goes on from. */
  private lead(): number[] {
    return Array.from(this.tokenizer.encode("a", { addSpecialTokens: false }).ids);
  }

  private alone(id: number): string {
    const text = this.decoded.get(id) ?? this.tokenizer.decode([id]);
    this.decoded.set(id, text);
    return text;
  }
}
