// Parsers of flags' values.
import { InvalidArgumentError } from "commander";

/** The parser of a flag that takes a whole number. */
export function integerFrom(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text: string): number => {
    const value = /^-?\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** The parser of a flag that takes any number, `inf` included. */
export function anyNumber(text: string): number {
  const value = Number(text.trim().replace(/inf(inity)?$/i, "Infinity") || Number.NaN);
  if (Number.isNaN(value)) throw new InvalidArgumentError("Give a number, such as -1.5, or inf.");
  return value;
}

/** The parser of a flag that may be given many times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The parser of a flag that may be given many times, each as `NAME=VALUE`. */
export function assignments(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Give it as NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}
