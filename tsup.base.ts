import { readFileSync } from "node:fs";
import type { Options } from "tsup";

/**
 * The contracts are private, and the adapter is megabytes. A package that has one of them as a development dependency
 * carries its own copy of the code and the types that it uses. These are the files that the types come from.
 */
const INLINED: Readonly<Record<string, string[]>> = {
  "@x/contracts": ["../contracts/src/index.ts"],
  "@x/tokenizer-adapter": ["../tokenizer-adapter/dist/index.d.ts"],
};

/** The build that every library package shares: ESM, CommonJS and declarations for each entry. */
export function libraryBuild(...entries: string[]): Options {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const paths = Object.fromEntries(Object.entries(INLINED).filter(([name]) => name in devDependencies));
  return {
    entry: entries.map((name) => `src/${name}.ts`),
    format: ["esm", "cjs"],
    target: "node20",
    removeNodeProtocol: false,
    dts: { resolve: Object.keys(paths), compilerOptions: { paths } },
    // Or esbuild turns such a literal into a call of `RegExp`, which runs each time that the code reaches it.
    esbuildOptions(options): void {
      options.supported = { ...options.supported, "regexp-unicode-property-escapes": true };
    },
    clean: true,
  };
}
