import type { ChatError } from "../../chat-error.js";
import type { Value } from "../values/value.js";
import { syntaxError, type Token } from "./lex.js";

/** A template's variables, each in the slot of its name. An inner scope is a copy, so what it sets stays inside. */
export type Scope = (Value | undefined)[];

export type Expression = (scope: Scope) => Value;

const MAX_NESTING = 100;

/** The place in the tokens, and what compiling has learnt so far. */
export class Parser {
  at = 0;
  readonly slots = new Map<string, number>();
  /** Jinja refuses an unknown filter or test at once, unless it stands under a condition. */
  readonly unknownNames: Token[] = [];
  loopDepth = 0;
  private nesting = 0;

  constructor(readonly tokens: readonly Token[]) {}

  get token(): Token {
    return this.tokens[this.at];
  }

  slotOf(name: string): number {
    if (!this.slots.has(name)) this.slots.set(name, this.slots.size);
    return this.slots.get(name) as number;
  }

  /** Whether a word, an operator or a delimiter comes next. */
  sees(text: string, ahead = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return token?.text === text && token.kind !== "data";
  }

  takes(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at++;
    return true;
  }

  expect(text: string): void {
    if (!this.takes(text)) throw this.unexpected(`"${text}"`);
  }

  name(): string {
    if (this.token.kind !== "name") throw this.unexpected("a name");
    return this.tokens[this.at++].text;
  }

  /** Items with commas between them, up to and including `close`. */
  list<Item>(close: string, parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.takes(close)) {
      items.push(parseItem());
      if (!this.sees(close)) this.expect(",");
    }
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.nesting > MAX_NESTING)
      throw syntaxError(`it nests more than ${MAX_NESTING} levels deep`, this.token.position);
    const result = parse();
    this.nesting--;
    return result;
  }

  unexpected(wanted: string): ChatError {
    const { kind, text, position } = this.token;
    return syntaxError(
      `expected ${wanted}, but ${kind === "end" ? "the template ends" : `found ${JSON.stringify(text.slice(0, 20))}`}`,
      position,
    );
  }
}
