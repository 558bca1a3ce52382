// Installing from a git URL packs the root package. Its command is one bundle, since the @x packages are not published.
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {string} */
const ROOT = fileURLToPath(new URL("..", import.meta.url));

// pnpm runs this too, in a checkout, where the packages are built as they are.
if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  const { build } = await import("esbuild");
  const { kernelDefinition } = await import("../packages/tokenizer-adapter/scripts/compile-kernel.js");
  const { inlineSecretlint } = await import("../packages/agent-logs/scripts/inline-secretlint.js");
  await build({
    entryPoints: {
      main: join(ROOT, "packages/cli/src/main.ts"),
      worker: join(ROOT, "packages/pipeline/src/worker.ts"),
    },
    outdir: join(ROOT, "dist"),
    tsconfig: join(ROOT, "tsconfig.json"),
    define: await kernelDefinition(),
    packages: "external",
    plugins: [inlineSecretlint],
    platform: "node",
    target: "node20",
    format: "esm",
    bundle: true,
    splitting: true,
  });
}
