// The rows that PraX's trainer reads. Each has the encoder's text, the token that starts the decoder, and the target.
// With P and E for PraX's program and examples tokens, and 0 and 1 for the first extra ids:
//
//                context                    bos_token   target
//     listener   E 0 aa+ 1 a-               P           a{2}
//     speaker    P a{2} E 0 +aa             1           -a
import { phrase, quote } from "@x/contracts";
import { check } from "../check.js";
import type { Example } from "../example.js";
import { RegexError } from "../regex-error.js";
import { EXAMPLES_TOKEN, PROGRAM_TOKEN } from "./byt5.js";
import { EXTRA_ID, type ExampleLayout, examplesToString, stringToExamples } from "./example-text.js";

/** A row for PraX's trainer, under its column names. */
export type TrainingRow = { readonly context: string; readonly bos_token: string; readonly target: string };

/** Options of `trainingRows`. The defaults are those of PraX's published models. */
export interface TrainingRowOptions {
  /** A listener learns the pattern from examples, and a speaker the next example. Default: `"listener"`. */
  readonly role?: "listener" | "speaker";
  /** Give a row for the first example, for the first two, and so on. Default: false, for one row with all. */
  readonly prefixes?: boolean;
  /** Default: `"suffix"` for a listener, and `"prefix"` for a speaker. */
  readonly labelPosition?: ExampleLayout["labelPosition"];
  /** Number the examples. Otherwise the examples token stands between them. Default: true. */
  readonly indexed?: boolean;
}

/**
 * A pattern and its examples as rows for PraX's trainer.
 *
 * @example
 * trainingRows({ target: "a{2}", examples: [["aa", "+"]] });
 * // [{ context: "<extra_id_123><extra_id_0>aa+", bos_token: "<extra_id_124>", target: "a{2}" }]
 */
export function trainingRows(
  { target, examples }: { readonly target: string; readonly examples: readonly Example[] },
  options: TrainingRowOptions = {},
): TrainingRow[] {
  check.known(options, { role: true, prefixes: true, labelPosition: true, indexed: true });
  const role = check.choice("role", options.role ?? "listener", ["listener", "speaker"]);
  const { indexed = true, labelPosition = role === "listener" ? "suffix" : "prefix" } = options;
  const layout = { indexed, labelPosition, separator: EXAMPLES_TOKEN };
  if (EXTRA_ID.test(target)) {
    const message = phrase`The pattern ${quote(target)} spells an extra id, which a model would read as a token.`;
    throw new RegexError("invalid-pattern", message);
  }

  function rowOf(told: readonly Example[]): TrainingRow {
    if (role === "listener") {
      return { context: EXAMPLES_TOKEN + examplesToString(told, layout), bos_token: PROGRAM_TOKEN, target };
    }
    return {
      context: PROGRAM_TOKEN + target + EXAMPLES_TOKEN + examplesToString(told.slice(0, -1), layout),
      bos_token: indexed ? `<extra_id_${told.length - 1}>` : EXAMPLES_TOKEN,
      target: examplesToString(told.slice(-1), { ...layout, indexed: false }),
    };
  }

  if (options.prefixes) return examples.map((_, last) => rowOf(examples.slice(0, last + 1)));
  return role === "speaker" && examples.length === 0 ? [] : [rowOf(examples)];
}

/**
 * The examples in a row's `context`, and the pattern if it is a speaker's. Extra ids are recognised as separators. The
 * labels are read where that role has them by default, or else on the other side.
 *
 * @example
 * readContext("<extra_id_123><extra_id_0>aa+"); // { examples: [["aa", "+"]] }
 */
export function readContext(
  context: string,
  layout: Omit<ExampleLayout, "indexed"> = {},
): { readonly pattern?: string; readonly examples: Example[] } {
  check.known(layout, { labelPosition: true, separator: true });
  const start = context.startsWith(PROGRAM_TOKEN) ? context.indexOf(EXAMPLES_TOKEN) : -1;
  const pattern = start < 0 ? undefined : context.slice(PROGRAM_TOKEN.length, start);
  const text = context.slice(Math.max(0, start));
  const read = (labelPosition: ExampleLayout["labelPosition"], skipMalformed = false): Example[] =>
    stringToExamples(text, { separator: layout.separator, indexed: EXTRA_ID.test(text), labelPosition, skipMalformed });
  if (layout.labelPosition) return { pattern, examples: read(layout.labelPosition) };
  const [usual, other] = pattern === undefined ? (["suffix", "prefix"] as const) : (["prefix", "suffix"] as const);
  return { pattern, examples: read(read(other, true).length > read(usual, true).length ? other : usual) };
}
