// SentencePiece's way with spaces: each becomes a marker that starts a word, so `Hi there` is `▁Hi`, `▁there`.
import type { Pattern } from "../patterns/pattern.js";
import type { StageConfig } from "../stage-config.js";
import { pointAt } from "../text/code-points.js";
import { keepMatches, type PreTokenizer, rewritePieces, withRule } from "./pre-tokenizer.js";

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
  const marked = new Uint16Array(0x10000).map((_, unit) =>
    unit !== BLANK ? unit : marker.length === 1 ? markerPoint : 0,
  );
  const markSpaces = rewritePieces((text, start, end, output) => {
    const { units, starts } = text;
    const wantsMarker = scheme === "always" || (scheme === "first" && text.origin + starts[start] === 0);
    if (wantsMarker && units[start] !== BLANK && pointAt(units, start) !== markerPoint)
      output.insert(marker, text, start);
    for (let at = start; at < end; at++) {
      at = output.copyMapped(text, at, end, marked);
      if (at < end) output.insert(units[at] === BLANK ? marker : "\0", text, at);
    }
  });
  if (!config.flag("split", true)) return [markSpaces];
  return [markSpaces, withRule(`Metaspace ${marker}`, keepMatches(wordsFrom(markerPoint)))];
}

/** Each marker starts a word. */
function wordsFrom(marker: number): Pattern {
  return ({ units }, start, end, words) => {
    let wordStart = start;
    for (let at = start + 1; at < end; at++) {
      if (pointAt(units, at) !== marker) continue;
      words.add(wordStart, at);
      wordStart = at;
    }
    words.add(wordStart, end);
  };
}
