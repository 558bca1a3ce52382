import { QaError, quote } from "./qa-error.js";

export function checkChoice<Choice extends string>(name: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new QaError("invalid-option", `${name} is ${quote(value)}. Use one of: ${choices.join(", ")}.`);
}

export function checkInteger(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new QaError("invalid-option", `${name} is ${quote(value)}. Use a whole number from ${least} to ${most}.`);
}

/** A threshold may be infinite: never abstain, or always. */
export function checkThreshold(value: number): number {
  if (typeof value === "number" && !Number.isNaN(value)) return value;
  throw new QaError("invalid-option", `threshold is ${quote(value)}. Use a number.`);
}

export function checkFinite(name: string, value: number): number {
  if (Number.isFinite(value)) return value;
  throw new QaError("invalid-option", `${name} is ${quote(value)}. Use a finite number.`);
}
