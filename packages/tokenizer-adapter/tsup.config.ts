import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { PluginBuild } from "esbuild";
import { libraryBuild } from "../../tsup.base.js";
import { compileKernel, kernelDefinition } from "./scripts/compile-kernel.js";

// The GGUF parser's usual build imports `fs`, on which esbuild would fail in every app's bundle for the browser, and
// its `exports` hide its other build. So that one is compiled into the chunk that reads GGUF files, with its licence.
const gguf: string = dirname(createRequire(import.meta.url).resolve("@huggingface/gguf"));

/** Edge runtimes take WebAssembly only as an imported module. `package.json` sends each to the entry that it can read. */
async function writeEdgeEntries(): Promise<void> {
  writeFileSync("dist/kernel.wasm", await compileKernel());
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
  define: await kernelDefinition(),
  onSuccess: writeEdgeEntries,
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
