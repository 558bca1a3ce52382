// A normalizer rewrites a text before it is split, and keeps track of where each new character came from.
import { AlignedText } from "../text/aligned-text.js";
import { pointAt, widthOf } from "../text/code-points.js";

export interface Normalizer {
  /** Returns its input where it changes nothing. */
  (text: AlignedText): AlignedText;
  /** Set where it takes most characters one by one, so that the kernel can do the same. */
  readonly characters?: CharacterRules;
}

export interface CharacterRules {
  /** What a character becomes, or nothing if that depends on its neighbours. */
  replace(character: string, point: number): string | undefined;
  /** Set where a rule may take several characters: whether one may start with this one, and with these two. */
  readonly context?: { leads(point: number): boolean; joins(first: number, second: number): boolean };
}

export function chain(normalizers: readonly Normalizer[]): Normalizer {
  if (normalizers.length === 0) return (text) => text;
  if (normalizers.length === 1) return normalizers[0];
  return (text) => {
    let result = text;
    for (let index = 0; index < normalizers.length; index++) result = normalizers[index](result);
    return result;
  };
}

/**
 * Replaces each character by what `replace` gives for it, which it asks only once. Where that is nothing, what becomes
 * of the character depends on its neighbours, and `inContext` takes over the whole text.
 */
export function mapCharacters(
  replace: (character: string, point: number) => string | undefined,
  inContext: Normalizer = (text) => text,
): Normalizer {
  const mirrored = new AlignedText();
  const output = new AlignedText();
  /** The one unit that a character becomes; 0 where that is not known, or is not one unit. */
  const singles = new Uint16Array(0x10000);
  const others = new Map<number, string | undefined>();

  function learn(point: number): string | undefined {
    const replacement = others.has(point) ? undefined : replace(String.fromCodePoint(point), point);
    if (point <= 0xffff && replacement?.length === 1 && replacement !== "\0")
      singles[point] = replacement.charCodeAt(0);
    else others.set(point, replacement);
    return replacement;
  }

  function normalize(text: AlignedText): AlignedText {
    if (mirrored.mirror(text, singles)) return mirrored;
    output.begin(text);
    for (let at = output.copyMapped(text, 0, text.length, singles); at < text.length; ) {
      const point = pointAt(text.units, at);
      const replacement = others.get(point) ?? learn(point);
      if (replacement === undefined) return inContext(text);
      output.insert(replacement, text, at);
      at = output.copyMapped(text, at + widthOf(point), text.length, singles);
    }
    return output;
  }
  return Object.assign(normalize, { characters: { replace } });
}
