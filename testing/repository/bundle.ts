import { build } from "esbuild";

/** An entry with all that it imports, minified. */
export interface Bundle {
  readonly code: string;
  /** The absolute paths of the files in it. */
  readonly files: readonly string[];
}

/** Bundles what `specifier` means in `folder`. For the browser, it rejects if anything imports a Node module. */
export async function bundle(specifier: string, folder: string, platform: "browser" | "node"): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `export * from ${JSON.stringify(specifier)}`, resolveDir: folder },
    absWorkingDir: "/",
    external: ["@huggingface/transformers"],
    platform,
    format: "esm",
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    logLevel: "silent",
  });
  return { code: outputFiles[0].text, files: Object.keys(metafile.inputs).map((path) => `/${path}`) };
}
