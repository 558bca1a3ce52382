// The kernel: the hot path of encoding, in AssemblyScript. The engine in `src/engine` is the definition of what it
// does, and `src/engine/kernel` is its host. `encode.ts` follows a text from its bytes to its tokens.
//
// It has no objects and no garbage collector. An address is a `usize`, and a stretch of text is the two addresses
// `start` and `end`, of well-formed UTF-8. One instance serves one model.

export { loadBpe } from "./bpe";
export { initializeCache } from "./cache";
export { noteSymbol } from "./cuts";
export { allowSeeding, encodeText, encodeUnits, encodeWhole } from "./encode";
export { allocate, IDS, MATCH_PLACES, OFFSETS, SOURCE, TEXT, TOKEN_TRIE, UNITS, WORD_IDS } from "./memory";
export { loadMerges } from "./merges";
export { packModel } from "./pack";
export { encodeSource, loadRewriting } from "./rewrite";
export { chooseScanner } from "./scanners";
export { isLatin } from "./text";
export { addToken, beginTokens, countTokens, currentWord } from "./tokens";
export { followSentencePiece, loadUnigram } from "./unigram";
export { loadVocabulary } from "./vocabulary";
export { loadWordPiece } from "./word-piece";
