// The normalizers and Metaspace, for a text in which each character is rewritten on its own. One pass maps the
// characters, tidies the spaces and adds the prefix. `src/engine/kernel/rewriting.ts` works out from a tokenizer's
// stages what the pass must do, and is asked once about each character.
//
//   source   Hi··É      with lower case, a prefix, and each run of blanks as its last
//   text     ·hi·é
//   spans    0 0 1 3 4
//
// At a character that depends on its neighbours the pass gives up, and the TypeScript stages take the text.
import {
  EMPTY_PREFIX,
  FIRST_BLANK,
  IDS_ONLY,
  IN_CONTEXT,
  KEEP_BLANKS,
  LEADS,
  LOWER_ASCII,
  MAX_REPLACEMENT_BYTES,
  MISSING_PREFIX,
  NEEDS_STAGES,
  NEXT_CHARACTER,
  NO_PREFIX,
  NO_SCANNER,
  OTHER_ASCII,
  WINDOW_BYTES,
  WINDOW_UNITS,
} from "../src/engine/kernel/protocol";
import { areEqual, areWithin } from "./chunks";
import { encodeText } from "./encode";
import { interacts, mapCharacter } from "./host";
import { allocate, CODE_POINTS, OFFSETS, read, SOURCE, SPANS, TEXT, write } from "./memory";
import { scanner } from "./scanners";
import { BLANK, byteAt, characterBefore, countUnits, lengthAt, pointAt, widthAt } from "./text";
import { beginTokens, tokenCount } from "./tokens";
import { carryScore } from "./unigram";

// A character's rule is:  the address of its replacement (20 bits) | its UTF-16 units (5) | LEADS | its bytes (6)
const BYTES_MASK = 63;
const UNITS_SHIFT = 7;
const ADDRESS_SHIFT = 12;
const REPLACEMENTS_BYTES: usize = 1 << 20;
const PAIR_BITS: u64 = 14;
/** In the place of a blank's span: it is the prefix, which came from no blank of the text. */
const PREFIX_SPAN = -1;

let rules: usize = 0;
let replacements: usize = 0;
/** No replacement is at 0, so a rule is never 0, which marks a character that is not known yet. */
let replacementsUsed: usize = 1;
/** The pairs of characters that were last found to leave each other alone. */
let separatePairs: usize = 0;
let visibleAscii = OTHER_ASCII;
let blanks = KEEP_BLANKS;
let trimsStart = false;
let trimsEnd = false;

export function loadRewriting(ascii: i32, runsOfBlanks: i32, dropsFirstBlanks: bool, dropsLastBlanks: bool): void {
  rules = allocate(4 * CODE_POINTS);
  replacements = allocate(REPLACEMENTS_BYTES);
  separatePairs = allocate(usize(8) << usize(PAIR_BITS));
  visibleAscii = ascii;
  blanks = runsOfBlanks;
  trimsStart = dropsFirstBlanks;
  trimsEnd = dropsLastBlanks;
}

/**
 * Rewrites and encodes the text at `SOURCE`, and returns the number of its tokens, or `NEEDS_STAGES`. A text that
 * `continues` another starts at a blank between two letters.
 */
export function encodeSource(bytes: usize, origin: i32, prefix: i32, continues: bool, detail: i32): i32 {
  // A blank at the end must not seem to have a word after it.
  store<u8>(SOURCE + bytes, 0);
  const end = rewrite(SOURCE + bytes, prefix, continues);
  if (end === 0) return NEEDS_STAGES;
  carryScore(continues && scanner === NO_SCANNER);
  beginTokens(0, detail);
  encodeText(end - TEXT, 0, false);
  const tokens = tokenCount;
  carryScore(false);
  if (detail === IDS_ONLY) return tokens;
  for (let at = 0; at < 2 * tokens; at += 2) {
    write(OFFSETS, at, origin + i32(load<u16>(4 * usize(read(OFFSETS, at)), SPANS)));
    write(OFFSETS, at + 1, origin + i32(load<u16>(4 * usize(read(OFFSETS, at + 1)), SPANS - 2)));
  }
  return tokens;
}

