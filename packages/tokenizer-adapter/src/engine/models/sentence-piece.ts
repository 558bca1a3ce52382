// The models of the `sentencepiece` library, as a `.model` or GGUF file holds them. They differ from their namesakes in
// `tokenizer.json`. BPE has no list of merges: any two neighbours that spell a piece may merge, the best score first,
// and scores may tie. Unigram sums single-precision scores over the whole text, so near ties fall otherwise.
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";
import { CutTable } from "./cut-table.js";
import { addByteTokens, type Model, requireUnknownId, Symbols, type WordModel } from "./model.js";
import { pieceTables } from "./piece-tables.js";
import { isSpellable, type Pieces, pathScores, rankPieces, readPieces, UNUSED, USER_DEFINED } from "./pieces.js";
import { NO_RANK, RankTree } from "./rank-tree.js";
import { Trie } from "./trie.js";
import { byteTokenIds, listedVocabulary } from "./vocabulary.js";

const SPACE_MARKER = 0x2581;
const UNKNOWN = -1;
/** `sentencepiece` brings a sum back to zero beyond this, to keep its precision. */
const LARGEST_SUM = 100_000;

interface IndexedPieces extends Pieces {
  /** The pieces that text can spell. */
  readonly trie: Trie;
}

/** Adds a word's pieces to `found`, each with its span in characters, and with `UNKNOWN` for what has no piece. */
type Segmenter = (points: Int32Array, length: number, found: Symbols) => void;

export function createSentencePiece(config: StageConfig): Model {
  const pieces = readPieces(config);
  const indexed = once(() => indexPieces(pieces));
  const vocabulary = listedVocabulary(pieces.texts);
  const unknownId = config.has("unk_id") ? config.count("unk_id") : -1;
  const byteIds = config.flag("byte_fallback", false) ? byteTokenIds(vocabulary) : undefined;
  const algorithm = config.choice("algorithm", ["unigram", "bpe", "word", "char"]);
  const createSegmenter = { unigram: bestPath, bpe: mergeByScore, word: wholeWords, char: characters }[algorithm];

  function createEncoder(): WordModel {
    const segment = createSegmenter(indexed(), config);
    const found = new Symbols();
    return (word, tokens) => {
      const { values, starts, ends } = word;
      segment(values, word.length, found.clear());
      for (let index = 0; index < found.length; index++) {
        const [id, start, end] = [found.values[index], found.starts[index], found.ends[index]];
        if (id !== UNKNOWN) {
          tokens.add(id, starts[start], ends[end - 1]);
          continue;
        }
        for (let at = start; at < end; at++) {
          if (byteIds && addByteTokens(byteIds, values[at], starts[at], ends[at], tokens)) continue;
          const last = tokens.length - 1;
          if (last >= 0 && tokens.values[last] === unknownId) tokens.ends[last] = ends[at];
          else tokens.add(requireUnknownId(unknownId, word), starts[at], ends[at]);
        }
      }
    };
  }

  // Unknown characters in a row are one token, so a word can be cut only where none is unknown.
  const cuts = algorithm === "bpe" && byteIds && !byteIds.includes(-1) ? once(() => cutTableOf(pieces)) : undefined;
  const tables = once(() => pieceTables(pieces, vocabulary, config));
  return { vocabulary, unknownToken: pieces.texts[unknownId], tables, cuts, createEncoder };
}

function indexPieces(pieces: Pieces): IndexedPieces {
  const trie = new Trie(pieces.texts.length);
  for (const [id, text] of pieces.texts.entries()) if (isSpellable(pieces.types[id])) trie.add(text, id);
  return { ...pieces, trie };
}

function cutTableOf({ texts, types }: Pieces): CutTable {
  const cuts = new CutTable();
  for (const [id, text] of texts.entries()) {
    if (!isSpellable(types[id])) continue;
    for (let at = 1; at < text.length; at++) cuts.add(text[at - 1], text[at]);
  }
  return cuts;
}

/** The piece that the characters `start` to `end` spell. */
function pieceAt({ trie }: IndexedPieces, points: Int32Array, start: number, end: number): number {
  let node = 0;
  for (let at = start; at < end && node >= 0; at++) node = trie.step(node, points[at]);
  return node < 0 ? UNKNOWN : trie.valueAt(node);
}

