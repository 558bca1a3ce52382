import { fail } from "../errors.js";
import type { Keywords, Value } from "../values/value.js";

/** A filter, a test or a method: it gets what it is applied to, and the call's arguments. */
export type Builtin<Subject = Value> = (subject: Subject, args: readonly Value[], keywords: Keywords) => Value;

/**
 * Gives a function Python's way of taking arguments. `parameters` lists their names in order, four at most, each with
 * its default, or `undefined` if it is required.
 */
export function signature<Subject = Value>(
  parameters: Readonly<Record<string, Value | undefined>>,
  run: (subject: Subject, first: Value, second: Value, third: Value, fourth: Value) => Value,
): Builtin<Subject> {
  const names = Object.keys(parameters);
  const defaults = Object.values(parameters);

  function argument(at: number, args: readonly Value[], keywords: Keywords): Value {
    if (at >= names.length) return null;
    if (at < args.length) return args[at];
    const value = keywords.size > 0 && keywords.has(names[at]) ? keywords.get(names[at]) : defaults[at];
    return value === undefined ? fail(`a call lacks the argument "${names[at]}"`) : value;
  }

  return (subject, args, keywords) => {
    if (args.length > names.length) fail(`a call has ${args.length} arguments, but takes ${names.length} at most`);
    if (keywords.size > 0) {
      const unexpected = [...keywords.keys()].find((name) => names.indexOf(name) < args.length);
      if (unexpected !== undefined) fail(`a call has the unexpected argument "${unexpected}"`);
    }
    const first = argument(0, args, keywords);
    return run(subject, first, argument(1, args, keywords), argument(2, args, keywords), argument(3, args, keywords));
  };
}
