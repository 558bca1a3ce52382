// Controls, line and paragraph separators, unusual spaces and format characters such as bidirectional overrides. The
// joiners stay, because emoji and several scripts need them.
const HIDDEN = /(?![ \u200c\u200d])[\p{Cc}\p{Cf}\p{Z}\p{Cs}]/gu;
const SYMBOLS: Readonly<Record<string, string>> = { "\n": "↵", "\t": "→", "\x7f": "␡" };

/** The text on one line, with a visible stand-in for every character that a terminal or a page would obey or hide. */
export function visibleText(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) as number;
    if (character in SYMBOLS) return SYMBOLS[character];
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}
