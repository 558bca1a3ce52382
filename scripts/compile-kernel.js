// Compiles a package's `kernel/` to WebAssembly, for whatever bundles or runs its source: its build, the tests and the
// install from git. Plain JavaScript, because their configuration files import it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {string} */
const PACKAGES = fileURLToPath(new URL("../packages", import.meta.url));

/**
 * By package: the constant that holds the kernel in its code, and the files outside `kernel/` that go into it.
 * @type {Record<string, { constant: string, shares: string[] }>}
 */
const KERNELS = {
  "tokenizer-adapter": { constant: "TOKENPREP_KERNEL", shares: ["src/engine/kernel/protocol.ts"] },
  "dataset-io": { constant: "TOKENPREP_WRITER_KERNEL", shares: [] },
};

/** @type {string[]} */
const FLAGS = ["-O3", "--enable", "simd", "--runtime", "stub", "--noAssert", "--use", "abort="];

/**
 * The kernel's binary. Compiling takes seconds, so it is kept under the hash of all that goes into it.
 * @param {string} name The package's.
 * @returns {Promise<Buffer>}
 */
export async function compileKernel(name) {
  const folder = join(PACKAGES, name);
  const sources = [
    ...readdirSync(join(folder, "kernel")).map((file) => join(folder, "kernel", file)),
    ...KERNELS[name].shares.map((file) => join(folder, file)),
    createRequire(import.meta.url).resolve("assemblyscript/package.json"),
  ];
  const hash = sources.reduce((sum, path) => sum.update(readFileSync(path)), createHash("sha256").update(`${FLAGS}`));
  const kept = join(PACKAGES, `../node_modules/.cache/kernel/${hash.digest("hex")}.wasm`);
  if (!existsSync(kept)) {
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(`${kept}.${process.pid}`, await runCompiler(folder));
    renameSync(`${kept}.${process.pid}`, kept);
  }
  return readFileSync(kept);
}

/**
 * @param {string} folder
 * @returns {Promise<Uint8Array>}
 */
async function runCompiler(folder) {
  const { main } = await import("assemblyscript/asc");
  /** @type {Uint8Array | undefined} */
  let binary;
  const { error, stderr } = await main(["kernel/index.ts", "--baseDir", folder, "-o", "kernel.wasm", ...FLAGS], {
    writeFile: (_, contents) => {
      if (typeof contents !== "string") binary = contents;
    },
  });
  if (error || !binary) throw new Error(`The kernel does not compile.\n${stderr}`);
  return binary;
}

/**
 * The `define` option with which a bundler puts kernels into the packages' code.
 * @param {string[]} [names] The packages. Default: all that have one.
 * @returns {Promise<Record<string, string>>}
 */
export async function kernelDefinition(names = Object.keys(KERNELS)) {
  /** @type {Record<string, string>} */
  const definition = {};
  for (const name of names) {
    definition[KERNELS[name].constant] = JSON.stringify((await compileKernel(name)).toString("base64"));
  }
  return definition;
}
