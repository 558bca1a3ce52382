import { literalPattern } from "../patterns/pattern.js";
import type { StageConfig } from "../stage-config.js";
import { pointAt } from "../text/code-points.js";
import { type PreTokenizer, rewritePieces, splitAt } from "./pre-tokenizer.js";

const BLANK = 0x20;

/** Old files have `add_prefix_space` where new ones have `prepend_scheme`. */
export function readPrependScheme(config: StageConfig): "always" | "first" | "never" {
  if (!config.flag("add_prefix_space", true)) return "never";
  return config.choice("prepend_scheme", ["always", "first", "never"], "always");
}

export function metaspace(config: StageConfig): PreTokenizer[] {
  const marker = config.character("replacement");
  const markerPoint = marker.codePointAt(0) as number;
  const scheme = readPrependScheme(config);
  const markSpaces = rewritePieces((text, start, end, output) => {
    const { units, starts, ends } = text;
    const wantsMarker = scheme === "always" || (scheme === "first" && text.origin + starts[start] === 0);
    if (wantsMarker && units[start] !== BLANK && pointAt(units, start) !== markerPoint) output.insert(marker, text, start);
    for (let at = start; at < end; at++) output.addPoint(units[at] === BLANK ? markerPoint : units[at], starts[at], ends[at]);
  });
  return config.flag("split", true) ? [markSpaces, splitAt(literalPattern(marker), "MergedWithNext")] : [markSpaces];
}
