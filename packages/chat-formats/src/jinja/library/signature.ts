import { fail } from "../budget.js";
import type { Keywords, Value } from "../values/value.js";

/** A filter, a test or a method: it gets what it is applied to, and the call's arguments. */
export type Builtin<Subject = Value> = (subject: Subject, args: readonly Value[], keywords: Keywords) => Value;

/**
 * Gives a function Python's way of taking arguments. `parameters` lists their names in order, each with its default,
 * or `undefined` if it is required.
 */
export function signature<Subject = Value>(
  parameters: Readonly<Record<string, Value | undefined>>,
  run: (subject: Subject, ...args: Value[]) => Value,
): Builtin<Subject> {
  const names = Object.keys(parameters);
  return (subject, args, keywords) => {
    if (args.length === names.length && keywords.size === 0) return run(subject, ...args);
    if (args.length > names.length) fail(`a call has ${args.length} arguments, but takes ${names.length} at most`);
    for (const name of keywords.keys()) {
      if (names.indexOf(name) < args.length) fail(`a call has the unexpected argument "${name}"`);
    }
    const values = names.map((name, at) => {
      const value = at < args.length ? args[at] : keywords.has(name) ? keywords.get(name) : parameters[name];
      return value === undefined ? fail(`a call lacks the argument "${name}"`) : value;
    });
    return run(subject, ...values);
  };
}
