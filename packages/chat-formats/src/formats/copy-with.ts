/**
 * `{ ...value, ...changes }`, for what is done to every row. Where such a spread adds a key, V8 gives each copy a hidden
 * class of its own, and all the code that later reads the copies loses its optimization.
 */
export function copyWith<Value extends object>(value: Value, changes: Partial<Value>): Value {
  return Object.assign({}, value, changes);
}
