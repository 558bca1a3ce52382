// WordPiece: take the longest token again and again. A word that cannot be spelled so is one unknown token.
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";
import { type Model, requireUnknownId, type Symbols, type WordModel } from "./model.js";
import { Trie } from "./trie.js";
import { readVocabulary } from "./vocabulary.js";

export function createWordPiece(config: StageConfig): Model {
  const vocabulary = readVocabulary(config);
  const unknownToken = config.text("unk_token");
  const unknownId = vocabulary.idOf(unknownToken);
  const maxCharacters = config.count("max_input_chars_per_word", 100);
  const prefix = config.text("continuing_subword_prefix", "##");
  const trie = once(() => {
    const built = new Trie(vocabulary.count);
    for (const token of Object.keys(config.child("vocab").fields)) built.add(token, vocabulary.idOf(token));
    return built;
  });

  function createEncoder(): WordModel {
    const tree = trie();
    const afterPrefix = pointsOf(prefix).reduce((node, point) => (node < 0 ? node : tree.step(node, point)), 0);
    return (word, tokens) => {
      if (word.length <= maxCharacters && addLongestTokens(tree, afterPrefix, word, tokens)) return;
      tokens.clear().add(requireUnknownId(unknownId, word), 0, word.ends[word.length - 1]);
    };
  }

  return {
    vocabulary,
    unknownToken,
    tables: () => ({ type: "WordPiece", prefix, unknownId, maxCharacters }),
    createEncoder,
  };
}

/** Says whether the tokens spell the whole word. All but the first are sought from the node `afterPrefix`. */
function addLongestTokens(trie: Trie, afterPrefix: number, word: Symbols, tokens: Symbols): boolean {
  const { values, starts, ends, length } = word;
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
