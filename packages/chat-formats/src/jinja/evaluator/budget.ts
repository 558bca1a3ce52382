// A template comes with a model, and may loop for ever. So the evaluator pays for each round of a loop, each call, and
// the size of what it hands to an operator or a filter. Those can then be plain functions that know of no limit.
import { exceed } from "../errors.js";
import { isTraced, sealed } from "../values/text.js";
import { isDict, isList, isSequence, type Value } from "../values/value.js";

/** A step is about one operation of the template. A conversation of 1,000 turns takes a few million. */
const MAX_STEPS = 100_000_000;
const MAX_DEPTH = 200;
const CHARACTERS_PER_STEP = 16;
const STEPS_PER_CONTAINER = 8;
const STEPS_PER_BIG_INTEGER = 100;

/** What one render has used. */
export class Budget {
  private steps = 0;
  private depth = 0;

  reset(): void {
    this.steps = 0;
    this.depth = 0;
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) exceed(`it takes more than ${MAX_STEPS} steps`);
  }

  enter(): void {
    if (++this.depth > MAX_DEPTH) exceed(`it nests calls or values more than ${MAX_DEPTH} levels deep`);
  }

  leave(): void {
    this.depth--;
  }

  /** Pays for having made a value, but not for what it holds. */
  payForMaking<Kind extends Value>(value: Kind): Kind {
    if (typeof value === "bigint") this.spend(STEPS_PER_BIG_INTEGER);
    else if (typeof value !== "object") return value;
    else if (isTraced(value)) this.spend(value.marks.length);
    else if (isList(value)) this.spend(value.length);
    else if (isSequence(value)) this.spend(value.items.length);
    return value;
  }

  /**
   * Pays for work that may visit all of a value. Doubling `[x, x]` 99 times is cheap, but printing the result is not.
   * A dict of the input shares nothing with itself, so it counts as one item.
   */
  payForReading(value: Value): Value {
    if (typeof value === "string") this.spend(Math.floor(value.length / CHARACTERS_PER_STEP));
    else if (typeof value !== "object") return value;
    else if (isTraced(value)) this.spend(Math.floor(sealed(value).length / CHARACTERS_PER_STEP) + value.marks.length);
    else if (isList(value)) this.payForItems(value);
    else if (isSequence(value)) this.payForItems(value.items);
    else if (isDict(value) && !value.isInput) this.payForItems([...value.fields].flat());
    return value;
  }

  payForItems(items: readonly Value[]): void {
    this.enter();
    this.spend(STEPS_PER_CONTAINER + items.length);
    for (let at = 0; at < items.length; at++) this.payForReading(items[at]);
    this.leave();
  }
}
