// Which of the kernel's scanners stands for a tokenizer's last pre-tokenizers, and the classes by which they go.
import {
  DEEPSEEK_PATTERNS,
  GPT2_PATTERN,
  GPT4_PATTERN,
  O200K_PATTERN,
  QWEN2_PATTERN,
  QWEN3_5_PATTERN,
  TEKKEN_PATTERN,
} from "../patterns/split-patterns.js";
import { PUNCTUATION as BERT_PUNCTUATION } from "../pre-tokenizers/character-runs.js";
import type { PreTokenizer } from "../pre-tokenizers/pre-tokenizer.js";
import { ASSIGNED } from "../text/unicode.js";
import * as protocol from "./protocol.js";

export interface Scanner {
  /** The `rule` of each pre-tokenizer that it replaces. */
  readonly rules: readonly string[];
  readonly kind: number;
  readonly maxDigits?: number;
  readonly takesMarksForLetters?: boolean;
}

const SCANNERS: readonly Scanner[] = [
  { rules: [GPT2_PATTERN], kind: protocol.GPT2_SCANNER },
  { rules: [GPT4_PATTERN], kind: protocol.GPT4_SCANNER, maxDigits: 3 },
  { rules: [QWEN2_PATTERN], kind: protocol.GPT4_SCANNER, maxDigits: 1 },
  { rules: [QWEN3_5_PATTERN], kind: protocol.GPT4_SCANNER, maxDigits: 1, takesMarksForLetters: true },
  { rules: [O200K_PATTERN], kind: protocol.O200K_SCANNER, maxDigits: 3 },
  { rules: [TEKKEN_PATTERN], kind: protocol.TEKKEN_SCANNER, maxDigits: 1 },
  { rules: DEEPSEEK_PATTERNS, kind: protocol.DEEPSEEK_SCANNER, maxDigits: 3 },
  { rules: ["BertPreTokenizer"], kind: protocol.BERT_SCANNER },
  { rules: ["Metaspace ▁"], kind: protocol.METASPACE_SCANNER },
];

/** With no scanner, all pre-tokenizers run in TypeScript, and the kernel takes each of their pieces as a word. */
export function findScanner(preTokenizers: readonly PreTokenizer[]): Scanner {
  const fits = ({ rules }: Scanner): boolean =>
    rules.every((rule, at) => preTokenizers.at(at - rules.length)?.rule === rule);
  return SCANNERS.find(fits) ?? { rules: [], kind: protocol.NO_SCANNER };
}

export function classify(point: number, { kind, takesMarksForLetters }: Scanner): number {
  const punctuation = kind === protocol.BERT_SCANNER && BERT_PUNCTUATION.of(point) ? protocol.PUNCTUATION : 0;
  return punctuation | classOfCategory(point, takesMarksForLetters ? protocol.LETTER : protocol.OTHER);
}

function classOfCategory(point: number, classOfMarks: number): number {
  const { LETTER, NUMBER, SPACE, OTHER, UPPER, LOWER, SYMBOL } = protocol;
  const character = String.fromCodePoint(point);
  if (!ASSIGNED.of(point)) return OTHER;
  if (/[\p{Lo}\p{Lm}]/u.test(character)) return LETTER | UPPER | LOWER;
  if (/\p{Ll}/u.test(character)) return LETTER | LOWER;
  if (/[\p{Lu}\p{Lt}]/u.test(character)) return LETTER | UPPER;
  if (/\p{M}/u.test(character)) return classOfMarks | UPPER | LOWER;
  if (/\p{N}/u.test(character)) return NUMBER;
  if (/\p{White_Space}/u.test(character)) return SPACE;
  return /[\p{P}\p{S}]/u.test(character) ? OTHER | SYMBOL : OTHER;
}
