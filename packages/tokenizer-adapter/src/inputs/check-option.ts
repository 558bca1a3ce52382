import { TokenizerError } from "../tokenizer-error.js";

export function checkCount(name: string, value: number, least: number, most = 2 ** 31 - 1): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new TokenizerError(
    "invalid-option",
    `${name} is ${value}. It must be a whole number from ${least} to ${most}.`,
  );
}

export function checkChoice<Choice extends string>(name: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new TokenizerError("invalid-option", `${name} is ${JSON.stringify(value)}. Use one of: ${choices.join(", ")}.`);
}
