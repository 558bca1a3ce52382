import { createTokenizer, type PretrainedTokenizer } from "../index.js";

const WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] a b c d e f g h ##s ?";

/** A BERT tokenizer whose words are the letters `a` to `h`, with the ids 5 to 12. */
export function tinyBert(settings: object = {}): PretrainedTokenizer {
  const config = { tokenizer_class: "BertTokenizer", ...settings };
  return createTokenizer({ "vocab.txt": WORDS.replaceAll(" ", "\n"), "tokenizer_config.json": config });
}
