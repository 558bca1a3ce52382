import type { StageConfig } from "../stage-config.js";
import { referenceTable, WHITE_SPACE } from "../text/unicode.js";
import { chain, mapCharacters, type Normalizer } from "./normalizer.js";
import { unicodeForm } from "./unicode-forms.js";

const CONTROL = referenceTable("bertControl");
const ACCENT = referenceTable("bertAccent");
const IDEOGRAPH =
  /[\u4e00-\u9fff\u3400-\u4dbf\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/u;

export function bertNormalizer(config: StageConfig): Normalizer {
  const cleans = config.flag("clean_text", true);
  const spacesIdeographs = config.flag("handle_chinese_chars", true);
  const lowers = config.flag("lowercase", true);
  const stripsAccents = config.flag("strip_accents", lowers);

  function clean(character: string, point: number): string {
    if (cleans && CONTROL.of(point)) return "";
    if (cleans && WHITE_SPACE.of(point)) return " ";
    return spacesIdeographs && IDEOGRAPH.test(character) ? ` ${character} ` : character;
  }
  const lower = (text: string): string => (lowers ? text.toLowerCase() : text);
  const withAccents = mapCharacters((character, point) => lower(clean(character, point)));
  if (!stripsAccents) return withAccents;

  const strip = mapCharacters((character, point) => (ACCENT.of(point) ? "" : lower(character)));
  const withoutAccents = chain([mapCharacters(clean), unicodeForm("NFD"), strip]);
  // ASCII has no accents, so one pass does for it.
  return (text) => (text.isAscii ? withAccents(text) : withoutAccents(text));
}
