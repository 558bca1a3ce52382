// Made-up text for the tests.
import type { Turn } from "./index.js";

/** Words of eight letters, each different for each number from `from` on. */
export function words(count: number, from = 0): string[] {
  return Array.from({ length: count }, (_, at) =>
    [...(Math.imul(from + at + 1, 0x9e3779b1) >>> 0).toString(21).padStart(8, "0")]
      .map((digit) => "bcdfghjklmnpqrstvwxyz"[Number.parseInt(digit, 21)])
      .join(""),
  );
}

export const prose = (count: number, from = 0): string => words(count, from).join(" ");

export function exchange(prompt: string, answer: string): Turn[] {
  return [
    { role: "user", content: prompt },
    { role: "assistant", content: answer },
  ];
}
