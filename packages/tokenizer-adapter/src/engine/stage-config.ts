import { type Phrase, phrase, quote } from "@x/contracts";
import { TokenizerError } from "../tokenizer-error.js";

type Fields = Readonly<Record<string, unknown>>;

/** Real files nest a sequence in a sequence at most. */
const MAX_DEPTH = 32;

/** One object of `tokenizer.json`. A field of the wrong kind is an error that gives its path. */
export class StageConfig {
  readonly fields: Fields;

  constructor(
    value: unknown,
    readonly path: string,
    private readonly depth = 0,
  ) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) throw this.invalid("must be an object");
    if (depth > MAX_DEPTH) throw this.invalid(`is nested more than ${MAX_DEPTH} levels deep`);
    this.fields = value as Fields;
  }

  has(key: string): boolean {
    return this.fields[key] !== undefined && this.fields[key] !== null;
  }

  text(key: string, fallback?: string): string {
    return this.read(key, fallback, "a text", (value) => typeof value === "string");
  }

  character(key: string): string {
    return this.read<string>(
      key,
      undefined,
      "one character",
      (value) => typeof value === "string" && /^.$/su.test(value),
    );
  }

  flag(key: string, fallback?: boolean): boolean {
    return this.read(key, fallback, "true or false", (value) => typeof value === "boolean");
  }

  count(key: string, fallback?: number): number {
    return this.read(key, fallback, "a whole number", (value) => Number.isInteger(value) && (value as number) >= 0);
  }

  list(key: string, fallback?: readonly unknown[]): readonly unknown[] {
    return this.read(key, fallback, "a list", Array.isArray);
  }

  choice<Choice extends string>(key: string, choices: readonly Choice[], fallback?: Choice): Choice {
    return this.read(key, fallback, `one of ${choices.join(", ")}`, (value) => choices.includes(value as Choice));
  }

  child(key: string): StageConfig {
    return new StageConfig(this.fields[key], this.pathOf(key), this.depth + 1);
  }

  optionalChild(key: string): StageConfig | undefined {
    return this.has(key) ? this.child(key) : undefined;
  }

  children(key: string): StageConfig[] {
    return this.list(key).map((item, at) => new StageConfig(item, `${this.pathOf(key)}[${at}]`, this.depth + 1));
  }

  /** This stage or, where it is a `Sequence`, the stages that its field `key` lists. */
  flatten(key: string): StageConfig[] {
    const isSequence = this.has("type") ? this.fields.type === "Sequence" : this.has(key);
    return isSequence ? this.children(key).flatMap((child) => child.flatten(key)) : [this];
  }

  /** Runs the factory that this stage's type names. */
  build<Stage>(factories: Readonly<Record<string, (config: StageConfig) => Stage>>, type = this.text("type")): Stage {
    if (Object.hasOwn(factories, type)) return factories[type](this);
    throw this.unsupported(phrase`has the type ${quote(type)}, which is none of ${Object.keys(factories).join(", ")}`);
  }

  invalid(reason: string | Phrase): TokenizerError {
    return new TokenizerError("invalid-tokenizer", phrase`In tokenizer.json, ${this.path} ${reason}.`);
  }

  unsupported(reason: string | Phrase): TokenizerError {
    return new TokenizerError("unsupported-tokenizer", phrase`In tokenizer.json, ${this.path} ${reason}.`);
  }

  private pathOf(key: string): string {
    return this.depth === 0 ? key : `${this.path}.${key}`;
  }

  private read<Value>(
    key: string,
    fallback: Value | undefined,
    kind: string,
    fits: (value: unknown) => boolean,
  ): Value {
    const value = this.fields[key] ?? fallback;
    if (!fits(value)) throw this.invalid(`needs ${kind} as its "${key}"`);
    return value as Value;
  }
}
