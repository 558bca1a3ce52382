import { isList } from "../examples/cells.js";
import { QaError, quote } from "../qa-error.js";

/** Minus infinity is how a model masks a token. */
export function checkLogits(name: string, logits: ArrayLike<number>, least: number, most: number = least): void {
  if (!isList(logits) || logits.length < least || logits.length > most) {
    const found = isList(logits) ? `has ${logits.length} values` : `is ${quote(logits)}`;
    throw new QaError("invalid-logits", `${name} ${found}; it must be a list of ${least} numbers for one window.`);
  }
  for (let at = 0; at < logits.length; at++) {
    if (typeof logits[at] === "number" && logits[at] < Number.POSITIVE_INFINITY) continue;
    throw new QaError("invalid-logits", `${name} holds ${quote(logits[at])} at position ${at}, not a finite number.`);
  }
}

export function checkWindows(
  features: readonly { readonly offset_mapping: unknown }[],
  outputs: readonly unknown[],
): void {
  if (features.length === 0 || features.length !== outputs.length) {
    const counts = `There are ${features.length} features and ${outputs.length} model outputs`;
    throw new QaError("invalid-logits", `${counts}. Give all the windows of one example, and an output for each.`);
  }
  if (features.some((feature) => !isList(feature.offset_mapping))) {
    throw new QaError("invalid-logits", 'A feature has no "offset_mapping". Make features in eval or test mode.');
  }
}