/** Writes the text at `TEXT` and returns its end, or 0. A span is a start in the low 16 bits and an end in the high. */
function rewrite(end: usize, prefix: i32, continues: bool): usize {
  const dropsFirstBlanks = trimsStart && !continues;
  let out = TEXT;
  let units = 0;
  let unit = 0;
  /** The span of the run of blanks that is still to be written, or 0. */
  let run = 0;
  /** Whether a rule for several characters may start with the last one. */
  let mayLead = false;
  for (let at = SOURCE; at < end; ) {
    if (units > WINDOW_UNITS - 64 || out > TEXT + usize(WINDOW_BYTES) - 128) return 0;
    if (byteAt(at) < 0x7f && out > TEXT && run === 0 && visibleAscii !== OTHER_ASCII) {
      const plain = min(inline.always(copyAscii(at, out, unit, units)), end - at);
      at += plain;
      out += plain;
      unit += i32(plain);
      units += i32(plain);
      if (plain > 0) mayLead = true;
      if (plain === 16 || at === end) continue;
    }
    const rule = inline.always(ruleAt(at));
    if (rule === IN_CONTEXT || (mayLead && byteAt(at) >= 0x80 && !followsFreely(at))) return 0;
    mayLead = (rule & LEADS) !== 0;
    const replacement = replacements + usize(rule >>> ADDRESS_SHIFT);
    const bytes = usize(rule & BYTES_MASK);
    const startsWithBlank = bytes > 0 && byteAt(replacement) === BLANK;
    // An accent such as `´` becomes a blank and a mark. Such a blank joins the run, as one of the text would.
    const joinsRun = startsWithBlank && blanks !== KEEP_BLANKS;
    const span = unit | ((unit + widthAt(at)) << 16);
    unit += widthAt(at);
    at += lengthAt(at);
    if (joinsRun && (run === 0 || blanks !== FIRST_BLANK)) run = span;
    if (joinsRun && bytes === 1) continue;

    let blank = blanks === NEXT_CHARACTER && run !== 0 ? span : run;
    if (out === TEXT && dropsFirstBlanks) blank = 0;
    if (out === TEXT && blank === 0 && needsPrefix(prefix, startsWithBlank && !joinsRun)) blank = PREFIX_SPAN;
    if (blank !== 0) {
      store<u8>(out++, BLANK);
      write(SPANS, units++, blank !== PREFIX_SPAN ? blank : prefix === EMPTY_PREFIX ? (span & 0xffff) * 0x10001 : span);
    }
    run = 0;
    const rest = replacement + usize(joinsRun);
    for (let byte: usize = 0; byte < bytes; byte += 16) v128.store(out + byte, v128.load(rest + byte));
    out += bytes - usize(joinsRun);
    const last = units + ((rule >>> UNITS_SHIFT) & 31) - i32(joinsRun);
    for (; units < last; units++) write(SPANS, units, span);
  }
  // A text of blanks alone is left to the stages, which each have their own way with it.
  if (out === TEXT) return 0;
  if (run !== 0 && !trimsEnd) {
    store<u8>(out++, BLANK);
    write(SPANS, units, run);
  }
  return out;
}

function needsPrefix(prefix: i32, startsWithBlank: bool): bool {
  return prefix === MISSING_PREFIX ? !startsWithBlank : prefix !== NO_PREFIX;
}

/** Copies sixteen bytes with their spans, and returns how many of the first need nothing else. */
function copyAscii(at: usize, out: usize, unit: i32, units: i32): usize {
  const bytes = v128.load(at);
  let arePlain = areWithin(bytes, 0x21, 0x7e);
  if (blanks === KEEP_BLANKS) {
    arePlain = areWithin(bytes, 0x20, 0x7e);
  } else if (blanks !== NEXT_CHARACTER) {
    arePlain = v128.or(arePlain, v128.and(areEqual(bytes, BLANK), areWithin(v128.load(at + 1), 0x21, 0x7e)));
  }
  const lowering = v128.and(areWithin(bytes, 0x41, 0x5a), i8x16.splat(visibleAscii === LOWER_ASCII ? 0x20 : 0));
  v128.store(out, v128.or(bytes, lowering));
  const spans = i16x8.add(i16x8.splat(i16(unit)), i16x8(0, 1, 1, 2, 2, 3, 3, 4));
  v128.store(4 * usize(units), spans, SPANS);
  v128.store(4 * usize(units), i16x8.add(spans, i16x8.splat(4)), SPANS + 16);
  v128.store(4 * usize(units), i16x8.add(spans, i16x8.splat(8)), SPANS + 32);
  v128.store(4 * usize(units), i16x8.add(spans, i16x8.splat(12)), SPANS + 48);
  return usize(ctz(~i8x16.bitmask(arePlain)));
}

function ruleAt(at: usize): i32 {
  const point = inline.always(pointAt(at));
  const rule = read(rules, point);
  return rule !== 0 ? rule : learnRule(point);
}

function learnRule(point: i32): i32 {
  const start = replacements + replacementsUsed;
  const hasRoom = replacementsUsed + 2 * usize(MAX_REPLACEMENT_BYTES) < REPLACEMENTS_BYTES;
  let rule = hasRoom ? mapCharacter(point, start) : IN_CONTEXT;
  if (rule !== IN_CONTEXT) {
    const bytes = usize(rule & BYTES_MASK);
    rule |= (i32(replacementsUsed) << ADDRESS_SHIFT) | (countUnits(start, start + bytes) << UNITS_SHIFT);
    replacementsUsed += bytes;
  }
  write(rules, point, rule);
  return rule;
}

/** Whether no rule takes the character at `at` together with the one before. The host has ruled that out for ASCII. */
function followsFreely(at: usize): bool {
  const before = characterBefore(at);
  if (!(inline.always(ruleAt(before)) & LEADS)) return true;
  const pair = (u64(pointAt(before)) << 32) | u64(pointAt(at));
  const slot = separatePairs + 8 * usize((pair * 0x9e3779b97f4a7c15) >> (64 - PAIR_BITS));
  if (load<u64>(slot) === pair) return true;
  if (interacts(pointAt(before), pointAt(at))) return false;
  store<u64>(slot, pair);
  return true;
}
