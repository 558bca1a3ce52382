import { fail } from "../errors.js";
import { equals } from "./compare.js";
import { Attributes, type Callable, type Value } from "./value.js";

/** The `loop` of a `for`. */
export class Loop extends Attributes {
  readonly type = "loop";
  index = 0;
  private lastSeen: readonly Value[] | undefined = undefined;

  constructor(
    private readonly items: readonly Value[],
    private readonly depth: number,
    /** Runs a `recursive` loop's body on other items. */
    override readonly call: Callable | undefined,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    const { index, items } = this;
    switch (name) {
      case "index0":
        return index;
      case "index":
        return index + 1;
      case "first":
        return index === 0;
      case "last":
        return index === items.length - 1;
      case "length":
        return items.length;
      case "revindex":
        return items.length - index;
      case "revindex0":
        return items.length - index - 1;
      case "previtem":
        return items[index - 1];
      case "nextitem":
        return items[index + 1];
      case "depth":
        return this.depth + 1;
      case "depth0":
        return this.depth;
      case "cycle":
        return (args): Value => (args.length > 0 ? args[index % args.length] : fail("loop.cycle needs items"));
      case "changed":
        return (args): boolean => {
          const isSame = this.lastSeen !== undefined && equals(this.lastSeen, args);
          this.lastSeen = args;
          return !isSame;
        };
      default:
        return undefined;
    }
  }
}
