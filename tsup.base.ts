import type { Options } from "tsup";

/** The build that every library package shares: ESM, CommonJS and declarations for each entry. */
export function libraryBuild(...entries: string[]): Options {
  return {
    entry: entries.map((name) => `src/${name}.ts`),
    format: ["esm", "cjs"],
    target: "node20",
    removeNodeProtocol: false,
    // The contracts are private, so each package carries its own copy of their code and types.
    dts: { resolve: ["@x/contracts"], compilerOptions: { paths: { "@x/contracts": ["../contracts/src/index.ts"] } } },
    clean: true,
  };
}