/** Each character on its own, except that the longest user-defined symbol is taken whole. */
function characters(pieces: IndexedPieces): Segmenter {
  const { trie, types } = pieces;
  const hasSymbols = types.includes(USER_DEFINED);
  return (points, length, found) => {
    for (let start = 0, end = 1; start < length; start = end++) {
      for (let at = start, node = 0; hasSymbols && at < length && node >= 0; at++) {
        node = trie.step(node, points[at]);
        if (node >= 0 && types[trie.valueAt(node)] === USER_DEFINED) end = at + 1;
      }
      const id = pieceAt(pieces, points, start, end);
      found.add(types[id] === UNUSED ? UNKNOWN : id, start, end);
    }
  };
}

function wholeWords(pieces: IndexedPieces): Segmenter {
  return (points, length, found) => {
    for (let start = 0, end = 1; start < length; start = end++) {
      while (end < length && points[end] !== SPACE_MARKER) end++;
      const id = pieceAt(pieces, points, start, end);
      found.add(pieces.types[id] === UNUSED ? UNKNOWN : id, start, end);
    }
  };
}

function mergeByScore(pieces: IndexedPieces, config: StageConfig): Segmenter {
  const { types } = pieces;
  // Of equal ranks, the tree takes the leftmost.
  const ranks = rankPieces(pieces);
  const split = characters(pieces);
  const symbols = new Symbols();
  const tree = new RankTree();

  return (points, length, found) => {
    split(points, length, symbols.clear());
    const { values: ids, starts, ends, length: count } = symbols;
    // A linked list. A merged piece keeps the place of its left part.
    const next = Int32Array.from({ length: count }, (_, at) => at + 1);
    const previous = next.map((following) => following - 2);
    function rankAt(left: number): number {
      const right = next[left];
      if (right === count || types[ids[left]] === USER_DEFINED || types[ids[right]] === USER_DEFINED) return NO_RANK;
      return ranks[pieceAt(pieces, points, starts[left], ends[right])] ?? NO_RANK;
    }

    tree.reset(count);
    for (let at = 0; at < count; at++) tree.put(at, rankAt(at));
    tree.build();
    while (tree.lowest !== NO_RANK) {
      const left = tree.findLowest();
      const right = next[left];
      ends[left] = ends[right];
      ids[left] = pieceAt(pieces, points, starts[left], ends[left]);
      next[left] = next[right];
      if (next[left] < count) previous[next[left]] = left;
      tree.update(right, NO_RANK);
      tree.update(left, rankAt(left));
      if (left > 0) tree.update(previous[left], rankAt(previous[left]));
    }
    for (let at = 0; at < count; at = next[at]) {
      if (types[ids[at]] === UNUSED) throw config.unsupported(`merges this text into the unused piece ${ids[at]}`);
      found.add(ids[at], starts[at], ends[at]);
    }
  };
}

/** Viterbi's algorithm. llama.cpp sums in double precision, and states its own score for an unknown character. */
function bestPath(pieces: IndexedPieces, config: StageConfig): Segmenter {
  const { trie, types } = pieces;
  const { scores, unknownScore } = pathScores(pieces, config);
  const isDouble = config.flag("double_precision", false);

  return (points, length, found) => {
    // For each prefix of the text: its best sum, and the last piece on the way to it.
    const sums = new Float64Array(length + 1);
    const lastIds = new Int32Array(length + 1);
    const lastStarts = new Int32Array(length + 1).fill(-1);
    let frontier = 0;
    function offer(start: number, end: number, id: number, score: number): void {
      const sum = isDouble ? sums[start] + score : Math.fround(sums[start] + score);
      if (lastStarts[end] >= 0 && sum <= sums[end]) return;
      sums[end] = sum;
      lastIds[end] = id;
      lastStarts[end] = start;
      frontier = Math.max(frontier, end);
    }

    for (let start = 0; start < length; start++) {
      const base = sums[start];
      if (!isDouble && Math.abs(base) > LARGEST_SUM) {
        for (let at = start; at <= frontier; at++) sums[at] = Math.fround(sums[at] - base);
      }
      let isKnown = false;
      for (let at = start, node = 0; at < length; at++) {
        node = trie.step(node, points[at]);
        if (node < 0) break;
        const id = trie.valueAt(node);
        if (id < 0 || types[id] === UNUSED) continue;
        offer(start, at + 1, id, scores[id]);
        isKnown ||= at === start;
      }
      if (!isKnown) offer(start, start + 1, UNKNOWN, unknownScore);
    }
    const ends: number[] = [];
    for (let end = length; end > 0; end = lastStarts[end]) ends.push(end);
    for (const end of ends.reverse()) found.add(lastIds[end], lastStarts[end], end);
  };
}
