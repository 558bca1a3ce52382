// Compiles `kernel/` to WebAssembly, for whatever bundles or runs the package's source: its build, the tests and the
// install from git. Plain JavaScript, because their configuration files import it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {string} */
const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

/** @type {string[]} */
const FLAGS = ["-O3", "--enable", "simd", "--runtime", "stub", "--noAssert", "--use", "abort="];

/**
 * The kernel's binary. Compiling takes seconds, so it is kept under the hash of all that goes into it.
 * @returns {Promise<Buffer>}
 */
export async function compileKernel() {
  const sources = [
    ...readdirSync(join(PACKAGE, "kernel")).map((name) => join(PACKAGE, "kernel", name)),
    join(PACKAGE, "src/engine/kernel/protocol.ts"),
    createRequire(import.meta.url).resolve("assemblyscript/package.json"),
  ];
  const hash = sources.reduce((sum, path) => sum.update(readFileSync(path)), createHash("sha256").update(`${FLAGS}`));
  const kept = join(PACKAGE, `../../node_modules/.cache/kernel/${hash.digest("hex")}.wasm`);
  if (!existsSync(kept)) {
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(`${kept}.${process.pid}`, await runCompiler());
    renameSync(`${kept}.${process.pid}`, kept);
  }
  return readFileSync(kept);
}

/** @returns {Promise<Uint8Array>} */
async function runCompiler() {
  const { main } = await import("assemblyscript/asc");
  /** @type {Uint8Array | undefined} */
  let binary;
  const { error, stderr } = await main(["kernel/index.ts", "--baseDir", PACKAGE, "-o", "kernel.wasm", ...FLAGS], {
    writeFile: (_, contents) => {
      if (typeof contents !== "string") binary = contents;
    },
  });
  if (error || !binary) throw new Error(`The kernel does not compile.\n${stderr}`);
  return binary;
}

/**
 * The `define` option with which a bundler puts the kernel into the package's code.
 * @returns {Promise<Record<string, string>>}
 */
export async function kernelDefinition() {
  return { TOKENPREP_KERNEL: JSON.stringify((await compileKernel()).toString("base64")) };
}
