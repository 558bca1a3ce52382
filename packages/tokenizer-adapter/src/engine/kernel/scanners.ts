// Which of the kernel's scanners stands for a tokenizer's last pre-tokenizers, and the classes by which they go.
import {
  CODER_PATTERNS,
  DEEPSEEK_PATTERNS,
  GPT2_PATTERN,
  GPT4_PATTERN,
  KIMI_PATTERN,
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
  { rules: [KIMI_PATTERN], kind: protocol.KIMI_SCANNER, maxDigits: 3 },
  { rules: DEEPSEEK_PATTERNS, kind: protocol.DEEPSEEK_SCANNER, maxDigits: 3 },
  { rules: CODER_PATTERNS, kind: protocol.CODER_SCANNER },
  { rules: ["BertPreTokenizer"], kind: protocol.BERT_SCANNER },
  { rules: ["Metaspace ▁"], kind: protocol.METASPACE_SCANNER },
];

/** With no scanner, all pre-tokenizers run in TypeScript, and the kernel takes each of their pieces as a word. */
export function findScanner(preTokenizers: readonly PreTokenizer[]): Scanner {
  const fits = ({ rules }: Scanner): boolean =>
    rules.every((rule, at) => preTokenizers.at(at - rules.length)?.rule === rule);
  return SCANNERS.find(fits) ?? { rules: [], kind: protocol.NO_SCANNER };
}

/** The first that fits a character gives its classes. One pattern tries them all, as a new script brings thousands. */
const CATEGORY = /([\p{Lo}\p{Lm}])|(\p{Ll})|([\p{Lu}\p{Lt}])|(\p{M})|(\p{N})|(\p{White_Space})|([\p{P}\p{S}])/u;

export function createClassifier({ kind, takesMarksForLetters }: Scanner): (point: number) => number {
  const { LETTER, NUMBER, SPACE, OTHER, UPPER, LOWER, SYMBOL, PUNCTUATION, BERT_SCANNER } = protocol;
  const mark = (takesMarksForLetters ? LETTER : OTHER) | UPPER | LOWER;
  const classesOfGroups = [LETTER | UPPER | LOWER, LETTER | LOWER, LETTER | UPPER, mark, NUMBER, SPACE, OTHER | SYMBOL];
  return (point) => {
    const match = ASSIGNED.of(point) ? CATEGORY.exec(String.fromCodePoint(point)) : null;
    const classes = match ? classesOfGroups[match.lastIndexOf(match[0]) - 1] : OTHER;
    if (kind === protocol.KIMI_SCANNER && match && /\p{Script=Han}/u.test(match[0])) {
      return (classes & ~(UPPER | LOWER)) | protocol.HAN;
    }
    if (kind === protocol.CODER_SCANNER && match && /\p{P}/u.test(match[0])) return classes | PUNCTUATION;
    return kind === BERT_SCANNER && BERT_PUNCTUATION.of(point) ? classes | PUNCTUATION : classes;
  };
}
