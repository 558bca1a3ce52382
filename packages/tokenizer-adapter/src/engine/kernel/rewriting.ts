// What the kernel's `rewrite.ts` must do to stand for a tokenizer's normalizers and pre-tokenizers. It can where they
// are some that map characters, and then one of the usual ways with spaces.
import { createTokenTest } from "../added-tokens.js";
import { createNormalizer } from "../normalizers/create-normalizer.js";
import type { CharacterRules } from "../normalizers/normalizer.js";
import { readPrependScheme } from "../pre-tokenizers/metaspace.js";
import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";
import { WHITE_SPACE } from "../text/unicode.js";
import * as protocol from "./protocol.js";

/** The numbers are those of `protocol.ts`. */
interface Spacing {
  readonly blanks: number;
  readonly trimsStart: boolean;
  readonly trimsEnd: boolean;
  readonly prefix: number;
  /** Only the start of the whole text gets the prefix, and not a stretch after an added token. */
  readonly prefixesOnce: boolean;
}

export interface Rewriting extends Spacing, Required<CharacterRules> {
  readonly visibleAscii: number;
  /** A quick test for a text that must be left to the stages. */
  mayHaveSymbol(text: string): boolean;
}

const MARKER = "▁";
const AS_THEY_ARE: Spacing = {
  blanks: protocol.KEEP_BLANKS,
  trimsStart: false,
  trimsEnd: false,
  prefix: protocol.NO_PREFIX,
  prefixesOnce: false,
};
const VISIBLE_ASCII: readonly string[] = Array.from({ length: 0x5f }, (_, at) => String.fromCharCode(0x20 + at));

/** A stage's type or, where only some of its settings can be followed, a name for those. */
function nameOf({ fields }: StageConfig): string {
  const { String: literal, Regex: regex } = Object(fields.pattern);
  if (fields.type === "Replace" && literal === " " && fields.content === MARKER) return "Mark";
  if (fields.type === "Replace" && regex === " {2,}" && fields.content === " ") return "Collapse";
  if (fields.type === "Replace" && regex === " {2,}" && fields.content === MARKER) return "CollapseToMarker";
  if (fields.type === "Split" && literal === " " && !fields.invert) return "SplitAtBlanks";
  const isUnusual =
    (fields.type === "Metaspace" && fields.replacement !== MARKER) ||
    (fields.type === "Prepend" && fields.prepend !== MARKER) ||
    (fields.type === "SentencePiece" && fields.escape_whitespaces !== true);
  return isUnusual ? "Other" : String(fields.type);
}

/** Whether every blank has become `▁` by the time that a text reaches the model. */
export function marksSpaces(normalizers: readonly StageConfig[], preTokenizers: readonly StageConfig[]): boolean {
  const names = [...normalizers, ...preTokenizers].map(nameOf).join(" ");
  return /(?:^| )(?:Mark|SentencePiece|Metaspace)(?: Split| SplitAtBlanks)*$/.test(names);
}

