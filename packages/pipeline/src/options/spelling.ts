// An option has one name. A script writes it in camel case, and a terminal or a recipe with hyphens.
import type { OptionMention } from "@x/contracts";

/** `maxLength` becomes `max-length`. */
export function hyphenate(option: string): string {
  return option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

/**
 * An option as it is typed in a shell.
 *
 * @example
 * spellFlag({ option: "maxLength", value: 512 });          // --max-length 512
 * spellFlag({ option: "pad", value: false });              // --no-pad
 * spellFlag({ option: "role", value: { "a b": "user" } }); // --role 'a b=user'
 */
export function spellFlag({ option, value }: OptionMention): string {
  const name = hyphenate(option);
  if (value === undefined || typeof value === "boolean") return value === false ? `--no-${name}` : `--${name}`;
  const values = typeof value === "object" ? Object.entries(value).map((pair) => pair.join("=")) : [String(value)];
  return values.map((text) => `--${name} ${shellWord(text)}`).join(" ");
}

/** Quotes text where a POSIX shell would not read it back as one word. A suggested flag may hold a row's text. */
export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_=./:,@%+-]+$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** An option as a recipe file has it: `max-length: 512`. */
export function spellKey({ option, value }: OptionMention): string {
  if (value === undefined) return hyphenate(option);
  const isBare = typeof value === "string" && /^[a-z][\w-]*$/i.test(value);
  return `${hyphenate(option)}: ${isBare ? value : JSON.stringify(value)}`;
}
