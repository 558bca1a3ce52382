import { ChatError } from "../chat-error.js";

/** A step is about one operation of the template. A conversation of 1,000 turns takes a few million. */
const MAX_STEPS = 100_000_000;
const MAX_CALL_DEPTH = 200;
export const MAX_TEXT_LENGTH: number = 2 ** 26;

/** The state of the render in hand. Rendering is synchronous, so one is enough. */
export const current = { steps: 0, depth: 0, position: 0 };

export function fail(reason: string): never {
  throw new ChatError("template-failed", reason);
}

export function spend(steps: number): void {
  current.steps += steps;
  if (current.steps > MAX_STEPS) throw new ChatError("limit-exceeded", `it takes more than ${MAX_STEPS} steps`);
}

export function checkLength(length: number): void {
  if (length > MAX_TEXT_LENGTH)
    throw new ChatError("limit-exceeded", `it makes more than ${MAX_TEXT_LENGTH} characters`);
}

export function nested<Result>(work: () => Result): Result {
  if (++current.depth > MAX_CALL_DEPTH) {
    throw new ChatError("limit-exceeded", `it nests calls or values more than ${MAX_CALL_DEPTH} levels deep`);
  }
  const result = work();
  current.depth--;
  return result;
}
