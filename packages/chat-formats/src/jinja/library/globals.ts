import { ChatError } from "../../chat-error.js";
import { fail } from "../budget.js";
import { toText } from "../values/print.js";
import { plain } from "../values/text.js";
import {
  asInteger,
  asText,
  type Callable,
  charged,
  Dict,
  itemsOf,
  type Keywords,
  makeDict,
  Namespace,
  Sequence,
  type Value,
} from "../values/value.js";
import { strftime } from "./strftime.js";

/** The limit of Python's sandbox. */
const MAX_RANGE = 100_000;

const dict = ([given]: readonly Value[], keywords: Keywords): Dict => {
  if (given === undefined) return new Dict(keywords);
  return makeDict([...charged(given instanceof Dict ? given.pairs() : itemsOf(given)).map(itemsOf), ...keywords]);
};

const range: Callable = (args) => {
  if (args.length === 0 || args.length > 3) fail("range takes one to three arguments");
  const [start, stop, step = 1] = (args.length === 1 ? [0, ...args] : args).map(asInteger);
  const length = step === 0 ? fail("a range's step cannot be zero") : Math.max(0, Math.ceil((stop - start) / step));
  if (length > MAX_RANGE) throw new ChatError("limit-exceeded", `a range has more than ${MAX_RANGE} items`);
  return charged(
    new Sequence(
      "range",
      Array.from({ length }, (_, at) => start + at * step),
    ),
  );
};

const joiner: Callable = ([separator = ", "]) => {
  let calls = 0;
  return () => (calls++ === 0 ? "" : separator);
};

/** The functions that every template has. */
export function globalFunctions(now: Date): Readonly<Record<string, Callable>> {
  return {
    range,
    dict,
    joiner,
    namespace: (args, keywords) => new Namespace(new Map(args.length === 0 ? keywords : dict(args, keywords).fields)),
    strftime_now: ([format = null]) => strftime(now, plain(asText(format))),
    raise_exception: ([message = ""]): never => {
      throw new ChatError("template-raised", plain(toText(message)).slice(0, 1000));
    },
  };
}
