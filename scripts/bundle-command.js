// The command as one bundle, since the @x packages are not published. An install from git and the wheel both hold one.
import { join } from "node:path";
import { build } from "esbuild";
import { inlineSecretlint } from "../packages/agent-logs/scripts/inline-secretlint.js";
import { kernelDefinition } from "./compile-kernel.js";
import { ROOT } from "./set-up.js";

/**
 * @param {string} folder Gets `dist`, where the pool looks for its worker.
 * @param {import("esbuild").BuildOptions} options
 * @param {Record<string, string>} [moreEntries] Paths from the root, by name.
 * @returns {Promise<string[]>} The files that went into the bundle.
 */
export async function bundleCommand(folder, options, moreEntries = {}) {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { main: "packages/cli/src/main.ts", worker: "packages/pipeline/src/worker.ts", ...moreEntries },
    outdir: join(folder, "dist"),
    tsconfig: join(ROOT, "tsconfig.json"),
    define: await kernelDefinition(),
    plugins: [inlineSecretlint],
    platform: "node",
    target: "node20",
    format: "esm",
    bundle: true,
    splitting: true,
    ...options,
    metafile: true,
  });
  return Object.keys(metafile.inputs).map((path) => join(ROOT, path));
}
