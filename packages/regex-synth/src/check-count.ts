import { RegexError } from "./regex-error.js";

export function checkCount(name: string, value: number, least: number, most: number = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RegexError("invalid-option", `${name} is ${value}. Give a whole number from ${least} to ${most}.`);
}
