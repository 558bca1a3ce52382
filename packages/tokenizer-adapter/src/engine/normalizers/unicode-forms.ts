// NFC, NFD, NFKC and NFKD: decompose each character, sort the marks by their classes, and perhaps compose again.
//
// `String.normalize` is fast, but gives no alignment, and may know a newer Unicode than Python's. So it only finds the
// stretches that change, which are few and short in most texts, and is asked about single characters and pairs.
import { AlignedText } from "../text/aligned-text.js";
import { Spans } from "../text/buffers.js";
import { pointAt, pointsOf, widthOf } from "../text/code-points.js";
import { referenceTable } from "../text/unicode.js";
import { EditList } from "./edit-list.js";
import type { Normalizer } from "./normalizer.js";

const DECOMPOSABLE = referenceTable("decomposable");
export const COMBINING_CLASS = referenceTable("combiningClass");
/** No character below this one is a mark, or the second of a composed pair. */
const FIRST_COMBINING = 0x300;
const MAX_REMEMBERED_PAIRS = 1 << 16;

/** Nothing joins or passes a Latin character or an ideograph, so text can be normalized in parts that start with one. */
const PART_START = /[\0-\u02ff\u4e00-\u9fff]/g;
/** Text is searched for changes in long parts, and a part that has one is searched again in short ones. */
const [LONG_PART, SHORT_PART] = [2048, 16];
/** The runtime takes quadratic time to sort a run of marks, so it never sees a longer part. */
export const MAX_NATIVE_UNITS = 4096;

const composedPairs = new Map<number, number>();

export function unicodeForm(form: "NFC" | "NFD" | "NFKC" | "NFKD"): Normalizer {
  const composes = form.endsWith("C");
  const decomposedForm = form.replace("C", "D");
  const decompositions = new Map<number, number[]>();
  const edits = new EditList();
  const changed = new Spans();
  const output = new AlignedText();

  function findChanges(text: string, start: number, end: number, partLength: number): void {
    for (let at = start, next = start; at < end; at = next) {
      PART_START.lastIndex = at + partLength;
      next = at + partLength < end && PART_START.test(text) ? PART_START.lastIndex - 1 : end;
      const part = text.slice(at, next);
      if (part.length <= MAX_NATIVE_UNITS && part.normalize(form) === part) continue;
      if (partLength === LONG_PART) findChanges(text, at, next, SHORT_PART);
      else changed.add(at, next);
    }
  }

  function decompose({ units }: AlignedText, start: number, end: number): void {
    edits.length = 0;
    for (let at = start; at < end; ) {
      const point = pointAt(units, at);
      at += widthOf(point);
      if (!DECOMPOSABLE.of(point)) {
        edits.add(point, 0);
        continue;
      }
      const parts = decompositions.get(point) ?? decompositionOf(point, decomposedForm);
      decompositions.set(point, parts);
      for (let index = 0; index < parts.length; index++) edits.add(parts[index], index === 0 ? 0 : 1);
    }
  }

  function rewrite(text: AlignedText, { bounds, size }: Spans): AlignedText {
    output.begin(text);
    let copied = 0;
    for (let index = 0; index < size; index += 2) {
      output.copy(text, copied, bounds[index]);
      copied = bounds[index + 1];
      decompose(text, bounds[index], copied);
      orderMarks(edits);
      if (composes) compose(edits);
      edits.applyTo(text, bounds[index], output);
    }
    output.copy(text, copied, text.length);
    return output;
  }

  return (text) => {
    if (text.isAscii) return text;
    changed.clear();
    findChanges(text.toString(), 0, text.length, LONG_PART);
    return changed.size === 0 ? text : rewrite(text, changed);
  };
}

export function decompositionOf(point: number, form: string): number[] {
  return DECOMPOSABLE.of(point) ? pointsOf(String.fromCodePoint(point).normalize(form)) : [point];
}

function orderMarks({ points, changes, length }: EditList): void {
  for (let start = 0; start < length; start++) {
    if (points[start] < FIRST_COMBINING) continue;
    let end = start;
    let isSorted = true;
    for (; end < length && COMBINING_CLASS.of(points[end]) > 0; end++) {
      isSorted &&= end === start || COMBINING_CLASS.of(points[end - 1]) <= COMBINING_CLASS.of(points[end]);
    }
    if (!isSorted) {
      const marks = Array.from(points.subarray(start, end), (point, at) => ({ point, change: changes[start + at] }));
      marks.sort((first, second) => COMBINING_CLASS.of(first.point) - COMBINING_CLASS.of(second.point));
      for (const [at, { point, change }] of marks.entries()) {
        points[start + at] = point;
        changes[start + at] = change;
      }
    }
    start = end;
  }
}

function compose(edits: EditList): void {
  const { points, changes } = edits;
  let kept = 0;
  let starter = -1;
  for (let at = 0; at < edits.length; at++) {
    const point = points[at];
    const markClass = COMBINING_CLASS.of(point);
    const reaches = starter >= 0 && (starter === kept - 1 || COMBINING_CLASS.of(points[kept - 1]) < markClass);
    const composed = reaches && point >= FIRST_COMBINING ? composePair(points[starter], point) : 0;
    if (composed > 0) {
      points[starter] = composed;
      changes[starter] += changes[at] - 1;
      continue;
    }
    if (markClass === 0) starter = kept;
    points[kept] = point;
    changes[kept++] = changes[at];
  }
  edits.length = kept;
}

/** The character that the two make, or 0. */
function composePair(first: number, second: number): number {
  const key = first * 0x110000 + second;
  let composed = composedPairs.get(key);
  if (composed === undefined) {
    const points = pointsOf(String.fromCodePoint(first, second).normalize("NFC"));
    composed = points.length === 1 && DECOMPOSABLE.of(points[0]) ? points[0] : 0;
    if (composedPairs.size === MAX_REMEMBERED_PAIRS) composedPairs.clear();
    composedPairs.set(key, composed);
  }
  return composed;
}
