// What goes wrong is data. An error stops the work and a notice does not, but both have a stable code, a message, and
// the place and the option concerned.
import { type Phrase, spell, toPhrase } from "./phrase.js";

/** Where in the input something stands. */
export interface Place {
  readonly file?: string;
  /** From 1, in a file that has lines. */
  readonly line?: number;
  /** From 0, in its file. Blank lines do not count. */
  readonly row?: number;
}

/** What errors and notices have in common. */
export interface Problem<Code extends string = string> {
  /** Stable from release to release, unlike the message. */
  readonly code: Code;
  readonly message: string;
  /** The message in parts, for a program that spells options in its own way. */
  readonly phrase: Phrase;
  readonly place?: Place;
  /** The option that is wrong, or that would help. Default: the first that the message names. */
  readonly option?: string;
}

/** Something that a user should know, though the work went on. */
export interface Notice<Code extends string = string> extends Problem<Code> {
  /** The key, token or file that it is about. A summary has one line for each cause and subject. */
  readonly subject?: string;
  /** Whether a part of the row never reaches the model. The option `strict` refuses such a row. */
  readonly isLoss?: boolean;
}

/** The last argument of every error's constructor. */
export interface ProblemOptions extends ErrorOptions, Pick<Problem, "place" | "option"> {}

/** The base of each package's error. Test `code`, not `instanceof`: an app may hold two copies of a package. */
export class BaseError<Code extends string = string> extends Error implements Problem<Code> {
  readonly code: Code;
  readonly phrase: Phrase;
  readonly place?: Place;
  readonly option?: string;

  constructor(code: Code, message: string | Phrase, options?: ProblemOptions) {
    const phrase = toPhrase(message);
    super(spell(phrase), options);
    this.code = code;
    this.phrase = phrase;
    this.place = options?.place;
    this.option = options?.option ?? firstOption(phrase);
  }
}

/** A package's error class, for shared code that throws in that package's name. */
export type ErrorClass<Code extends string> = new (
  code: Code,
  message: string | Phrase,
  options?: ProblemOptions,
) => Error;

/** Makes a notice. */
export function notice<Code extends string>(
  code: Code,
  message: string | Phrase,
  details?: Pick<Notice, "place" | "option" | "subject">,
): Notice<Code> {
  const phrase = toPhrase(message);
  return { code, message: spell(phrase), phrase, option: firstOption(phrase), ...details };
}

function firstOption({ parts }: Phrase): string | undefined {
  return parts.find((part) => typeof part !== "string")?.option;
}

/** Whether one of our packages threw this, in any copy, and with one of `codes` if some are given. */
export function isProblem<Code extends string>(error: unknown, ...codes: Code[]): error is Error & Problem<Code> {
  if (typeof error !== "object" || error === null || !("phrase" in error && "code" in error)) return false;
  return codes.length === 0 || codes.includes(error.code as Code);
}

/** `FILE:LINE`, or `FILE: row N` where the file has no lines. */
export function describePlace({ file, line, row }: Place): string {
  if (line !== undefined) return file === undefined ? `line ${line}` : `${file}:${line}`;
  if (row !== undefined) return file === undefined ? `row ${row}` : `${file}: row ${row}`;
  return file ?? "";
}
