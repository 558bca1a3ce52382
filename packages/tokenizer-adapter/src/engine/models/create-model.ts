import type { StageConfig } from "../stage-config.js";
import { createBpe } from "./bpe.js";
import { type Model, requireUnknownId } from "./model.js";
import { createSentencePiece } from "./sentence-piece.js";
import { createUnigram } from "./unigram.js";
import { readVocabulary } from "./vocabulary.js";
import { createWordPiece } from "./word-piece.js";

const MODELS = {
  BPE: createBpe,
  SentencePiece: createSentencePiece,
  WordPiece: createWordPiece,
  Unigram: createUnigram,
  WordLevel: createWordLevel,
};

export function createModel(config: StageConfig): Model {
  return config.build(MODELS, config.text("type", typeByFields(config)));
}

/** Old files do not name the model's type. */
function typeByFields(config: StageConfig): keyof typeof MODELS {
  if (config.has("merges")) return "BPE";
  if (Array.isArray(config.fields.vocab)) return "Unigram";
  return config.has("max_input_chars_per_word") ? "WordPiece" : "WordLevel";
}

function createWordLevel(config: StageConfig): Model {
  const vocabulary = readVocabulary(config);
  const unknownToken = config.text("unk_token");
  return {
    vocabulary,
    unknownToken,
    createEncoder: () => (word, tokens) => {
      const id = vocabulary.idOf(word.spell());
      tokens.add(id >= 0 ? id : requireUnknownId(vocabulary.idOf(unknownToken), word), 0, word.ends[word.length - 1]);
    },
  };
}
