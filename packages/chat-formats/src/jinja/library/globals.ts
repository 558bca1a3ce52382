import { ChatError } from "../../chat-error.js";
import { exceed, fail } from "../errors.js";
import { toText } from "../values/print.js";
import { plain } from "../values/text.js";
import {
  Attributes,
  asInteger,
  asText,
  type Callable,
  Dict,
  isDict,
  itemsOf,
  type Key,
  type Keywords,
  makeDict,
  Namespace,
  Sequence,
  type Value,
} from "../values/value.js";
import { fromKeys } from "./methods.js";
import { strftime } from "./strftime.js";

/** The limit of Python's sandbox. */
const MAX_RANGE = 100_000;

const dict = ([given]: readonly Value[], keywords: Keywords): Dict => {
  if (given === undefined) return new Dict(keywords);
  return makeDict([...(isDict(given) ? given.pairs() : itemsOf(given)).map(itemsOf), ...keywords]);
};

class DictClass extends Attributes {
  readonly type = "type";
  override readonly call = dict;

  get(name: string): Value | undefined {
    return name === "fromkeys" ? (args, keywords): Value => fromKeys(null, args, keywords) : undefined;
  }
}

const namespace: Callable = (args, keywords) => {
  const fields = new Map<Key, Value>();
  for (const [name, value] of args.length === 0 ? keywords : dict(args, keywords).fields) fields.set(name, value);
  return new Namespace(fields);
};

const range: Callable = (args) => {
  if (args.length === 0 || args.length > 3) fail("range takes one to three arguments");
  const [start, stop, step = 1] = (args.length === 1 ? [0, ...args] : args).map(asInteger);
  const length = step === 0 ? fail("a range's step cannot be zero") : Math.max(0, Math.ceil((stop - start) / step));
  if (length > MAX_RANGE) exceed(`a range has more than ${MAX_RANGE} items`);
  return new Sequence(
    "range",
    Array.from({ length }, (_, at) => start + at * step),
  );
};

const joiner: Callable = ([separator = ", "]) => {
  let calls = 0;
  return () => (calls++ === 0 ? "" : separator);
};

/** The functions that every template has. */
export function globalFunctions(now: Date): Readonly<Record<string, Value>> {
  return {
    range,
    dict: new DictClass(),
    joiner,
    namespace,
    strftime_now: ([format = null]): string => strftime(now, plain(asText(format))),
    raise_exception: ([message = ""]): never => {
      throw new ChatError("template-raised", plain(toText(message)).slice(0, 1000));
    },
  };
}
