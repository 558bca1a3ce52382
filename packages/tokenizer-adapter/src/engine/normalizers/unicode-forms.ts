import type { AlignedText } from "../text/aligned-text.js";
import { pointAt, pointsOf, widthOf } from "../text/code-points.js";
import { referenceTable } from "../text/unicode.js";
import { EditList } from "./edit-list.js";
import type { Normalizer } from "./normalizer.js";

const DECOMPOSABLE = referenceTable("decomposable");
const COMBINING_CLASS = referenceTable("combiningClass");
/** No character below this one is a mark, or the second of a composed pair. */
const FIRST_COMBINING = 0x300;
const MAX_REMEMBERED_PAIRS = 1 << 16;

const composedPairs = new Map<number, number>();

/** `String.normalize` gives no alignment, so it is only asked about single characters and pairs. */
export function unicodeForm(form: "NFC" | "NFD" | "NFKC" | "NFKD"): Normalizer {
  const composes = form.endsWith("C");
  const decomposedForm = form.replace("C", "D");
  const decompositions = new Map<number, number[]>();
  const edits = new EditList();

  function decompose({ units, length }: AlignedText): void {
    edits.length = 0;
    for (let at = 0; at < length; ) {
      const point = pointAt(units, at);
      at += widthOf(point);
      if (!DECOMPOSABLE.of(point)) {
        edits.add(point, 0);
        continue;
      }
      const parts = decompositions.get(point) ?? pointsOf(String.fromCodePoint(point).normalize(decomposedForm));
      decompositions.set(point, parts);
      for (let index = 0; index < parts.length; index++) edits.add(parts[index], index === 0 ? 0 : 1);
    }
  }

  return (text) => {
    if (text.isAscii || (composes && text.toString().normalize(form) === text.toString())) return text;
    if (!composes && isInert(text)) return text;
    decompose(text);
    orderMarks(edits);
    if (composes) compose(edits);
    return edits.applyTo(text);
  };
}

function isInert({ units, length }: AlignedText): boolean {
  for (let at = 0; at < length; at++) {
    if (units[at] >= 0x80 && DECOMPOSABLE.of(pointAt(units, at)) + COMBINING_CLASS.of(pointAt(units, at)) > 0)
      return false;
  }
  return true;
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
