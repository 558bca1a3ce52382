import { CharSet } from "refa";

export const MAX_CODE_POINT = 0x10ffff;
export const NO_CHARACTER: CharSet = CharSet.empty(MAX_CODE_POINT);
export const ANY_CHARACTER: CharSet = CharSet.all(MAX_CODE_POINT);

export function characterRange(min: number, max: number = min): CharSet {
  return NO_CHARACTER.union([{ min, max }]);
}

export const ASCII: CharSet = characterRange(0, 0x7f);

let unicodeText: string | undefined;

/** Every character in order. Surrogates are left out, since neighbours would pair up. */
function allOfUnicode(): string {
  unicodeText ??= Array.from({ length: (MAX_CODE_POINT + 1) / 0x800 }, (_, block) =>
    block === 0xd800 / 0x800
      ? ""
      : String.fromCodePoint(...Array.from({ length: 0x800 }, (_, at) => block * 0x800 + at)),
  ).join("");
  return unicodeText;
}

function lastCodePoint(text: string): number {
  return [...text.slice(-2)].at(-1)?.codePointAt(0) ?? 0;
}

const nativeSets = new Map<string, CharSet>();

/** The characters of a JavaScript class such as `[\p{L}_]`, read from the runtime so that no Unicode table ships. */
export function nativeSet(source: string): CharSet {
  let set = nativeSets.get(source);
  if (!set) {
    const runs = allOfUnicode().match(new RegExp(`${source}{1,4096}`, "gv")) ?? [];
    const surrogates = characterRange(0xd800, 0xdfff);
    set = NO_CHARACTER.union(runs.map((run) => ({ min: run.codePointAt(0) ?? 0, max: lastCodePoint(run) })));
    set = new RegExp(source, "v").test("\ud800") ? set.union(surrogates) : set.without(surrogates);
    nativeSets.set(source, set);
  }
  return set;
}
