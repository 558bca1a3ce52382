/** A distribution over 1, 2, 3… with a heavy tail. Half of it lies at or below `scale`. */
export function tail(count: number, scale: number): number {
  return scale / ((count + scale - 1) * (count + scale));
}

/** The logarithm of a sum, from the logarithms of its terms. */
export function logSum(a: number, b: number): number {
  return a > b ? a + Math.log1p(Math.exp(b - a)) : b === -Infinity ? b : b + Math.log1p(Math.exp(a - b));
}

/** A probability, from the logarithm of its odds. */
export function logistic(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function weighted<Name extends string>(
  weights: Record<NoInfer<Name>, number>,
  values: Record<Name, number>,
): number {
  let sum = 0;
  for (const name in values) sum += weights[name] * values[name];
  return sum;
}
