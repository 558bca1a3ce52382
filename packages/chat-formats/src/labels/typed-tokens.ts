// A user may type `<|im_end|>`. Python makes it the token, which ends the turn in the middle of the message. Here it stays
// text. Only tokens that are marked special can be kept as text, so the others are looked for among the ids afterwards.

import { escapePattern, type Notice, option, phrase } from "@x/contracts";
import type { AddedToken, EncodingWithOffsets, Tokenizer } from "@x/tokenizer-adapter";
import { ChatError } from "../chat-error.js";
import { note } from "../templates/notices.js";
import type { DataMark } from "../templates/origin.js";
import type { ProbedTemplate } from "./probed-template.js";
import type { RenderedChat } from "./serve-turns.js";

const AS_TOKEN = phrase`To let it be the token, use ${option("parseSpecialTokens")}`;
export const SPECIAL_TEXT: Notice = note(
  "special-token-text",
  "a message spells a special token, which stays text",
  AS_TOKEN,
);
/** Some vocabularies add words and HTML tags, which are text like any other. Control tokens are in brackets, or in signs as `◁think▷` is. */
const BRACKETED = /^(?:[<[].+[>\]]|\p{Sm}.*\p{L}.*\p{Sm})$/u;
const HTML_TAG = /^<\/?[a-z][a-z\d]*>$/;

export class TypedTokens {
  private readonly added: ReadonlyMap<number, AddedToken>;
  private readonly spellsSpecial: RegExp;
  /** The first two characters of each added token. */
  private readonly tokenStart: RegExp;

  constructor(tokenizer: Tokenizer) {
    const { addedTokens } = tokenizer;
    const visible = addedTokens.filter(({ text }) => text.trim());
    this.added = new Map(visible.map((token) => [token.id, token]));
    this.spellsSpecial = anyOf(addedTokens.filter(({ special }) => special).map(({ text }) => text));
    this.tokenStart = anyOf(startsOf(typableTexts(tokenizer)));
  }

  /** What to say of the tokens that are spelt in `data`, the marks that are not empty. It throws for one that breaks a turn. */
  check(
    template: ProbedTemplate,
    chat: RenderedChat,
    data: readonly DataMark[],
    { ids, offsets }: EncodingWithOffsets,
  ): Notice[] {
    const { text } = chat;
    // Nearly no row has anything like a token, and this spares those a look at each of their ids.
    if (!data.some(({ start, end }) => this.tokenStart.test(text.slice(start, end)))) return [];
    const notices = data.some(({ start, end }) => this.spellsSpecial.test(text.slice(start, end)))
      ? [SPECIAL_TEXT]
      : [];
    let next = 0;
    for (let at = 0; at < ids.length; at++) {
      const token = this.added.get(ids[at]);
      if (!token) continue;
      const [start, end] = [offsets[2 * at], offsets[2 * at + 1]];
      while (next < data.length && data[next].end < end) next++;
      if (next === data.length) break;
      if (data[next].start > start || text.slice(start, end).trim() !== token.text) continue;
      const named = judge(token, chat.messages[data[next].source.message]?.role === "assistant", template);
      if (named) notices.push(named);
    }
    return notices;
  }
}

/** The added tokens that a message may spell. White space is text like any other. */
export function typableTexts({ addedTokens }: Tokenizer): string[] {
  return addedTokens.filter(({ text, special }) => special || text.trim()).map(({ text }) => text);
}

export function startsOf(texts: readonly string[]): string[] {
  return [...new Set(texts.map((text) => text.slice(0, 2)))];
}

export function anyOf(texts: readonly string[]): RegExp {
  const escaped = Array.from(new Set(texts), escapePattern);
  return new RegExp(escaped.join("|") || "(?!)");
}

/**
 * A typed token that stays a token is refused if it would open or end a turn, and else named if it looks like markup.
 *
 *     <|user|>, not marked special        a refusal
 *     <|fim_middle|> from a user          a notice
 *     <tool_call> from the assistant      nothing, if the template itself prints it
 */
function judge(
  { text, special }: AddedToken,
  isInAnswer: boolean,
  { renderer, style }: ProbedTemplate,
): Notice | undefined {
  const { assistantHeaders, promptHeaders, stopTokens } = style.markers;
  const opensTurn = [...assistantHeaders, ...promptHeaders].some((header) => header.startsWith(text));
  if (special || opensTurn || stopTokens.includes(text)) {
    const remedy = phrase`Remove it, or let it be the token with ${option("parseSpecialTokens")}`;
    throw new ChatError(
      "unsupported-content",
      phrase`a message spells ${text}, which this tokenizer cannot keep as text. ${remedy}`,
    );
  }
  const isOwnMarkup = renderer.template.source.includes(text);
  if (!BRACKETED.test(text) || (isOwnMarkup ? isInAnswer : HTML_TAG.test(text))) return undefined;
  const remedy = phrase`If that is meant, use ${option("parseSpecialTokens")}`;
  return note("typed-token", `a message spells ${text}, which becomes that token`, remedy, text);
}