export function planRewriting(
  normalizers: readonly StageConfig[],
  preTokenizers: readonly StageConfig[],
): Rewriting | undefined {
  const maps: CharacterRules[] = [];
  let mapped = 0;
  for (const stage of normalizers) {
    const rules = nameOf(stage) === "Mark" ? undefined : createNormalizer([stage]).characters;
    // Which characters a rule takes together is known only of the original text.
    if (!rules || (rules.context && maps.length > 0)) break;
    maps.push(rules);
    if (stage.fields.type === "SentencePiece") break;
    mapped++;
  }
  const rest = [...normalizers.slice(mapped), ...preTokenizers];
  const isSentencePiece = rest[0]?.fields.type === "SentencePiece";
  const spacing = isSentencePiece && (mapped > 0 || maps.length === 0) ? undefined : readSpacing(rest);
  if (!spacing) return undefined;

  const names = rest.map(nameOf);
  const context = maps[0]?.context ?? { leads: (): boolean => false, joins: (): boolean => false };
  function joinsAscii(point: number): boolean {
    for (let next = 0; next < 0x80; next++) if (context.joins(point, next)) return true;
    return false;
  }
  function replace(character: string, point: number): string | undefined {
    // The kernel asks about a pair only if its second is beyond ASCII.
    if (context.leads(point) && joinsAscii(point)) return undefined;
    const text = applyMaps(maps, character);
    if (text === undefined || names[0] === "BertPreTokenizer") return text;
    // The kernel takes one blank before the rest of a replacement.
    const hasSpace = pointsOf(text.replace(/^ (?!$)/, "")).some((one) => WHITE_SPACE.of(one));
    if (text === "" || text.includes(MARKER) || (hasSpace && text.length > 1)) return undefined;
    if (hasSpace && names.includes("WhitespaceSplit")) return " ";
    return hasSpace && text !== " " && names.includes("Strip") ? undefined : text;
  }

  const results = VISIBLE_ASCII.map((character) => replace(character, character.charCodeAt(0)));
  const isLike = (spell: (character: string) => string): boolean =>
    VISIBLE_ASCII.every((one, at) => results[at] === spell(one));
  const lowers = isLike((character) => character.toLowerCase());
  const symbols = isSentencePiece ? rest[0].list("user_defined_symbols", []).map(String) : [];
  return {
    ...spacing,
    replace,
    context,
    visibleAscii: isLike(String) ? protocol.SAME_ASCII : lowers ? protocol.LOWER_ASCII : protocol.OTHER_ASCII,
    mayHaveSymbol: createTokenTest(symbols.filter((symbol) => pointsOf(symbol).length > 1)),
  };
}

function applyMaps(maps: readonly CharacterRules[], character: string): string | undefined {
  let text = character;
  for (const { replace } of maps) {
    const parts = pointsOf(text).map((point) => replace(String.fromCodePoint(point), point));
    if (parts.includes(undefined)) return undefined;
    text = parts.join("");
  }
  return text;
}

/** `stages` are those after the maps. SentencePiece's normalizer is both. */
function readSpacing(stages: readonly StageConfig[]): Spacing | undefined {
  const names = stages.map(nameOf).join(" ");
  const [first, last] = [stages[0], stages[stages.length - 1]];
  if (names === "BertPreTokenizer") return AS_THEY_ARE;
  if (/^(?:Prepend )?Mark(?: SplitAtBlanks)?$/.test(names)) {
    return names.startsWith("Prepend") ? { ...AS_THEY_ARE, prefix: protocol.ALWAYS_PREFIX } : AS_THEY_ARE;
  }
  if (/^SentencePiece(?: Metaspace)?$/.test(names)) {
    const tidies = first.flag("remove_extra_whitespaces", false);
    const prefix = first.flag("add_dummy_prefix", false) ? protocol.EMPTY_PREFIX : protocol.NO_PREFIX;
    if (first.flag("treat_whitespace_as_suffix", false)) return undefined;
    if (first !== last) return tidies || prefix !== protocol.NO_PREFIX ? undefined : readSpacing([last]);
    const blanks = tidies ? protocol.FIRST_BLANK : protocol.KEEP_BLANKS;
    return { ...AS_THEY_ARE, blanks, trimsStart: tidies, trimsEnd: tidies, prefix };
  }
  if (!names.endsWith("Metaspace")) return undefined;

  const scheme = readPrependScheme(last);
  const prefix = scheme === "never" ? protocol.NO_PREFIX : protocol.MISSING_PREFIX;
  if (/^(?:Collapse )?WhitespaceSplit Metaspace$/.test(names) && scheme === "always" && last.flag("split", true)) {
    return { ...AS_THEY_ARE, blanks: protocol.NEXT_CHARACTER, trimsStart: true, trimsEnd: true, prefix };
  }
  const metaspace = { ...AS_THEY_ARE, prefix, prefixesOnce: scheme === "first" };
  if (names === "Metaspace") return metaspace;
  if (!/^(?:Strip )?Collapse(?:ToMarker)? Metaspace$/.test(names)) return undefined;
  const strips = names.startsWith("Strip");
  if (strips && first.flag("strip_left")) return undefined;
  return { ...metaspace, blanks: protocol.LAST_BLANK, trimsEnd: strips && first.flag("strip_right") };
}
