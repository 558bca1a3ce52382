import { option, type Phrase, phrase, quote } from "./phrase.js";
import type { ErrorClass } from "./problems.js";

/** The name of every option. As a record, it cannot fall behind the options' type. */
export type OptionNames<Options> = { readonly [Name in keyof Options]-?: true };

/** The part of `options` that a function with these `names` takes. */
export function pickOptions<Options>(options: NoInfer<Options>, names: OptionNames<Options>): Options {
  return Object.fromEntries(
    Object.entries(options as object).filter(([name]) => Object.hasOwn(names, name)),
  ) as Options;
}

/** Each check returns its value, or throws `invalid-option` with the option's name and what it takes. */
export interface OptionChecks {
  /** A whole number. `most` may be `Infinity`, which is then allowed too. */
  count(name: string, value: unknown, least: number, most?: number): number;
  /** A finite number, unless the range itself reaches an infinity. */
  number(name: string, value: unknown, least?: number, most?: number): number;
  choice<Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice;
  boolean(name: string, value: unknown): boolean;
  text(name: string, value: unknown): string;
  /** Refuses an option that is not among `names`, since a misspelt one would change nothing. */
  known<Options extends object>(options: Options, names: OptionNames<Options>): Options;
  /** Throws for a rule of the caller's own. `wanted` completes "Give …". */
  fail(name: string, value: unknown, wanted: string | Phrase): never;
}

/**
 * The one way in which options are validated.
 *
 * @example
 * const check = optionChecks(ChatError);
 * check.count("maxLength", 0, 1); // throws: maxLength is 0. Give a whole number of at least 1.
 */
export function optionChecks(Failure: ErrorClass<"invalid-option">): OptionChecks {
  function fail(name: string, value: unknown, wanted: string | Phrase): never {
    throw new Failure("invalid-option", phrase`${option(name)} is ${quote(value)}. Give ${wanted}.`);
  }
  return {
    fail,
    known<Options extends object>(options: Options, names: OptionNames<Options>): Options {
      if (typeof options !== "object" || options === null || Array.isArray(options)) {
        throw new Failure("invalid-option", phrase`The options are ${quote(options)}. Give an object.`);
      }
      for (const name in options) {
        if (Object.hasOwn(names, name) || options[name] === undefined) continue;
        const meant = Object.keys(names).find((known) => bare(known) === bare(name));
        const remedy = meant ? phrase`Write ${option(meant)}` : phrase`Choose from: ${Object.keys(names).join(", ")}`;
        throw new Failure("invalid-option", phrase`There is no option ${quote(name)}. ${remedy}.`, { option: name });
      }
      return options;
    },
    count(name: string, value: unknown, least: number, most: number = Number.MAX_SAFE_INTEGER): number {
      const isWhole = Number.isInteger(value) || value === Number.POSITIVE_INFINITY;
      if (isWhole && isWithin(value, least, most)) return value;
      const range = most >= Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
      return fail(name, value, `a whole number ${range}`);
    },
    number(name: string, value: unknown, least = -Number.MAX_VALUE, most: number = Number.MAX_VALUE): number {
      if (isWithin(value, least, most)) return value;
      if (most < Number.MAX_VALUE) return fail(name, value, `a number from ${least} to ${most}`);
      if (least > -Number.MAX_VALUE) return fail(name, value, `a number of at least ${least}`);
      return fail(name, value, Number.isFinite(most) ? "a finite number" : "a number");
    },
    choice: <Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice =>
      choices.find((choice) => choice === value) ?? fail(name, value, `one of: ${choices.join(", ")}`),
    boolean: (name: string, value: unknown): boolean =>
      typeof value === "boolean" ? value : fail(name, value, "true or false"),
    text: (name: string, value: unknown): string => (typeof value === "string" ? value : fail(name, value, "text")),
  };
}

function bare(name: string): string {
  return name.replace(/[-_]/g, "").toLowerCase();
}

function isWithin(value: unknown, least: number, most: number): value is number {
  return typeof value === "number" && value >= least && value <= most;
}
