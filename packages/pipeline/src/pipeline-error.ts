import {
  BaseError,
  describePlace,
  type OptionMention,
  option,
  type Phrase,
  type Place,
  type Problem,
  phrase,
  spell,
  toPhrase,
} from "@x/contracts";

/**
 * What a job throws. The `code` is that of the library that found the fault, such as `invalid-option` or `invalid-row`.
 * An error about a row has its `place`. Test `code`, not `instanceof`: an app may hold two versions of the package.
 */
export class PipelineError extends BaseError {
  override readonly name = "PipelineError";
}

/** The options are wrong, whatever the data. */
export function optionError(message: string | Phrase): PipelineError {
  return new PipelineError("invalid-option", message);
}

/** The data is wrong. Thrown while a job works on a row, it makes that a bad row. */
export function dataError(message: string | Phrase): PipelineError {
  return new PipelineError("invalid-data", message);
}

/** The error of a bad row, with the row's place in front of its message. */
export function rowError({ code, phrase: reason, option }: Problem, place: Place): PipelineError {
  return new PipelineError(code, phrase`${toPhrase(describePlace(place))}: ${reason}`, { place, option });
}

/**
 * An error that is the fault of the input or the user, as plain data; nothing for a fault of the program. The codes of
 * our packages, and of users' own formats, are kebab-case, while Node's are upper-case.
 */
export function problemOf(error: unknown): Problem | undefined {
  if (!(error instanceof Error && "code" in error)) return undefined;
  const { code, message, phrase = toPhrase(message), place, option } = error as Error & Partial<Problem>;
  return typeof code === "string" && /^[a-z][a-z\d-]*$/.test(code)
    ? { code, message, phrase, place, option }
    : undefined;
}

/** A job's options are the command's flags in camel case, and a few libraries have other names for them. */
const JOB_OPTIONS: ReadonlyMap<string, string> = new Map([
  ["columns", "column"],
  ["roles", "role"],
  ["variables", "var"],
  ["pictureTokens", "pictureToken"],
  ["maxLen", "maxSpaces"],
]);

/** A library's message, with its options named as a job takes them. */
export function withJobOptions({ parts, gist }: Phrase): Phrase {
  return {
    parts: parts.map((part) => (typeof part === "string" ? part : option(jobOption(part.option), part.value))),
    gist,
  };
}

/** A library's error or notice, as a job's caller reads it. */
export function wordedForJob<Kind extends Problem>(
  problem: Kind,
  spellOption?: (mention: OptionMention) => string,
): Kind {
  const phrase = withJobOptions(problem.phrase);
  const option = problem.option && jobOption(problem.option);
  return { ...problem, phrase, message: spell(phrase, spellOption), option };
}

/** What a job calls an option that a library names in a message, such as `column` for `columns`. */
export function jobOption(libraryOption: string): string {
  return JOB_OPTIONS.get(libraryOption) ?? libraryOption;
}
