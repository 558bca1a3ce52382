import { isProblem, type Phrase, toPhrase } from "@x/contracts";
import { shellWord } from "@x/pipeline/web";

/** What browsers call a file that is no longer as it was. */
const UNREADABLE = ["NotReadableError", "NotFoundError", "AbortError"];

/** An error's message in parts, which can cross from a worker to the page. */
export function phraseOf(error: unknown): Phrase {
  if (isProblem(error)) return error.phrase;
  if (error instanceof DOMException && UNREADABLE.includes(error.name))
    return toPhrase("A file has changed or moved since it was chosen. Choose it again.");
  return toPhrase(error instanceof Error ? error.message : String(error));
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Words as a POSIX shell reads them back. */
export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(" ");
}
