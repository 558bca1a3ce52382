import { phrase } from "@x/contracts";
import { invalidFile } from "../../pretrained/tokenizer-files.js";

interface Kinds {
  string: string;
  number: number;
  boolean: boolean;
}

/** The keys of a GGUF header. A value of the wrong kind is an error that names its key. */
export class Metadata {
  constructor(readonly values: Readonly<Record<string, unknown>>) {}

  one<Kind extends keyof Kinds>(key: string, kind: Kind): Kinds[Kind] | undefined {
    const value = this.values[key];
    if (value === undefined || typeof value === kind) return value as Kinds[Kind] | undefined;
    throw invalidFile("The file", phrase`is damaged: ${key} must be a ${kind}.`);
  }

  list<Kind extends keyof Kinds>(key: string, kind: Kind, least = 0): Kinds[Kind][] | undefined {
    const list = this.values[key];
    if (list === undefined) return undefined;
    if (Array.isArray(list) && list.length >= least && list.every((value) => typeof value === kind)) return list;
    throw invalidFile("The file", phrase`is damaged: ${key} must be a list of at least ${least} ${kind}s.`);
  }

  flag(key: string, fallback: boolean): boolean {
    return this.one(key, "boolean") ?? fallback;
  }
}
