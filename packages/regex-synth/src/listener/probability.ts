/** A distribution over 1, 2, 3… with a heavy tail. Half of it lies at or below `scale`. */
export function tail(count: number, scale: number): number {
  return scale / ((count + scale - 1) * (count + scale));
}

/** The logarithm of a sum, from the logarithms of its terms. */
export function logSum(a: number, b: number): number {
  return a > b ? a + Math.log1p(Math.exp(b - a)) : b === -Infinity ? b : b + Math.log1p(Math.exp(a - b));
}
