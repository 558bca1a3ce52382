// Jinja's two lookups differ only in their order. So `schema.items` is the dict's method, and `schema["items"]` its key.
import { fail } from "../errors.js";
import { findItem, missing } from "../values/items.js";
import { isText, plain } from "../values/text.js";
import { isAttributes, isUndefined, type Value } from "../values/value.js";
import { methodOf } from "./methods.js";

/** Only an attribute: a method, or a field of a namespace or a loop. */
export function findAttribute(owner: Value, name: string): Value | undefined {
  if (isAttributes(owner)) return owner.get(name);
  return isUndefined(owner) ? fail(owner.reason) : methodOf(owner, name);
}

/** `owner.name`: an attribute, or else an item. */
export function getAttribute(owner: Value, name: string): Value {
  let value = findAttribute(owner, name);
  if (value === undefined) value = findItem(owner, name);
  return value === undefined ? missing(owner, name) : value;
}

/** `owner[key]`: an item, or else an attribute. */
export function getItem(owner: Value, key: Value): Value {
  let value = findItem(owner, key);
  if (value === undefined && isText(key)) value = findAttribute(owner, plain(key));
  return value === undefined ? missing(owner, key) : value;
}
