// Options as a person types them. A form reads its fields here and spells its command here, so the two cannot differ.
import { option, phrase, quote } from "@x/contracts";
import { optionError, problemOf } from "../pipeline-error.js";
import type { Option, OptionTable } from "./option.js";
import { spellFlag } from "./spelling.js";

/** By each option's name: whether a switch is on, or the text that follows the flag each time that it is given. */
export type Typed = Readonly<Record<string, boolean | readonly string[]>>;

/** The values that the command would read from the same texts. Options that the table lacks are passed over. */
export function readTyped(table: OptionTable, typed: Typed): Record<string, unknown> {
  function readText(name: string, { parse = String }: Option, text: string, earlier: unknown): unknown {
    try {
      return parse(text, earlier);
    } catch (error) {
      const problem = problemOf(error);
      throw problem ? optionError(phrase`${option(name)} has ${quote(text)}. ${problem.phrase}`) : error;
    }
  }
  const values = givenOf(table, typed).map(([name, declared, given]) => [
    name,
    typeof given === "boolean"
      ? given
      : given.reduce<unknown>((earlier, text) => readText(name, declared, text, earlier), undefined),
  ]);
  return Object.fromEntries(values);
}

/**
 * The same options as flags for a POSIX shell.
 *
 * @example
 * spellTyped(CHAT_OPTIONS, { maxLength: ["1e3"], splitTurns: false }); // ["--no-split-turns", "--max-length 1e3"]
 */
export function spellTyped(table: OptionTable, typed: Typed): string[] {
  return givenOf(table, typed).flatMap(([name, { flag = name, default: usual }, given]) => {
    if (typeof given !== "boolean") return given.map((value) => spellFlag({ option: flag, value }));
    return given === usual ? [] : [spellFlag({ option: flag, value: given })];
  });
}

function givenOf(table: OptionTable, typed: Typed): [name: string, declared: Option, given: Typed[string]][] {
  return Object.keys(table)
    .filter((name) => Object.hasOwn(typed, name))
    .map((name) => [name, table[name], typed[name]]);
}
