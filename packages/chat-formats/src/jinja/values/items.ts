// Python's indexing and slicing. A text counts its code points.
import { fail } from "../errors.js";
import { characters, cut, hasSurrogates, isMarkup, isText, join, plain, type Text, withMarkup } from "./text.js";
import {
  asInteger,
  failFor,
  isDict,
  isFloat,
  isList,
  isNumber,
  isSequence,
  isUndefined,
  keyOf,
  Sequence,
  typeName,
  Undefined,
  type Value,
} from "./value.js";

export function missing(owner: Value, key: Value): Undefined {
  const name = isText(key) || isNumber(key) ? JSON.stringify(String(keyOf(key)).slice(0, 40)) : `such ${typeName(key)}`;
  return new Undefined(`the ${typeName(owner)} has no ${name}`);
}

function indexable(owner: Value): readonly Value[] | undefined {
  if (isList(owner)) return owner;
  return isSequence(owner) && (owner.type === "tuple" || owner.type === "range") ? owner.items : undefined;
}

/** The item under a key or at an index, if there is one. */
export function findItem(owner: Value, key: Value): Value | undefined {
  if (isDict(owner)) return isList(key) || isDict(key) ? undefined : owner.fields.get(keyOf(key) as string);
  if (isUndefined(owner)) fail(owner.reason);
  if (!isNumber(key) || isFloat(key)) return undefined;
  return isText(owner) ? characterAt(owner, Number(key)) : indexable(owner)?.at(Number(key));
}

function characterAt(text: Text, index: number): Value | undefined {
  if (hasSurrogates(plain(text))) return characters(text).at(index);
  const at = index < 0 ? index + plain(text).length : index;
  return at >= 0 && at < plain(text).length ? cut(text, at, at + 1) : undefined;
}

/** Python's `slice.indices`. */
export function sliceBounds(length: number, start: Value, stop: Value, step: number): { from: number; to: number } {
  const least = step > 0 ? 0 : -1;
  const most = least + length;
  function resolve(bound: Value, fallback: number): number {
    if (bound === null) return fallback;
    const index = asInteger(bound);
    return Math.min(most, Math.max(least, index < 0 ? index + length : index));
  }
  return { from: resolve(start, step > 0 ? least : most), to: resolve(stop, step > 0 ? most : least) };
}

export function getSlice(owner: Value, start: Value, stop: Value, stride: Value): Value {
  const step = stride === null ? 1 : asInteger(stride) || fail("a slice's step cannot be zero");
  function pick<Item>(items: readonly Item[]): Item[] {
    const { from, to } = sliceBounds(items.length, start, stop, step);
    const picked: Item[] = [];
    for (let at = from; step > 0 ? at < to : at > to; at += step) picked.push(items[at]);
    return picked;
  }
  if (!isText(owner)) {
    const picked = pick(indexable(owner) ?? failFor(owner, "something to slice"));
    return isSequence(owner) ? new Sequence(owner.type, picked) : picked;
  }
  if (step !== 1) return withMarkup(join(pick(characters(owner))), isMarkup(owner));
  const points = hasSurrogates(plain(owner)) ? Array.from(plain(owner)) : undefined;
  const bounds = sliceBounds(points?.length ?? plain(owner).length, start, stop, 1);
  const [from, to] = [bounds.from, bounds.to].map((bound) => points?.slice(0, bound).join("").length ?? bound);
  return cut(owner, from, Math.max(from, to));
}
