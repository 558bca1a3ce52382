import { build } from "esbuild";

/** Bundles and minifies what `specifier` means in `folder`. For the browser, it rejects if anything imports a Node module. */
export async function bundle(
  specifier: string,
  folder: string,
  platform: "browser" | "node",
  exports = "*",
): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: `export ${exports} from ${JSON.stringify(specifier)}`, resolveDir: folder },
    // The last two are imported only by the source: the builds compile them in.
    external: ["@huggingface/transformers", "@huggingface/gguf", "@secretlint/*"],
    platform,
    format: "esm",
    bundle: true,
    minify: true,
    write: false,
    logLevel: "silent",
  });
  return outputFiles[0].text;
}
