// The kinds of value that options take. A kind says what a script may give, what a file may hold, and how typed text is
// read, so that every front end agrees.
import { isRecord } from "@x/contracts";
import * as v from "valibot";
import { optionError } from "../pipeline-error.js";

/** A kind of value. */
export interface Kind<Value = unknown> {
  /** What a script may give. */
  readonly schema: v.GenericSchema<Value>;
  /** What JSON may hold. A kind without it, such as a callback, is no recipe key. */
  readonly stored?: v.GenericSchema;
  /** Completes "Give …". */
  readonly wanted: string;
  /** How it is typed: as a switch, once, once for each item, or once for each `NAME=VALUE`. A callback has no form. */
  readonly form?: "switch" | "value" | "list" | "pairs";
  /** What stands for the value in help, such as `n`. */
  readonly placeholder?: string;
  readonly choices?: readonly string[];
  /** Reads typed text. `earlier` is the result so far, if the option is given many times. Default: the text itself. */
  parse?(text: string, earlier?: Value): unknown;
}

export const isText = (value: unknown): value is string => typeof value === "string";

/** A kind that scripts and files give alike. */
export function kind<Value>(schema: v.GenericSchema<Value>, wanted: string, more?: Partial<Kind<Value>>): Kind<Value> {
  return { schema, stored: schema, wanted, form: "value", ...more };
}

/** A kind that only a script can give. */
export function inScript<Value>(holds: (value: unknown) => boolean, wanted: string): Kind<Value> {
  return { schema: v.custom<Value>(holds), wanted };
}

/** A kind that is text in a terminal or a file, and in a script may be something else too. */
export function textOr<Value>(holds: (value: unknown) => boolean, wanted: string): Kind<string | Value> {
  return kind(v.union([v.string(), v.custom<Value>(holds)]), wanted, { stored: v.string() });
}

export function callback<Value>(): Kind<Value> {
  return inScript((value) => typeof value === "function", "a function");
}

/** Text that is no number is left as it is, so that the error can quote it. */
function parseNumber(text: string): number | string {
  const value = Number(text.trim().replace(/inf(inity)?$/i, "Infinity") || Number.NaN);
  return Number.isNaN(value) ? text : value;
}

export function count(least: number, most: number = Number.MAX_SAFE_INTEGER): Kind<number> {
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  const atLeast = v.pipe(v.number(), v.integer(), v.minValue(least));
  const schema = v.pipe(atLeast, v.maxValue(most));
  const stored = most === Number.MAX_SAFE_INTEGER ? atLeast : schema;
  return kind(schema, `a whole number ${range}`, { stored, placeholder: "n", parse: parseNumber });
}

export const NUMBER: Kind<number> = kind(v.number(), "a number", { placeholder: "x", parse: parseNumber });

export function number(least: number, most: number = Number.MAX_VALUE): Kind<number> {
  const range = most === Number.MAX_VALUE ? `of at least ${least}` : `from ${least} to ${most}`;
  const schema = v.pipe(v.number(), v.minValue(least), v.maxValue(most));
  return kind(schema, `a number ${range}`, { placeholder: "x", parse: parseNumber });
}

export function choice<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  return kind(v.picklist(choices), `one of: ${choices.join(", ")}`, { placeholder: "choice", choices });
}

export const SWITCH: Kind<boolean> = kind(v.boolean(), "true or false", { form: "switch" });
export const TEXT: Kind<string> = kind(v.string(), "text");

export const TEXTS: Kind<readonly string[]> = kind<readonly string[]>(v.array(v.string()), "a list of texts", {
  form: "list",
  parse: (text, earlier = []) => [...earlier, text],
});

export function splitAtCommas(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

/** An object of values by name, each typed as `NAME=VALUE`. */
export function pairs<Item>(
  item: v.GenericSchema<Item>,
  wanted: string,
  parseItem: (text: string) => Item,
): Kind<Readonly<Record<string, Item>>> {
  const stored = v.record(v.string(), item);
  // Valibot takes a list for a record.
  const schema = v.custom<Record<string, Item>>((value) => isRecord(value) && v.is(stored, value));
  return kind<Readonly<Record<string, Item>>>(schema, wanted, {
    stored,
    form: "pairs",
    placeholder: "name=value",
    parse(text, earlier): object {
      const at = text.indexOf("=");
      if (at < 1) throw optionError("Give it as NAME=VALUE.");
      return { ...earlier, [text.slice(0, at)]: parseItem(text.slice(at + 1)) };
    },
  });
}

export const RENAMES: Kind<Readonly<Record<string, string>>> = {
  ...pairs(v.string(), "an object whose values are texts", String),
  placeholder: "yours=ours",
};
