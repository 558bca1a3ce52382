import { check } from "../check.js";

/** What may end a search early. */
export interface SearchLimits {
  /**
   * The search throws the signal's reason once it is aborted. A search does not yield to the event loop, so to stop one
   * from another thread, pass an object whose `aborted` reads shared memory.
   */
  readonly signal?: { readonly aborted: boolean; readonly reason?: unknown };
  /** In milliseconds. After it, the best patterns so far are checked and returned. Default: none. */
  readonly timeBudget?: number;
}

/** Asked between the steps of a search. It throws if the search is aborted. */
export type HasTime = () => boolean;

export function startClock({ signal, timeBudget }: SearchLimits): HasTime {
  const deadline = timeBudget === undefined ? undefined : performance.now() + check.number("timeBudget", timeBudget, 0);
  return () => {
    if (signal?.aborted) throw signal.reason ?? new DOMException("The search was aborted.", "AbortError");
    return deadline === undefined || performance.now() < deadline;
  };
}
