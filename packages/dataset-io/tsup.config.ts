import { readFileSync, writeFileSync } from "node:fs";
import type { Options } from "tsup";
import { kernelDefinition } from "../../scripts/compile-kernel.js";
import { libraryBuild } from "../../tsup.base.js";

/** They are 80 small modules, which each thread of each run would take 70 ms to find and load. */
const COMPILED_IN = ["hyparquet", "hyparquet-writer", "image-size"];

const shared: Options = libraryBuild("index", "web");
const build: Options = {
  ...shared,
  define: await kernelDefinition(["dataset-io"]),
  noExternal: COMPILED_IN.map((name) => new RegExp(`^${name}(/|$)`)),
  // Their entries for Node import `fs`, which would reach ours for the web.
  esbuildOptions(options, context): void {
    shared.esbuildOptions?.(options, context);
    options.conditions = ["browser"];
  },
  async onSuccess(): Promise<void> {
    const licences = COMPILED_IN.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`)}`);
    writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licences.join("\n"));
  },
};

export default build;
