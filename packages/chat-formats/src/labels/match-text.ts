// A template prints the same header with other white space in other places, so its own text is compared loosely.

/** A tag, a word or a sign. Matching by these keeps `<think>` from taking the start of `<tool_call>`. */
const UNIT = /(\s*)(<[^<>\s]*>|\[[^[\]\s]*\]|[\p{L}\p{N}_]+|\S)?/uy;

export interface Match {
  /** How much of the text, and how much of what was expected, the match covers. */
  readonly inText: number;
  readonly inExpected: number;
}

function unitAt(text: string, at: number): { space: string; unit: string | undefined } {
  UNIT.lastIndex = at;
  const [, space, unit] = UNIT.exec(text) as RegExpExecArray;
  return { space, unit };
}

/** With the white space around it. */
export function firstUnit(text: string): string {
  const { space, unit = "" } = unitAt(text, 0);
  return space + unit + unitAt(text, space.length + unit.length).space;
}

/** With the white space after it. */
export function lastUnit(text: string): string {
  return /(?:<[^<>\s]*>|\[[^[\]\s]*\])\s*$/.exec(text)?.[0] ?? "";
}

/**
 * Advances through `text` while it matches `expected`. White space may differ, and at the end counts as far as it agrees.
 *
 *     text      `<end> <bot> <tool_call>`
 *     expected  `<end><bot> <think>`
 *     covered   `<end> <bot> `
 */
export function matchStart(text: string, expected: string): Match {
  if (text.startsWith(expected)) return { inText: expected.length, inExpected: expected.length };
  for (let inText = 0, inExpected = 0; ; ) {
    const found = unitAt(text, inText);
    const wanted = unitAt(expected, inExpected);
    if (wanted.unit === undefined || found.unit !== wanted.unit) {
      let shared = 0;
      while (shared < wanted.space.length && wanted.space[shared] === found.space[shared]) shared++;
      return { inText: inText + shared, inExpected: inExpected + shared };
    }
    inText += found.space.length + found.unit.length;
    inExpected += wanted.space.length + wanted.unit.length;
  }
}

export function sharedStart(text: string, other: string): string {
  return text.slice(0, matchStart(text, other).inText);
}

/** The end of `other` that `text` ends in too, in whole units. */
export function sharedEnd(text: string, other: string): string {
  const [ours, theirs] = [text, other].map((one) =>
    Array.from(one.matchAll(new RegExp(UNIT, "gu"))).filter((found) => found[2]),
  );
  let shared = 0;
  while (shared < theirs.length && ours.at(-1 - shared)?.[2] === theirs.at(-1 - shared)?.[2]) shared++;
  return shared === 0 ? "" : other.slice(theirs[theirs.length - shared].index).trimStart();
}

export function withoutStart(text: string, start: string): string {
  return text.slice(matchStart(text, start).inText);
}

export function withoutEnd(text: string, end: string): string {
  const trimmed = text.trimEnd();
  return trimmed.endsWith(end) ? trimmed.slice(0, trimmed.length - end.length).trimEnd() : trimmed;
}
