// The normalizer of the `sentencepiece` library. At each place it applies the rule with the longest prefix, where
// `Precompiled`, with the same table, goes by graphemes. In the same pass it tidies the spaces and marks them as `▁`.
import type { StageConfig } from "../stage-config.js";
import { AlignedText } from "../text/aligned-text.js";
import { pointAt, utf8Byte, utf8Length, widthOf } from "../text/code-points.js";
import { type CompiledRules, childrenOf, readCompiledRules } from "./character-map.js";
import type { CharacterRules, Normalizer } from "./normalizer.js";

/** What the text up to `end` becomes. */
interface Rewrite {
  readonly end: number;
  readonly replacement: string;
}

type Rules = (text: AlignedText, start: number) => Rewrite | undefined;

const BLANK = 0x20;

export function sentencePieceNormalizer(config: StageConfig): Normalizer {
  const symbols = config.list("user_defined_symbols", []).map(String);
  const protectSymbol = userDefinedSymbols(symbols);
  const rules = config.text("precompiled_charsmap", "") === "" ? undefined : readCompiledRules(config);
  const applyRule: Rules = rules ? longestRule(rules) : (): undefined => undefined;
  const addsSpace = config.flag("add_dummy_prefix", false);
  const addsAtEnd = config.flag("treat_whitespace_as_suffix", false);
  const tidiesSpaces = config.flag("remove_extra_whitespaces", false);
  const marker = config.flag("escape_whitespaces", false) ? 0x2581 : BLANK;
  const output = new AlignedText();

  function normalize(text: AlignedText): AlignedText {
    const { units, starts, ends, length } = text;
    if (length === 0) return text;
    output.begin(text);
    let isAfterSpace = tidiesSpaces;
    let hasBegun = false;
    for (let at = 0; at < length; ) {
      const rewrite = protectSymbol(text, at) ?? applyRule(text, at);
      const next = rewrite?.end ?? at + widthOf(pointAt(units, at));
      const piece = rewrite?.replacement ?? text.toString().slice(at, next);
      const start = starts[at];
      const end = ends[next - 1];
      at = next;
      if (!hasBegun && tidiesSpaces && piece === " ") continue;
      if (!hasBegun && addsSpace && !addsAtEnd) output.addUnit(marker, start, start);
      hasBegun = true;
      let index = 0;
      while (isAfterSpace && piece[index] === " ") index++;
      if (index < piece.length) isAfterSpace = tidiesSpaces && piece.endsWith(" ");
      for (; index < piece.length; index++) {
        output.addUnit(piece[index] === " " ? marker : piece.charCodeAt(index), start, end);
      }
    }
    while (tidiesSpaces && output.length > 0 && output.units[output.length - 1] === marker) output.length--;
    if (hasBegun && addsSpace && addsAtEnd) output.addUnit(marker, ends[length - 1], ends[length - 1]);
    return output;
  }

  // These leave out the spaces, and the symbols of several characters. `kernel/rewriting.ts` sees to both.
  const alone = new AlignedText();
  const characters: CharacterRules = {
    replace: (character) =>
      symbols.includes(character)
        ? character
        : (applyRule(alone.load(character, 0, character.length), 0)?.replacement ?? character),
    context: rules && { leads: rules.startsRule, joins: rules.startsRule },
  };
  return Object.assign(normalize, { characters });
}

/** No rule rewrites a user-defined symbol. */
function userDefinedSymbols(symbols: readonly string[]): Rules {
  const byFirstUnit = new Map<number, string[]>();
  for (const symbol of symbols.toSorted((a, b) => b.length - a.length)) {
    const alike = byFirstUnit.get(symbol.charCodeAt(0)) ?? [];
    alike.push(symbol);
    byFirstUnit.set(symbol.charCodeAt(0), alike);
  }
  return (text, start) => {
    const symbol = byFirstUnit.get(text.units[start])?.find((one) => text.toString().startsWith(one, start));
    return symbol === undefined ? undefined : { end: start + symbol.length, replacement: symbol };
  };
}

/** The rule with the longest prefix. */
function longestRule({ trie, replacementAt }: CompiledRules): Rules {
  return ({ units, length }, start) => {
    let node = childrenOf(trie[0]);
    let end = start;
    let place = 0;
    walk: for (let at = start; at < length && units[at] !== 0; ) {
      const point = pointAt(units, at);
      let unit = 0;
      for (let index = 0, size = utf8Length(point); index < size; index++) {
        const byte = utf8Byte(point, size, index);
        unit = trie[node ^ byte];
        if ((unit & 0x800000ff) !== byte) break walk;
        node ^= byte ^ childrenOf(unit);
      }
      at += widthOf(point);
      const isWholeRule = (unit & 0x100) !== 0;
      if (!isWholeRule) continue;
      end = at;
      place = trie[node] & 0x7fffffff;
    }
    if (end === start) return undefined;
    return { end, replacement: replacementAt(place) };
  };
}
