// A message is read in a script, where an option is `maxLength`, and in a terminal, where it is `--max-length`. So it
// is kept in parts, and whoever shows it spells the options.

/** A value that a message suggests for an option. A record is one or more `NAME=VALUE` pairs. */
export type OptionValue = string | number | boolean | Readonly<Record<string, string | boolean>>;

/** An option that a message names. */
export interface OptionMention {
  readonly option: string;
  readonly value?: OptionValue;
}

/** A message as plain data, which can cross to another thread. */
export interface Phrase {
  readonly parts: readonly (string | OptionMention)[];
  /** The wording without its changing values. Messages about one cause share it. */
  readonly gist: string;
}

/** Names an option in a `phrase`. */
export function option(name: string, value?: OptionValue): OptionMention {
  return { option: name, value };
}

/**
 * Builds a message from values, options and other phrases.
 *
 * @example
 * phrase`turn ${3} is too long. Use ${option("overflow", "drop")}`
 * // in a script:   turn 3 is too long. Use overflow: "drop"
 * // in a terminal: turn 3 is too long. Use --overflow drop
 * // its gist:      turn … is too long. Use overflow
 */
export function phrase(
  words: TemplateStringsArray,
  ...values: readonly (string | number | bigint | OptionMention | Phrase)[]
): Phrase {
  const parts: (string | OptionMention)[] = [words[0]];
  let gist = words[0];
  for (const [at, value] of values.entries()) {
    if (typeof value !== "object") {
      parts.push(String(value));
      gist += "…";
    } else if ("parts" in value) {
      parts.push(...value.parts);
      gist += value.gist;
    } else {
      parts.push(value);
      gist += value.option;
    }
    parts.push(words[at + 1]);
    gist += words[at + 1];
  }
  return { parts, gist };
}

/** Plain text is a phrase with no changing values. */
export function toPhrase(message: string | Phrase): Phrase {
  return typeof message === "string" ? { parts: [message], gist: message } : message;
}

/** The text of a phrase. By default, options are spelt as a script gives them. */
export function spell(message: string | Phrase, spellOption: (mention: OptionMention) => string = asProperty): string {
  return toPhrase(message)
    .parts.map((part) => (typeof part === "string" ? part : spellOption(part)))
    .join("");
}

function asProperty({ option, value }: OptionMention): string {
  return value === undefined ? option : `${option}: ${JSON.stringify(value)}`;
}

const LONGEST_QUOTE = 60;

/** A user's value as a message shows it: short, and with control characters spelt out. */
export function quote(value: unknown): string {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return "a list";
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null && !(value instanceof Number)) return "an object";
  if (typeof value !== "string") return String(value);
  const short = value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value;
  return JSON.stringify(short).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}
