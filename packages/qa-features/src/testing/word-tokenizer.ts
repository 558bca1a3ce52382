import { createTokenizer, type Tokenizer } from "@x/tokenizer-adapter";

const WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] who ? ann met bob in paris ##ian and . น";

/** A BERT tokenizer that knows a few words. */
export function wordTokenizer(settings: object = {}): Tokenizer {
  const config = { tokenizer_class: "BertTokenizer", ...settings };
  return createTokenizer({ "vocab.txt": WORDS.replaceAll(" ", "\n"), "tokenizer_config.json": config });
}
