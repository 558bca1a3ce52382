import type { StageConfig } from "../stage-config.js";
import type { AlignedText } from "../text/aligned-text.js";
import { pointAt, pointsOf, utf8Length, widthOf } from "../text/code-points.js";
import { CharacterTable } from "../text/unicode.js";
import { readCharacterMap } from "./character-map.js";
import { EditList } from "./edit-list.js";
import { mapCharacters, type Normalizer } from "./normalizer.js";

/** Python looks a grapheme up whole if it has at most this many bytes, and else each of its characters. */
const MAX_GRAPHEME_BYTES = 5;
/** Enough of the text on each side to tell where a grapheme starts and ends. */
const CONTEXT_UNITS = 32;

/** A short grapheme of several characters has one of these as its first or second. */
const MAY_JOIN = new CharacterTable((point) =>
  /[\r\p{M}\p{Cf}\p{Grapheme_Extend}\p{Emoji_Modifier}\u0d4e\u0e33\u0eb3]/u.test(String.fromCodePoint(point)),
);

export function precompiled(config: StageConfig): Normalizer {
  const lookUp = readCharacterMap(config);
  const replacements = new Map<number, number[] | undefined>();
  const isReplaced = new CharacterTable((point) => {
    const replacement = lookUp(String.fromCodePoint(point));
    if (replacement) replacements.set(point, replacement);
    return replacement !== undefined;
  });
  const edits = new EditList();
  let segmenter: Intl.Segmenter | undefined;

  function replace(oldCount: number, points: readonly number[]): void {
    for (let index = 0; index < points.length; index++) edits.add(points[index], index < oldCount ? 0 : 1);
    if (points.length < oldCount && edits.length > 0) edits.changes[edits.length - 1] += points.length - oldCount;
  }

  /** Replaces the short grapheme that starts at `at`, if there is one with a rule, and returns its length. */
  function replaceGrapheme(text: AlignedText, at: number): number {
    const whole = text.toString();
    // Segmenting is slow, so it waits until a rule is known to apply.
    if (!lookUp(whole.slice(at, at + MAX_GRAPHEME_BYTES))) return 0;
    let grapheme = "\r\n";
    if (!whole.startsWith(grapheme, at)) {
      const from = Math.max(0, at - CONTEXT_UNITS);
      segmenter ??= new Intl.Segmenter("en");
      const found = segmenter.segment(whole.slice(from, at + CONTEXT_UNITS)).containing(at - from);
      if (found?.index !== at - from) return 0;
      grapheme = found.segment;
    }
    const points = pointsOf(grapheme);
    const isShort = points.reduce((bytes, point) => bytes + utf8Length(point), 0) <= MAX_GRAPHEME_BYTES;
    const replacement = isShort ? lookUp(grapheme) : undefined;
    if (!replacement) return 0;
    replace(points.length, replacement);
    return grapheme.length;
  }

  const replaceEach = mapCharacters((character, point) =>
    isReplaced.of(point) ? String.fromCodePoint(...(replacements.get(point) as number[])) : character,
  );
  const isDeleted = (point: number): boolean => isReplaced.of(point) === 1 && replacements.get(point)?.length === 0;
  const needsEditList = new CharacterTable(
    (point) => (point & 0xf800) === 0xd800 || MAY_JOIN.of(point) === 1 || isDeleted(point),
  );

  return (text) => {
    const { units, length } = text;
    let plain = 0;
    while (plain < length && !needsEditList.of(units[plain])) plain++;
    // Most texts have neither marks nor deleted characters, and then each character stands for itself.
    if (plain === length) return replaceEach(text);
    let isChanged = false;
    edits.length = 0;
    for (let at = 0; at < length; ) {
      const point = pointAt(units, at);
      const next = at + widthOf(point);
      const following = next < length ? pointAt(units, next) : 0;
      const mayJoin = MAY_JOIN.of(point) + MAY_JOIN.of(following) > 0;
      const taken =
        mayJoin && utf8Length(point) + utf8Length(following) <= MAX_GRAPHEME_BYTES && replaceGrapheme(text, at);
      if (taken) {
        isChanged = true;
        at += taken;
        continue;
      }
      if (isReplaced.of(point)) {
        isChanged = true;
        replace(1, replacements.get(point) as number[]);
      } else {
        edits.add(point, 0);
      }
      at = next;
    }
    return isChanged ? edits.applyTo(text) : text;
  };
}
