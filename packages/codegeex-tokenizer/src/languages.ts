/** A programming language. */
export interface Language {
  readonly name: string;
  /** The line, with its line break, that tells CodeGeeX the language. Only its own 23 languages have one. */
  readonly tag?: string;
}

/** What stands around `language: NAME` in the tag, if there is one, and the extensions and other names in use. */
const LANGUAGES: readonly (readonly [name: string, comment: readonly string[] | undefined, aliases: string])[] = [
  ["C", ["// "], "h"],
  ["C#", ["// "], "cs csharp c-sharp"],
  ["C++", ["// "], "cc cpp cxx hh hpp hxx"],
  ["CSS", ["/* ", " */"], ""],
  ["Cuda", ["// "], "cu cuh"],
  ["Fortran", ["!"], "f f77 f90 f95 f03 f08 for"],
  ["Go", ["// "], "golang"],
  ["HTML", ["<!--", "-->"], "htm"],
  ["Java", ["// "], ""],
  ["JavaScript", ["// "], "js jsx mjs cjs"],
  ["Kotlin", ["// "], "kt kts"],
  ["Lean", ["-- "], ""],
  ["Markdown", undefined, "md"],
  // Not `.m`, which is as often MATLAB's.
  ["Objective-C", ["// "], "objc objectivec"],
  ["Objective-C++", ["// "], "mm objcpp"],
  ["Pascal", ["// "], "pas"],
  ["PHP", ["// "], ""],
  ["Python", ["# "], "py pyi pyw python3"],
  ["R", ["# "], ""],
  ["Ruby", undefined, "rb"],
  ["Rust", ["// "], "rs"],
  ["Scala", ["// "], ""],
  ["Shell", ["# "], "sh bash zsh"],
  ["SQL", ["-- "], ""],
  ["TeX", ["% "], "latex"],
  ["TypeScript", ["// "], "ts tsx mts cts"],
];

/**
 * The language that a name or a file's extension stands for, in any letter case.
 *
 * @example
 * findLanguage("py"); // { name: "Python", tag: "# language: Python\n" }
 */
export function findLanguage(nameOrExtension: string): Language | undefined {
  const wanted = nameOrExtension.trim().toLowerCase().replace(/^\./, "");
  const found = LANGUAGES.find(
    ([name, , aliases]) => name.toLowerCase() === wanted || aliases.split(" ").includes(wanted),
  );
  if (!found || wanted === "") return undefined;
  const [name, comment] = found;
  return { name, tag: comment && `${comment[0]}language: ${name}${comment[1] ?? ""}\n` };
}
