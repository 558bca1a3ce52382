import { BaseError } from "@x/contracts";

/** The stable codes of `LabelError`. */
export type LabelErrorCode = "not-tokenized" | "invalid-row" | "length-mismatch" | "invalid-option";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class LabelError extends BaseError<LabelErrorCode> {
  override readonly name = "LabelError";
}

/** Returns an option that must be a whole number of at least `least`, or Infinity. */
export function checkCount(name: string, value: number, least: number): number {
  if (value >= least && (Number.isInteger(value) || value === Number.POSITIVE_INFINITY)) return value;
  throw new LabelError("invalid-option", `${name} is ${value}; give a whole number of at least ${least}.`);
}
