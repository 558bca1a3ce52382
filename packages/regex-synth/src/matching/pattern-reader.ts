import { phrase } from "@x/contracts";
import { RegexError } from "../regex-error.js";
import type { CaseRule } from "./syntax-tree.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts the four separators as white space.
const SPACE_AND_COMMENTS = /(?:[\p{White_Space}\x1c-\x1f]+|#[^\n]*)*/uy;

/** A position in a pattern, and the flags that hold there. */
export class PatternReader {
  readonly pattern: string;
  position = 0;
  /** The letters of the flags that are on. */
  flags = "";

  constructor(pattern: string) {
    this.pattern = pattern;
  }

  get atEnd(): boolean {
    return this.position >= this.pattern.length;
  }

  get caseRule(): CaseRule {
    if (!this.has("i")) return "exact";
    return this.has("a") ? "ascii" : "unicode";
  }

  has(flag: "a" | "i" | "m" | "s" | "x"): boolean {
    return this.flags.includes(flag);
  }

  /** What a sticky expression matches here, without moving on. */
  peek(expression: RegExp): RegExpExecArray | null {
    expression.lastIndex = this.position;
    return expression.exec(this.pattern);
  }

  /** What a sticky expression matches here, moving past it. */
  take(expression: RegExp): RegExpExecArray | null {
    const match = this.peek(expression);
    if (match) this.position += match[0].length;
    return match;
  }

  takeCodePoint(whenMissing: string): number {
    const [character] = this.take(/./suy) ?? this.invalid(whenMissing);
    return character.codePointAt(0) ?? 0;
  }

  skipVerboseSpace(): void {
    if (this.has("x")) this.take(SPACE_AND_COMMENTS);
  }

  invalid(cause: string): never {
    throw new RegexError("invalid-pattern", phrase`The pattern is invalid at position ${this.position}: ${cause}.`);
  }

  unsupported(syntax: string): never {
    throw new RegexError(
      "unsupported-pattern",
      phrase`The pattern uses ${syntax} at position ${this.position}, which is not supported. Write it another way.`,
    );
  }
}
