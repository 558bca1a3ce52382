// The template engine: Jinja with the settings of `transformers`, and Python's values.
//
//   source ── syntax/lexer ──▶ tokens ── syntax/parse-* ──▶ syntax tree ── evaluator ──▶ closures ──▶ text and marks
//
// `values` are what a template computes with, and `library` is what it may call. Unlike other engines, this one knows
// where its output came from: a text of the input carries a mark through every slice, filter and macro.
import { type JsonObject, jsonEntries } from "@x/contracts";
import { exceed, explain } from "./errors.js";
import { Budget } from "./evaluator/budget.js";
import type { Scope } from "./evaluator/expressions.js";
import { compileBlock } from "./evaluator/statements.js";
import { Watch } from "./evaluator/watch.js";
import { globalFunctions } from "./library/globals.js";
import { parseTemplate } from "./syntax/parse-template.js";
import { type Block, undeclaredNames } from "./syntax/tree.js";
import { type Mark, type Source, TextBuilder } from "./values/text.js";
import { fromJson, type Value } from "./values/value.js";

/** The longest real templates have about 30,000. */
const MAX_SOURCE_LENGTH = 1_000_000;

export interface Rendered {
  readonly text: string;
  /** The data in the text, in order. */
  readonly marks: readonly Mark[];
}

export type Variables = Readonly<Record<string, Value | undefined>>;

export interface CompiledTemplate {
  readonly tree: Block;
  /** What its renders have asked about the data whose source `isWatched`. */
  readonly watch: Watch;
  /**
   * Fixes the variables that every render has, and gives a function of the others, whose values come in the order of
   * `parameters`. `now` is the time that `strftime_now` prints.
   */
  bind(constants: Variables, parameters: readonly string[], now: Date): (...values: Value[]) => Rendered;
}

export function compileJinja(given: string, isWatched: (source: Source) => boolean = () => false): CompiledTemplate {
  if (given.length > MAX_SOURCE_LENGTH) exceed(`the template has more than ${MAX_SOURCE_LENGTH} characters`);
  const source = given.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const slots = new Map<string, number>();
  // Rendering is synchronous and calls nothing outside the template, so its renders can take turns with one budget.
  const budget = new Budget();
  const watch = new Watch(isWatched);

  function explaining<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (thrown) {
      throw explain(thrown, source);
    }
  }

  const tree = explaining(() => parseTemplate(source));
  const run = explaining(() => compileBlock(tree, { slots, budget, watch, isConditional: false, isInLoop: false }));

  function bind(constants: Variables, parameters: readonly string[], now: Date): (...values: Value[]) => Rendered {
    const shared = new Map(Object.entries({ ...globalFunctions(now), ...constants }));
    const outermost: Scope = Array.from(slots.keys(), (name) => shared.get(name));
    const parameterSlots = parameters.map((name) => slots.get(name));
    return (...values) => {
      const scope = outermost.slice();
      for (let at = 0; at < values.length; at++) {
        const slot = parameterSlots[at];
        if (slot !== undefined) scope[slot] = values[at];
      }
      const output = new TextBuilder();
      budget.reset();
      explaining(() => run(scope, output));
      return output;
    };
  }

  return { tree, watch, bind };
}

/** A template over a row's columns. */
export interface RowTemplate {
  /** The variables that it reads, less Jinja's own. */
  readonly columns: readonly string[];
  render(row: JsonObject): string;
}

export function compileRowTemplate(source: string): RowTemplate {
  const { tree, bind } = compileJinja(source);
  const now = new Date();
  const functions = globalFunctions(now);
  return {
    columns: [...undeclaredNames(tree)].filter((name) => !Object.hasOwn(functions, name)),
    render: (row) =>
      bind(Object.fromEntries(jsonEntries(row).map(([key, cell]) => [key, fromJson(cell)])), [], now)().text,
  };
}
