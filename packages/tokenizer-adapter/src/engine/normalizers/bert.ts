// BERT's normalizer drops control characters, puts spaces around ideographs, strips accents and lowers the case.
import type { StageConfig } from "../stage-config.js";
import { pointsOf } from "../text/code-points.js";
import { referenceTable, WHITE_SPACE } from "../text/unicode.js";
import { chain, mapCharacters, type Normalizer } from "./normalizer.js";
import { COMBINING_CLASS, decompositionOf, unicodeForm } from "./unicode-forms.js";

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
  if (!stripsAccents) return mapCharacters((character, point) => lower(clean(character, point)));

  const strip = (character: string, point: number): string => (ACCENT.of(point) ? "" : lower(character));
  const inThreeSteps = chain([mapCharacters(clean), unicodeForm("NFD"), mapCharacters(strip)]);

  // NFD looks beyond one character only to sort marks. Nearly all marks are then stripped, so their order cannot show,
  // and the three steps can be taken for each character on its own.
  return mapCharacters((character, point) => {
    const parts = pointsOf(clean(character, point)).flatMap((one) => decompositionOf(one, "NFD"));
    if (parts.some((part) => COMBINING_CLASS.of(part) > 0 && !ACCENT.of(part))) return undefined;
    return parts.map((part) => strip(String.fromCodePoint(part), part)).join("");
  }, inThreeSteps);
}
