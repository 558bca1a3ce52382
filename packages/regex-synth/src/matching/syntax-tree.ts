import type { CharSet } from "./character-sets.js";

/** A place in the text. `finalLineEnd` is `$` without the `m` flag: the end, or just before a last newline. */
export type Anchor = "start" | "end" | "lineStart" | "lineEnd" | "finalLineEnd";

/** `\b`, `\B`, `\m` and `\M`. */
export type WordEdge = "either" | "neither" | "start" | "end";

/** A part of a pattern. Flags are already applied, and a possessive repeat is an atomic group around a greedy one. */
export type PatternNode =
  | { readonly kind: "characters"; readonly set: CharSet }
  | { readonly kind: "sequence"; readonly items: readonly PatternNode[] }
  | { readonly kind: "alternation"; readonly options: readonly PatternNode[] }
  | RepeatNode
  | { readonly kind: "capture"; readonly group: number; readonly body: PatternNode }
  | { readonly kind: "atomic"; readonly body: PatternNode }
  | { readonly kind: "look"; readonly behind: boolean; readonly negated: boolean; readonly body: PatternNode }
  | { readonly kind: "anchor"; readonly anchor: Anchor }
  | { readonly kind: "wordEdge"; readonly edge: WordEdge; readonly word: CharSet }
  | { readonly kind: "backreference"; readonly group: number; readonly caseRule: CaseRule }
  | { readonly kind: "conditional"; readonly group: number; readonly yes: PatternNode; readonly no: PatternNode };

export interface RepeatNode {
  readonly kind: "repeat";
  readonly body: PatternNode;
  readonly min: number;
  /** `Infinity` for an open repeat. */
  readonly max: number;
  readonly lazy: boolean;
}

/** Which letters match in another case: none, those of ASCII, or all. */
export type CaseRule = "exact" | "ascii" | "unicode";
