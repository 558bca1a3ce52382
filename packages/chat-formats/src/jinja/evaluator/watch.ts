// What renders have asked about their data. A template mostly decides by roles, by what is empty, and by a few texts that
// it looks for, so two conversations that agree in those are printed alike. The evaluator reports here each text that is
// looked for, and each step that may tell more than that, so a caller knows when one render can stand for another.
import { isTraced, type Source } from "../values/text.js";
import { isDict, isList, isSequence, type Value } from "../values/value.js";

/** With numbers up to this, a template can tell only a message's nearest neighbours, and the ends of the conversation. */
export const SMALL_NUMBER = 2;
const MOST_NEEDLES = 64;

const STRIPS = new Set(["trim", "strip", "lstrip", "rstrip"]);
const SEARCHES = new Set(["split", "rsplit", "startswith", "endswith", "replace", "removeprefix", "removesuffix"]);
const BLIND = new Set(["string", "safe", "tojson", "default", "d"]);

export class Watch {
  /** The texts that have been looked for in the data, or compared with it. The list only grows. */
  readonly needles: string[] = [];
  /** The same for data that is not watched, such as the names of speakers and tools. Only literals are noted. */
  readonly nameNeedles: string[] = [];
  /** How often a render has done something whose result the needles do not settle. */
  doubts = 0;

  constructor(private readonly isWatched: (source: Source) => boolean) {}

  /** A filter or a method is applied. */
  applies(name: string, subject: Value, args: readonly Value[]): void {
    if (!this.isData(subject)) {
      // Filters such as `selectattr` reach into messages by a key.
      if (isList(subject) && args.includes("content")) this.doubts++;
      else if (isTraced(subject) && SEARCHES.has(name)) this.seeksName(args[0]);
    } else if (STRIPS.has(name)) {
      if (args.length > 0 && (typeof args[0] !== "string" || args[0].trim() !== "")) this.doubts++;
    } else if (SEARCHES.has(name) && args.length > 0) this.seeks(args[0]);
    else if (!BLIND.has(name)) this.doubts++;
  }

  /** Two values are compared, or one is looked for in the other. */
  compares(left: Value, right: Value): void {
    if (typeof left !== "object" && typeof right !== "object") return;
    if (this.isData(left)) this.seeks(right);
    else if (this.isData(right)) this.seeks(left);
    else if (isTraced(left)) this.seeksName(right);
    else if (isTraced(right)) this.seeksName(left);
    else if (holdsDicts(left) && holdsDicts(right)) this.doubts++;
  }

  /** The generation prompt looks into a tool's definition, a call's arguments, an id or a name. */
  readsForPrompt(value: Value): Value {
    if (isDict(value) ? value.source : isTraced(value) && !this.isData(value)) this.doubts++;
    return value;
  }

  private isData(value: Value): boolean {
    if (!isTraced(value)) return false;
    for (const { source } of value.marks) if (this.isWatched(source)) return true;
    return false;
  }

  private seeks(needle: Value): void {
    if (typeof needle === "string") this.note(needle, this.needles);
    else if (isList(needle)) for (const item of needle) this.seeks(item);
    else if (isSequence(needle)) this.seeks(needle.items);
    else if (isTraced(needle) || isDict(needle)) this.doubts++;
  }

  private seeksName(needle: Value): void {
    if (typeof needle === "string") this.note(needle, this.nameNeedles);
    else if (isList(needle)) for (const item of needle) this.seeksName(item);
    else if (isSequence(needle)) this.seeksName(needle.items);
  }

  private note(needle: string, needles: string[]): void {
    if (needle === "" || needles.includes(needle)) return;
    if (needles.length < MOST_NEEDLES) needles.push(needle);
    else this.doubts++;
  }
}

function holdsDicts(value: Value): boolean {
  return isDict(value) || (isList(value) && value.length > 0 && isDict(value[0]));
}
