/** A programming language that CodeGeeX has a tag for. */
export interface Language {
  readonly name: string;
  /** The line, with its line break, that tells CodeGeeX the language. */
  readonly tag: string;
}

/**
 * Each tag is as the model saw it, even where it is no comment in that language, as with Lua. The aliases are extensions
 * and other names in use. `.m` is none of them, as it is as often MATLAB's as Objective-C's.
 */
const LANGUAGES: readonly (readonly [name: string, tag: string, aliases: string])[] = [
  ["Abap", "* language: Abap", ""],
  ["ActionScript", "// language: ActionScript", "as"],
  ["Assembly", "; language: Assembly", "asm s"],
  ["Basic", "' language: Basic", "bas"],
  ["C", "// language: C", "h"],
  ["C#", "// language: C#", "cs csharp c-sharp"],
  ["C++", "// language: C++", "cc cpp cxx hh hpp hxx"],
  ["Clojure", "; language: Clojure", "clj cljs cljc"],
  ["Cobol", "// language: Cobol", "cob cbl"],
  ["CSS", "/* language: CSS */", ""],
  ["Cuda", "// language: Cuda", "cu cuh"],
  ["Dart", "// language: Dart", ""],
  ["Delphi", "{language: Delphi}", "dpr"],
  ["Elixir", "# language: Elixir", "ex exs"],
  ["Erlang", "% language: Erlang", "erl hrl"],
  ["Excel", "' language: Excel", ""],
  ["Fortran", "!language: Fortran", "f f77 f90 f95 f03 f08 for"],
  ["GDScript", "# language: GDScript", "gd"],
  ["Go", "// language: Go", "golang"],
  ["Groovy", "// language: Groovy", "gradle"],
  ["Haskell", "-- language: Haskell", "hs"],
  ["HTML", "<!--language: HTML-->", "htm"],
  ["Java", "// language: Java", ""],
  ["JavaScript", "// language: JavaScript", "js jsx mjs cjs"],
  ["Julia", "# language: Julia", "jl"],
  ["Kotlin", "// language: Kotlin", "kt kts"],
  ["Lean", "-- language: Lean", ""],
  ["Lisp", "; language: Lisp", "lsp"],
  ["Lua", "// language: Lua", ""],
  ["Markdown", "<!--language: Markdown-->", "md"],
  ["Matlab", "% language: Matlab", ""],
  ["Objective-C", "// language: Objective-C", "objc objectivec"],
  ["Objective-C++", "// language: Objective-C++", "mm objcpp"],
  ["Pascal", "// language: Pascal", "pas"],
  ["Perl", "# language: Perl", "pl pm"],
  ["PHP", "// language: PHP", ""],
  ["PowerShell", "# language: PowerShell", "ps1 psm1"],
  ["Prolog", "% language: Prolog", ""],
  ["Python", "# language: Python", "py pyi pyw python3"],
  ["R", "# language: R", ""],
  ["Ruby", "# language: Ruby", "rb"],
  ["Rust", "// language: Rust", "rs"],
  ["Scala", "// language: Scala", ""],
  ["Scheme", "; language: Scheme", "scm"],
  ["Shell", "# language: Shell", "sh bash zsh"],
  ["Solidity", "// language: Solidity", "sol"],
  ["SQL", "-- language: SQL", ""],
  ["Swift", "// language: swift", ""],
  ["TeX", "% language: TeX", "latex"],
  ["TypeScript", "// language: TypeScript", "ts tsx mts cts"],
  ["Visual Basic", "' language: Visual Basic", "vb"],
  ["Vue", "<!--language: Vue-->", ""],
];

let byAlias: ReadonlyMap<string, Language> | undefined;

/**
 * The language that a name or a file's extension stands for, in any letter case.
 *
 * @example
 * findLanguage("py"); // { name: "Python", tag: "# language: Python\n" }
 */
export function findLanguage(nameOrExtension: string): Language | undefined {
  byAlias ??= new Map(
    LANGUAGES.flatMap(([name, tag, aliases]) =>
      [name.toLowerCase(), ...(aliases.match(/\S+/g) ?? [])].map((alias) => [alias, { name, tag: `${tag}\n` }]),
    ),
  );
  return byAlias.get(nameOrExtension.trim().toLowerCase().replace(/^\./, ""));
}
