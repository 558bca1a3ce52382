// What the kernel asks of JavaScript.

/** The classes of a character. Unicode's tables stay with the host, which has them already. */
export declare function classify(point: i32): i32;

/** Writes what a character becomes at `target`. Returns the bytes of that, with `LEADS` if it does; or `IN_CONTEXT`. */
export declare function mapCharacter(point: i32, target: usize): i32;

/** Whether a rule of the normalizer may take these two characters together. */
export declare function interacts(first: i32, second: i32): bool;

/** Has the TypeScript model add the tokens of a word that is too long or too odd for the kernel's own. */
export declare function referWord(start: usize, end: usize): void;

// The results of `packModel`.
export declare function takeVocabulary(count: i32, size: i32, spellings: usize, bounds: usize, index: usize): void;
export declare function takeMerges(count: i32, left: usize, right: usize, merged: usize, areTexts: bool): void;
/** The bytes of the file that it has read, from the vocabulary to the end of the merges. */
export declare function takeStretch(start: usize, end: usize): void;
