// SentencePiece's normalization rules, as `tokenizers` applies them. It looks up a short grapheme whole, and takes the
// rule of its shortest prefix, so the rest of the grapheme is lost. Any other character is looked up on its own.
//
//   rules   ª → a,  e + U+0301 → é
//   text    ª  ª + U+0301   e + U+0301
//   result  a  a            é
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";
import { AlignedText } from "../text/aligned-text.js";
import { pointAt, pointsOf, utf8Length, widthOf } from "../text/code-points.js";
import { CharacterTable, withoutNewerCharacters } from "../text/unicode.js";
import { readCompiledRules, shortestRule } from "./character-map.js";
import { EditList } from "./edit-list.js";
import { type CharacterRules, mapCharacters, type Normalizer } from "./normalizer.js";

/** Python looks a grapheme up whole if it has at most this many bytes, and else each of its characters. */
const MAX_GRAPHEME_BYTES = 5;
/** Enough of the text on each side to tell where a grapheme starts and ends. */
const CONTEXT_UNITS = 32;

/** A short grapheme of several characters has one of these as its first or second. */
const MAY_JOIN = new CharacterTable((point) =>
  /[\r\p{M}\p{Cf}\p{Grapheme_Extend}\p{Emoji_Modifier}\u0d4e\u0e33\u0eb3]/u.test(String.fromCodePoint(point)),
);

/** Only these may be in one short grapheme with a following character that is not `MAY_JOIN`. */
const TAKES_NEXT = new CharacterTable(
  (point) => point > 0xffff || /[\r\p{Cf}\u0d4e]/u.test(String.fromCodePoint(point)),
);
const RETURN = 0x0d;

export function precompiled(config: StageConfig): Normalizer {
  const rules = readCompiledRules(config);
  const lookUp = shortestRule(rules);
  const ruleOf = (text: string): string | undefined => lookUp(text, 0, text.length);
  const isReplaced = new CharacterTable((point) => ruleOf(String.fromCodePoint(point)) !== undefined);
  const edits = new EditList();
  const output = new AlignedText();
  const segmenter = once(() => new Intl.Segmenter("en"));

  function graphemeAt(text: string, at: number): string {
    if (text.startsWith("\r\n", at)) return "\r\n";
    const from = Math.max(0, at - CONTEXT_UNITS);
    const context = withoutNewerCharacters(text.slice(from, at + CONTEXT_UNITS));
    const found = segmenter()
      .segment(context)
      .containing(at - from);
    return found?.index === at - from ? text.slice(at, at + found.segment.length) : "";
  }

  /** The short grapheme of several characters that starts at `at`, if there is one and it has a rule. */
  function ruledGraphemeAt(text: AlignedText, at: number, point: number): string {
    const next = at + widthOf(point);
    const following = next < text.length ? pointAt(text.units, next) : 0;
    if (MAY_JOIN.of(point) + MAY_JOIN.of(following) === 0) return "";
    if (utf8Length(point) + utf8Length(following) > MAX_GRAPHEME_BYTES) return "";
    // Segmenting is slow, so it waits until a rule is known to apply.
    if (lookUp(text.toString(), at, Math.min(text.length, at + MAX_GRAPHEME_BYTES)) === undefined) return "";
    const grapheme = graphemeAt(text.toString(), at);
    const isShort = pointsOf(grapheme).reduce((bytes, one) => bytes + utf8Length(one), 0) <= MAX_GRAPHEME_BYTES;
    return isShort && ruleOf(grapheme) !== undefined ? grapheme : "";
  }

  function replace(old: string): void {
    const oldCount = pointsOf(old).length;
    const points = pointsOf(ruleOf(old) as string);
    for (let index = 0; index < points.length; index++) edits.add(points[index], index < oldCount ? 0 : 1);
    if (points.length < oldCount && edits.length > 0) edits.changes[edits.length - 1] += points.length - oldCount;
  }

  function replaceByGraphemes(text: AlignedText): AlignedText {
    const { units, length } = text;
    let isChanged = false;
    edits.length = 0;
    for (let at = 0; at < length; ) {
      const point = pointAt(units, at);
      const old = ruledGraphemeAt(text, at, point) || (isReplaced.of(point) ? String.fromCodePoint(point) : "");
      if (old === "") edits.add(point, 0);
      else replace(old);
      isChanged ||= old !== "";
      at += old.length || widthOf(point);
    }
    return isChanged ? edits.applyTo(text, 0, output.begin(text)) : text;
  }

  // Most texts have neither marks nor deleted characters, and then each character stands for itself. Python's offsets
  // after a deleted character follow from its way of counting, which only an `EditList` has.
  const normalize = mapCharacters((character, point) => {
    const replacement = ruleOf(character) ?? character;
    return MAY_JOIN.of(point) || replacement === "" || point > 0xffff ? undefined : replacement;
  }, replaceByGraphemes);

  /** Whether the two may start a short grapheme that has a rule. */
  function joins(first: number, second: number): boolean {
    const isGrapheme = TAKES_NEXT.of(first) === 1 || (second !== RETURN && MAY_JOIN.of(second) === 1);
    if (!isGrapheme || utf8Length(first) + utf8Length(second) > MAX_GRAPHEME_BYTES) return false;
    return isReplaced.of(first) === 1 || rules.startsRule(first, second);
  }
  const characters: CharacterRules = {
    replace: (character) => (ruleOf(character) ?? character) || undefined,
    context: { leads: rules.startsRule, joins },
  };
  return Object.assign(normalize, { characters });
}
