// Reads the vocabulary and the merges of a BPE model's `tokenizer.json` into arrays. `src/engine/packed-json.ts` says
// why. It knows only the form in which `tokenizers` writes them, and at anything else it traps.
import { MAX_KERNEL_IDS, PLAIN_ALPHABET } from "../src/engine/kernel/protocol";
import { takeMerges, takeStretch, takeVocabulary } from "./host";
import {
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  cursor,
  expect,
  findField,
  OPEN_LIST,
  OPEN_OBJECT,
  peek,
  QUOTE,
  readKey,
  readString,
  readWholeNumber,
  skip,
  startReading,
} from "./json";
import { allocate, write } from "./memory";
import { BLANK, byteAt, isContinuation } from "./text";
import {
  findToken,
  hasEqualTokens,
  indexTokens,
  isSpelled,
  loadVocabulary,
  startOfToken,
  vocabularySize,
} from "./vocabulary";

// Keys, as the numbers that their bytes make.
const MODEL: u64 = 0x6c65646f6d;
const VOCAB: u64 = 0x6261636f76;
const MERGES: u64 = 0x73656772656d;
/** `#version` starts a comment among the merges. */
const COMMENT: u64 = 0x6e6f697372657623;
/** `"a b",` */
const LEAST_MERGE_BYTES: usize = 6;

let tokenCount = 0;
/** Room for any one string of the file, after the spellings. */
let scratch: usize = 0;
let leftIds: usize = 0;
let rightIds: usize = 0;
let mergedIds: usize = 0;
let lastMergedId = -1;

/** Tells the host where the results are. The system gives only the pages that are used of all that this allocates. */
export function packModel(file: usize, bytes: usize): void {
  const spellings = allocate(bytes);
  startReading(file);
  findField(MODEL, spellings);
  findField(VOCAB, spellings);
  const start = cursor;
  const bounds = allocate(4 * usize(MAX_KERNEL_IDS + 1));
  loadVocabulary(readVocabulary(spellings, bounds), spellings, bounds, PLAIN_ALPHABET);
  scratch = startOfToken(vocabularySize);
  const index = indexTokens();
  expect(COMMA);
  if (hasEqualTokens || readKey(scratch) !== MERGES) unreachable();

  const column = 4 * ((file + bytes - cursor) / LEAST_MERGE_BYTES + 1);
  leftIds = allocate(3 * column);
  rightIds = leftIds + column;
  mergedIds = rightIds + column;
  expect(OPEN_LIST);
  const areTexts = peek() === QUOTE;
  let mergeCount = 0;
  do readMerge(mergeCount++, areTexts);
  while (skip(COMMA));
  expect(CLOSE_LIST);
  takeVocabulary(tokenCount, vocabularySize, spellings, bounds, index);
  takeMerges(mergeCount, leftIds, rightIds, mergedIds, areTexts);
  takeStretch(start - file, cursor - file);
}

/** `{"a": 0, "b": 1}`, in the order of the ids. Returns one more than the last. */
function readVocabulary(spellings: usize, bounds: usize): i32 {
  let size = 0;
  let out = spellings;
  expect(OPEN_OBJECT);
  do {
    const start = out;
    out = readString(start);
    expect(COLON);
    const id = readWholeNumber(MAX_KERNEL_IDS);
    if (id < size || out === start || isContinuation(start)) unreachable();
    while (size <= id) write(bounds, size++, i32(start - spellings));
    tokenCount++;
  } while (skip(COMMA));
  expect(CLOSE_OBJECT);
  write(bounds, size, i32(out - spellings));
  return size;
}

/** Reads `["a", "b"]` or, in older files, `"a b"`, and spells `ab` at `scratch`. */
function readMerge(rank: i32, isText: bool): void {
  let middle = scratch;
  let end: usize;
  if (isText) {
    end = readString(scratch) - 1;
    while (middle <= end && byteAt(middle) !== BLANK) middle++;
    if (middle > end || (end - scratch >= 8 && load<u64>(scratch) === COMMENT)) unreachable();
    for (let at = middle; at < end; at++) {
      if (byteAt(at + 1) === BLANK) unreachable();
      store<u8>(at, byteAt(at + 1));
    }
  } else {
    expect(OPEN_LIST);
    middle = readString(scratch);
    expect(COMMA);
    end = readString(middle);
    expect(CLOSE_LIST);
  }
  // Most merges make the next token, or the same one in another way, and a comparison is cheaper than a lookup.
  if (lastMergedId + 1 < vocabularySize && isSpelled(lastMergedId + 1, scratch, end)) lastMergedId++;
  else if (lastMergedId < 0 || !isSpelled(lastMergedId, scratch, end)) lastMergedId = requireToken(scratch, end);
  write(leftIds, rank, requireToken(scratch, middle));
  write(rightIds, rank, requireToken(middle, end));
  write(mergedIds, rank, lastMergedId);
}

function requireToken(start: usize, end: usize): i32 {
  const id = findToken(start, end);
  if (id < 0) unreachable();
  return id;
}
