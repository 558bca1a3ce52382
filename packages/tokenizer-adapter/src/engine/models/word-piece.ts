import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";
import { type Model, requireUnknownId, type Symbols } from "./model.js";
import { Trie } from "./trie.js";
import { readVocabulary } from "./vocabulary.js";

export function createWordPiece(config: StageConfig): Model {
  const vocabulary = readVocabulary(config);
  const unknownToken = config.text("unk_token");
  const unknownId = vocabulary.idOf(unknownToken);
  const maxCharacters = config.count("max_input_chars_per_word", 100);
  const trie = new Trie(vocabulary.count);
  for (const token of Object.keys(config.child("vocab").fields)) trie.add(token, vocabulary.idOf(token));
  const prefix = pointsOf(config.text("continuing_subword_prefix", "##"));
  const afterPrefix = prefix.reduce((node, point) => (node < 0 ? node : trie.step(node, point)), 0);

  /** Takes the longest token again and again, and says whether that spelled the whole word. */
  function addLongestTokens({ values, starts, ends, length }: Symbols, tokens: Symbols): boolean {
    for (let start = 0; start < length; ) {
      let id = -1;
      let end = start;
      for (let at = start, node = start === 0 ? 0 : afterPrefix; at < length && node >= 0; at++) {
        node = trie.step(node, values[at]);
        if (node < 0 || trie.valueAt(node) < 0) continue;
        id = trie.valueAt(node);
        end = at + 1;
      }
      if (id < 0) return false;
      tokens.add(id, starts[start], ends[end - 1]);
      start = end;
    }
    return true;
  }

  return {
    vocabulary,
    unknownToken,
    encodeWord(word: Symbols, tokens: Symbols): void {
      if (word.length <= maxCharacters && addLongestTokens(word, tokens)) return;
      tokens.clear().add(requireUnknownId(unknownId, word), 0, word.ends[word.length - 1]);
    },
  };
}
