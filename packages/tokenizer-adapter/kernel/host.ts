// What the kernel asks of JavaScript.

/** The classes of a character. Unicode's tables stay with the host, which has them already. */
export declare function classify(point: i32): i32;

/** Has the TypeScript model add the tokens of a word that is too long or too odd for the kernel's own. */
export declare function referWord(start: usize, end: usize): void;
