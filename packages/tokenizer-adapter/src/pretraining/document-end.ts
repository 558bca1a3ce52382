// A chat model's EOS is often the end of a turn. In pre-training it saw another token between documents, and to end
// them with the first would teach it that any text may follow the end of its turn. No file states the second token.
import { notice, option, phrase, quote } from "@x/contracts";
import type { Tokenizer } from "../tokenizer.js";
import { check, TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";

/** The token that ends a document. */
export interface DocumentEnd {
  readonly id: number;
  readonly text: string;
}

/** How models spell the end of a text. Some keep `</s>` from an older vocabulary, so it comes last. */
const ENDS_OF_TEXT: readonly string[] =
  "<|endoftext|> <|end_of_text|> <｜end▁of▁sentence｜> <eos> <EOS_TOKEN> [EOS] </s>".split(" ");
const END_OF_TURN = /im_end|role_end|eot|turn|<\|(?:end|user)\|>/i;

export function findDocumentEnd(
  tokenizer: Tokenizer,
  given: string | undefined,
): { endToken: DocumentEnd; notices: TokenizerNotice[] } {
  if (given !== undefined) {
    const id = tokenizer.tokenToId(check.text("eosToken", given));
    if (id !== undefined) return { endToken: { id, text: given }, notices: [] };
    throw new TokenizerError("unknown-token", phrase`${quote(given)} in ${option("eosToken")} is not a token.`);
  }
  const { eos } = tokenizer.specialTokens;
  if (!eos) {
    const message = phrase`The tokenizer has no EOS token to end a document with. Name one with ${option("eosToken")}.`;
    throw new TokenizerError("unknown-token", message);
  }
  const endToken = endsTurns(tokenizer, eos.text) ? findEndOfText(tokenizer) : undefined;
  if (!endToken) return { endToken: eos, notices: [] };
  const message = phrase`Documents end with ${endToken.text}, since the tokenizer's EOS, ${eos.text}, ends a turn of a chat. To choose another, use ${option("eosToken")}.`;
  return { endToken, notices: [notice("assumed-setting", message, { subject: endToken.text })] };
}

function endsTurns({ config }: Tokenizer, eos: string): boolean {
  if (ENDS_OF_TEXT.includes(eos)) return false;
  return END_OF_TURN.test(eos) || Object.values(config.chatTemplates).some((template) => template.includes(eos));
}

/** Of several, one at which the model stops is surely the one that it was trained with. */
function findEndOfText({ addedTokens, config }: Tokenizer): DocumentEnd | undefined {
  const found = ENDS_OF_TEXT.flatMap((text) => addedTokens.find((token) => token.special && token.text === text) ?? []);
  const token = found.find(({ id }) => config.stopTokenIds?.includes(id)) ?? found[0];
  return token && { id: token.id, text: token.text };
}
