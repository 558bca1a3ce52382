import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import type { PluginBuild } from "esbuild";
import { compileKernel, kernelDefinition } from "../../scripts/compile-kernel.js";
import { libraryBuild } from "../../tsup.base.js";

// The GGUF parser's usual build imports `fs`, on which esbuild would fail in every app's bundle for the browser, and
// its `exports` hide its other build. So that one is compiled into the chunk that reads GGUF files, with its licence.
const gguf: string = dirname(createRequire(import.meta.url).resolve("@huggingface/gguf"));

// The pattern translator and its four dependencies install 3 MB, nearly all source maps and other builds. So the
// part that runs is compiled in, with the licence of each.
function translatorLicences(): string {
  const modules = dirname(realpathSync("node_modules/oniguruma-to-es"));
  const recursion = dirname(realpathSync(join(modules, "regex-recursion")));
  const folders = ["oniguruma-to-es", "oniguruma-parser", "regex", "regex-recursion"].map((name) =>
    join(modules, name),
  );
  return [...folders, join(recursion, "regex-utilities")]
    .map((folder) => `${basename(folder)}\n\n${readFileSync(join(folder, "LICENSE"))}`)
    .join("\n");
}

/** Edge runtimes take WebAssembly only as an imported module. `package.json` sends each to the entry that it can read. */
async function writeEdgeEntries(): Promise<void> {
  writeFileSync("dist/kernel.wasm", await compileKernel("tokenizer-adapter"));
  for (const [runtime, kernel] of Object.entries({ workerd: "./kernel.wasm", "edge-light": "./kernel.wasm?module" })) {
    const entry = `import { useKernelModule } from "./edge.js";
import kernel from "${kernel}";
useKernelModule(kernel);
export * from "./index.js";
`;
    writeFileSync(`dist/${runtime}.js`, entry);
  }
}

export default {
  ...libraryBuild("index", "node", "byt5", "transformers", "edge"),
  define: await kernelDefinition(["tokenizer-adapter"]),
  async onSuccess(): Promise<void> {
    writeFileSync("dist/THIRD-PARTY-LICENSES.txt", translatorLicences());
    await writeEdgeEntries();
  },
  esbuildPlugins: [
    {
      name: "gguf-for-any-runtime",
      setup(build: PluginBuild): void {
        build.onLoad({ filter: /@huggingface.gguf.dist.index\.m?js$/ }, () => ({
          contents: `/*! @huggingface/gguf\n${readFileSync(join(gguf, "../LICENSE"))}*/\n${readFileSync(join(gguf, "browser/index.mjs"))}`,
          resolveDir: join(gguf, "browser"),
        }));
        // It needs one table of this package, which does not say that the other 300 kB can be left out.
        build.onLoad({ filter: /@huggingface.tasks.dist.esm.index\.js$/ }, () => ({
          contents: 'export * from "./gguf.js";',
        }));
      },
    },
  ],
};
