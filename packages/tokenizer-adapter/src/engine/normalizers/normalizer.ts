import { AlignedText } from "../text/aligned-text.js";
import { pointAt, widthOf } from "../text/code-points.js";

/** Returns its input where it changes nothing. */
export type Normalizer = (text: AlignedText) => AlignedText;

export function chain(normalizers: readonly Normalizer[]): Normalizer {
  return (text) => {
    let result = text;
    for (const normalize of normalizers) result = normalize(result);
    return result;
  };
}

/** Replaces each character by what `replace` gives for it, which it asks only once. */
export function mapCharacters(replace: (character: string, point: number) => string): Normalizer {
  const mirrored = new AlignedText();
  const output = new AlignedText();
  /** The one unit that a character becomes; 0 where that is not known, or is not one unit. */
  const singles = new Uint16Array(0x10000);
  const others = new Map<number, string>();

  function addOther(text: AlignedText, at: number): number {
    const point = pointAt(text.units, at);
    let replacement = others.get(point);
    if (replacement === undefined) {
      replacement = replace(String.fromCodePoint(point), point);
      if (point > 0 && point <= 0xffff && replacement.length === 1) singles[point] = replacement.charCodeAt(0);
      else others.set(point, replacement);
    }
    output.insert(replacement, text, at);
    return widthOf(point);
  }

  return (text) => {
    if (mirrored.mirror(text, singles)) return mirrored;
    output.begin(text);
    for (let at = 0; at < text.length; ) {
      at = output.copyMapped(text, at, text.length, singles);
      if (at < text.length) at += addOther(text, at);
    }
    return output;
  };
}
