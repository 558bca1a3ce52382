import { ChatError } from "../chat-error.js";
import { current } from "./budget.js";
import { globalFunctions } from "./library/globals.js";
import { parseBlock, refuseUnknownNames } from "./syntax/blocks.js";
import { lex } from "./syntax/lex.js";
import { Parser, type Scope } from "./syntax/parser.js";
import { type Mark, TextBuilder } from "./values/text.js";
import type { Value } from "./values/value.js";

/** The longest real templates have about 30,000. */
const MAX_SOURCE_LENGTH = 1_000_000;

export interface Rendered {
  readonly text: string;
  /** The data in the text, in order. */
  readonly marks: readonly Mark[];
}

export type Variables = Readonly<Record<string, Value | undefined>>;

/** Compiles Jinja with the settings of `transformers`. `constants` are variables that every render has. */
export function compileJinja(given: string, constants: Variables, now: Date): (variables: Variables) => Rendered {
  if (given.length > MAX_SOURCE_LENGTH) {
    throw new ChatError("limit-exceeded", `the template has more than ${MAX_SOURCE_LENGTH} characters`);
  }
  const source = given.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const { body, slots } = withPosition(source, () => {
    const parser = new Parser(lex(source));
    const block = parseBlock(parser, []);
    refuseUnknownNames(parser, 0);
    return { body: block, slots: parser.slots };
  });
  const shared = new Map(Object.entries({ ...globalFunctions(now), ...constants }));
  const base: Scope = Array.from(slots.keys(), (name) => shared.get(name));

  return (variables) => {
    const scope = base.slice();
    for (const name in variables) {
      const slot = slots.get(name);
      if (slot !== undefined) scope[slot] = variables[name];
    }
    const output = new TextBuilder();
    withPosition(source, () => body(scope, output));
    return output;
  };
}

function withPosition<Result>(source: string, work: () => Result): Result {
  current.steps = 0;
  current.depth = 0;
  try {
    return work();
  } catch (thrown) {
    // The engine's own limits on the stack and on strings back up ours.
    const error = thrown instanceof RangeError ? new ChatError("limit-exceeded", thrown.message) : thrown;
    if (!(error instanceof ChatError)) throw error;
    const lines = source.slice(0, current.position).split("\n");
    const place = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
    const verb =
      error.code === "template-raised"
        ? "refuses the conversation"
        : error.code === "template-syntax"
          ? "is invalid"
          : "fails";
    throw new ChatError(error.code, `the template ${verb} at ${place}: ${error.message}`);
  } finally {
    current.steps = 0;
    current.depth = 0;
  }
}
