// What renders find out about their data. The characters of a traced text, and the fields of a dict that came as JSON, can
// be had in three ways only: sealed, for steps that treat all data alike; to look for a text; or read, which is the default.
// So renders that have read nothing would go the same way with any other data that lacks the texts that they looked for.

export interface Inspection {
  hasRead: boolean;
  /** The texts that were looked for in data, or compared with it. */
  readonly needles: Set<string>;
  /** The characters that the start of some data was compared with. */
  readonly initials: Set<string>;
}

// Rendering is synchronous, and values know nothing of the render that holds them.
let current: Inspection | undefined;

/** Does some work that renders, and tells what those renders found out. */
export function inspect<Result>(work: () => Result): Inspection & { readonly result: Result } {
  const inspection: Inspection = { hasRead: false, needles: new Set(), initials: new Set() };
  current = inspection;
  try {
    const result = work();
    return { ...inspection, result };
  } finally {
    current = undefined;
  }
}

export function isInspected(): boolean {
  return current !== undefined;
}

export function noteReading(): void {
  if (current) current.hasRead = true;
}

export function noteNeedle(needle: string): void {
  current?.needles.add(needle);
}

export function noteInitial(initial: string): void {
  current?.initials.add(initial);
}
