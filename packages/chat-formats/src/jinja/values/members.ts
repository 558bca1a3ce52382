import { fail } from "../budget.js";
import { methodOf } from "../library/methods.js";
import { characters, cut, hasSurrogates, isMarkup, isText, join, plain, type Text, withMarkup } from "./text.js";
import {
  Attributes,
  asInteger,
  charged,
  Dict,
  failFor,
  isFloat,
  isList,
  isNumber,
  keyOf,
  Sequence,
  typeName,
  Undefined,
  type Value,
} from "./value.js";

function missing(owner: Value, key: Value): Undefined {
  const name = isText(key) || isNumber(key) ? JSON.stringify(String(keyOf(key)).slice(0, 40)) : `such ${typeName(key)}`;
  return new Undefined(`the ${typeName(owner)} has no ${name}`);
}

/** Only an attribute: a method, or a field of a namespace or a loop. */
export function ownAttribute(owner: Value, name: string): Value | undefined {
  if (owner instanceof Undefined) fail(owner.reason);
  return owner instanceof Attributes ? owner.get(name) : methodOf(owner, name);
}

/** `owner.name`: an attribute, or else an item. So `schema.items` is the dict's method, as it is in Python. */
export function attributeGetter(name: string): (owner: Value) => Value {
  const absent = new Undefined(`there is no attribute "${name}"`);
  const isDictMethod = methodOf(new Dict(new Map()), name) !== undefined;
  return (owner) => {
    const value = owner instanceof Dict && !isDictMethod ? owner.fields.get(name) : ownAttribute(owner, name);
    return value === undefined ? absent : value;
  };
}

function indexable(owner: Value): readonly Value[] | undefined {
  if (isList(owner)) return owner;
  return owner instanceof Sequence && (owner.kind === "tuple" || owner.kind === "range") ? owner.items : undefined;
}

/** `owner[key]`: an item, or else an attribute. */
export function getItem(owner: Value, key: Value): Value {
  let value: Value | undefined;
  if (owner instanceof Dict) {
    if (!isList(key) && !(key instanceof Dict)) value = owner.fields.get(keyOf(key) as string);
  } else if (owner instanceof Undefined) {
    fail(owner.reason);
  } else if (isNumber(key) && !isFloat(key)) {
    value = isText(owner) ? characterAt(owner, Number(key)) : indexable(owner)?.at(Number(key));
  }
  if (value === undefined && isText(key)) value = ownAttribute(owner, plain(key));
  return value === undefined ? missing(owner, key) : value;
}

function characterAt(text: Text, index: number): Value | undefined {
  if (hasSurrogates(plain(charged(text)))) return characters(text).at(index);
  const at = index < 0 ? index + plain(text).length : index;
  return at >= 0 && at < plain(text).length ? cut(text, at, at + 1) : undefined;
}

/** Python's `slice.indices`. */
export function sliceBounds(length: number, start: Value, stop: Value, step: number): [number, number] {
  const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
  function resolve(bound: Value, fallback: number): number {
    if (bound === null) return fallback;
    const index = asInteger(bound);
    return Math.min(most, Math.max(least, index < 0 ? index + length : index));
  }
  return step > 0 ? [resolve(start, least), resolve(stop, most)] : [resolve(start, most), resolve(stop, least)];
}

export function getSlice(owner: Value, start: Value, stop: Value, stride: Value): Value {
  const step = stride === null ? 1 : asInteger(stride) || fail("a slice's step cannot be zero");
  function pick<Item>(items: readonly Item[]): Item[] {
    const [from, to] = sliceBounds(items.length, start, stop, step);
    const picked: Item[] = [];
    for (let at = from; step > 0 ? at < to : at > to; at += step) picked.push(items[at]);
    return picked;
  }
  if (!isText(owner)) {
    const picked = charged(pick(indexable(owner) ?? failFor(owner, "something to slice")));
    return owner instanceof Sequence ? new Sequence(owner.kind, picked) : picked;
  }
  if (step !== 1) return withMarkup(join(pick(characters(owner))), isMarkup(owner));
  const points = hasSurrogates(plain(charged(owner))) ? Array.from(plain(owner)) : undefined;
  const bounds = sliceBounds(points?.length ?? plain(owner).length, start, stop, 1);
  const [from, to] = bounds.map((bound) => points?.slice(0, bound).join("").length ?? bound);
  return cut(owner, from, Math.max(from, to));
}
