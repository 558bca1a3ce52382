// Unigram: of all the ways to spell a word in tokens, the one whose scores have the highest sum (Viterbi's algorithm).
import { phrase, withRoom } from "@x/contracts";
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";
import {
  addByteTokens,
  type Model,
  type ModelTables,
  requireUnknownId,
  type Symbols,
  type WordModel,
} from "./model.js";
import { Trie } from "./trie.js";
import { byteTokenIds, listedVocabulary, type Vocabulary } from "./vocabulary.js";

/** How far an unknown character scores below the rarest token. */
const UNKNOWN_PENALTY = 10;

/** Rust's JSON reader divides the digits by a power of ten, which can be off in the last bit. Ties depend on that. */
function roundLikeRust(score: number): number {
  const [significand, exponent] = score.toExponential().split("e");
  const [whole, fraction = ""] = significand.split(".");
  const places = fraction.length - Number(exponent);
  return places > 0 ? Number(whole + fraction) / Number(`1e${places}`) : score;
}

function readScoredVocabulary(config: StageConfig): { vocabulary: Vocabulary; scores: Float64Array } {
  const entries = config.list("vocab");
  const scores = new Float64Array(entries.length);
  const tokens = entries.map((entry, id): string => {
    if (!Array.isArray(entry) || typeof entry[0] !== "string" || typeof entry[1] !== "number") {
      throw config.invalid(phrase`needs a token and a score as entry ${id} of its "vocab"`);
    }
    scores[id] = roundLikeRust(entry[1]);
    return entry[0];
  });
  return { vocabulary: listedVocabulary(tokens), scores };
}

export function createUnigram(config: StageConfig): Model {
  const { vocabulary, scores } = readScoredVocabulary(config);
  const unknownId = config.has("unk_id") ? config.count("unk_id") : -1;
  if (unknownId >= vocabulary.count) throw config.invalid('has an "unk_id" outside its vocabulary');
  const unknownScore = scores.reduce((least, score) => Math.min(least, score), Infinity) - UNKNOWN_PENALTY;
  const fallsBackToBytes = config.flag("byte_fallback", false);
  const byteIds = fallsBackToBytes ? byteTokenIds(vocabulary) : undefined;
  const tables = { type: "Unigram", scores, unknownId, unknownScore, fallsBackToBytes } as const;
  const trie = once(() => {
    const built = new Trie(vocabulary.count);
    for (const [id, token] of vocabulary.tokens().entries()) built.add(token as string, id);
    return built;
  });
  const unknownToken = vocabulary.tokens()[unknownId];
  return {
    vocabulary,
    unknownToken,
    tables: () => tables,
    createEncoder: () => bestPathEncoder(trie(), tables, byteIds),
  };
}

function bestPathEncoder(
  trie: Trie,
  { scores, unknownId, unknownScore }: Extract<ModelTables, { type: "Unigram" }>,
  byteIds: Int32Array | undefined,
): WordModel {
  // For each prefix of the word: its best score, and the last token on the way to it.
  let bestScores: Float64Array = new Float64Array(256);
  let lastIds: Int32Array = new Int32Array(256);
  let lastStarts: Int32Array = new Int32Array(256);
  let path: Int32Array = new Int32Array(256);

  function offer(start: number, end: number, id: number, score: number): void {
    const total = score + bestScores[start];
    if (lastStarts[end] >= 0 && total <= bestScores[end]) return;
    bestScores[end] = total;
    lastIds[end] = id;
    lastStarts[end] = start;
  }

  function findBestPaths(word: Symbols): void {
    const { values, length } = word;
    for (let end = 1; end <= length; end++) lastStarts[end] = -1;
    for (let start = 0; start < length; start++) {
      let isKnown = false;
      for (let at = start, node = 0; at < length; at++) {
        node = trie.step(node, values[at]);
        if (node < 0) break;
        const id = trie.valueAt(node);
        if (id < 0) continue;
        offer(start, at + 1, id, scores[id]);
        isKnown ||= at === start;
      }
      if (!isKnown) offer(start, start + 1, unknownId, unknownScore);
    }
  }

  function addUnknown(word: Symbols, start: number, end: number, tokens: Symbols): void {
    const { values, starts, ends } = word;
    const id = requireUnknownId(unknownId, word);
    const before = tokens.length;
    let at = start;
    const isSpelledOut = end - start > 1 && lastStarts[end] === start;
    while (
      byteIds &&
      !isSpelledOut &&
      at < end &&
      addByteTokens(byteIds, values[at], starts[start], ends[end - 1], tokens)
    )
      at++;
    if (at === end) return;
    tokens.length = before;
    tokens.add(id, starts[start], ends[end - 1]);
  }

  return (word, tokens) => {
    if (word.length >= path.length) {
      path = withRoom(path, word.length + 1);
      bestScores = withRoom(bestScores, path.length);
      lastIds = withRoom(lastIds, path.length);
      lastStarts = withRoom(lastStarts, path.length);
    }
    findBestPaths(word);
    let steps = 0;
    for (let end = word.length; end > 0; end = lastStarts[end]) path[steps++] = end;
    for (let start = 0; steps > 0; start = path[steps]) {
      const id = lastIds[path[--steps]];
      while (id === unknownId && steps > 0 && lastIds[path[steps - 1]] === unknownId) steps--;
      if (id === unknownId) addUnknown(word, start, path[steps], tokens);
      else tokens.add(id, word.starts[start], word.ends[path[steps] - 1]);
    }
  };
}
