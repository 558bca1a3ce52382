// Each job lists its options in a table of rules. The table finds unknown and wrong options before any work starts, and
// gives a recipe its keys and its JSON Schema.
import { option, optionChecks, phrase, quote } from "@x/contracts";
import { closest, distance } from "fastest-levenshtein";
import { optionError, PipelineError } from "../pipeline-error.js";

/** What one option takes. */
export interface OptionRule {
  check(name: string, value: unknown): unknown;
  /** How a recipe gives it. An option that only a script can give has none. */
  readonly schema?: Readonly<Record<string, unknown>>;
  readonly isRequired?: boolean;
}

/** A rule for every option. */
export type OptionRules<Options> = { readonly [Name in keyof Options]-?: OptionRule };

const check = optionChecks(PipelineError);

export const isText = (value: unknown): value is string => typeof value === "string";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A rule of the caller's own. `wanted` completes "Give …". */
export function valueThat(
  holds: (value: unknown) => boolean,
  wanted: string,
  schema?: OptionRule["schema"],
): OptionRule {
  return { check: (name, value) => holds(value) || check.fail(name, value, wanted), schema };
}

export function count(least: number, most?: number): OptionRule {
  const schema = { type: "integer", minimum: least, maximum: most };
  return { check: (name, value) => check.count(name, value, least, most), schema };
}

export function number(least: number = Number.NEGATIVE_INFINITY, most: number = Number.POSITIVE_INFINITY): OptionRule {
  const [minimum, maximum] = [least, most].map((bound) => (Number.isFinite(bound) ? bound : undefined));
  return {
    check: (name, value) => check.number(name, value, least, most),
    schema: { type: "number", minimum, maximum },
  };
}

export function choice(...choices: string[]): OptionRule {
  return { check: (name, value) => check.choice(name, value, choices), schema: { enum: choices } };
}

export function required(rule: OptionRule): OptionRule {
  return { ...rule, isRequired: true };
}

export const BOOLEAN: OptionRule = { check: check.boolean, schema: { type: "boolean" } };
export const TEXT: OptionRule = { check: check.text, schema: { type: "string" } };
export const CALLBACK: OptionRule = valueThat((value) => typeof value === "function", "a function");
export const TEXTS: OptionRule = valueThat((value) => Array.isArray(value) && value.every(isText), "a list of texts", {
  type: "array",
  items: TEXT.schema,
});
export const TEXTS_BY_NAME: OptionRule = valueThat(
  (value) => isRecord(value) && Object.values(value).every(isText),
  "an object whose values are texts",
  { type: "object", additionalProperties: TEXT.schema },
);

/** Throws for an option that is unknown, missing or wrong. */
export function checkOptions<Options extends object>(rules: OptionRules<Options>, options: Options): void {
  if (!isRecord(options)) throw optionError(phrase`the options are ${quote(options)}. Give an object.`);
  const names = Object.keys(rules);
  for (const [name, value] of Object.entries(options)) {
    if (names.includes(name) || value === undefined) continue;
    const near = nearestName(name, names);
    const hint = near ? phrase`Did you mean ${option(near)}?` : phrase`The options are: ${names.join(", ")}.`;
    throw new PipelineError("invalid-option", phrase`there is no option ${quote(name)}. ${hint}`, { option: name });
  }
  for (const [name, rule] of Object.entries<OptionRule>(rules)) {
    if (options[name] !== undefined) rule.check(name, options[name]);
    else if (rule.isRequired) throw optionError(phrase`${option(name)} is missing`);
  }
}

/**
 * The name that a misspelt one most likely means, if any is near.
 *
 * @example
 * nearestName("max_len", ["maxLength", "train"]); // "maxLength"
 */
export function nearestName(name: string, names: readonly string[]): string | undefined {
  const letters = (text: string): string =>
    text
      .slice(0, 100)
      .toLowerCase()
      .replace(/[\s_-]/g, "");
  const [given, known] = [letters(name), names.map(letters)];
  const best = closest(given, known);
  if (distance(given, best) <= Math.max(given.length, best.length) / 3) return names[known.indexOf(best)];
  // A word of its own may be a part of the right name, or have that name as a part.
  return names.find((_, at) => given.length > 3 && (known[at].includes(given) || given.includes(known[at])));
}
