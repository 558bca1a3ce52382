// Writes the generated part of the Python package to a folder: the JavaScript, and a function for each job.
// `python/hatch_build.py` runs it with that folder, and with the script of its own Node's npx in `NPX_CLI`.
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { install, ROOT } from "./set-up.js";

/** Dependencies in CommonJS ask for Node's own modules with `require`. */
const REQUIRE =
  'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);';

/**
 * @param {readonly string[]} files
 * @returns {string} The licences of the packages that these files belong to.
 */
function licencesOf(files) {
  const folders = files.flatMap((file) => /^.*node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/.exec(file) ?? []);
  const texts = [...new Set(folders)].filter(existsSync).map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const notices = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...notices.map((file) => readFileSync(join(folder, file)))].join("\n\n");
  });
  return texts.sort().join("\n\n");
}

install(process.platform === "win32" ? 'node "%NPX_CLI%"' : 'node "$NPX_CLI"');
const { bundleCommand } = await import("./bundle-command.js");

/** @type {string} */
const target = resolve(process.argv[2]);
/** @type {string} */
const scripts = join(target, "_js");
/** @type {string[]} */
const bundled = await bundleCommand(
  scripts,
  { external: ["piscina", "@huggingface/transformers"], banner: { js: REQUIRE } },
  { bridge: "packages/pipeline/src/bridge/main.ts", "python-jobs": "scripts/python-jobs.ts" },
);
writeFileSync(join(scripts, "package.json"), '{ "type": "module" }\n');
writeFileSync(join(scripts, "LICENSES.txt"), licencesOf(bundled));

// Piscina starts its threads from a file of its own, so it cannot be inlined.
for (const name of ["package.json", "LICENSE", "dist"]) {
  const source = join(realpathSync(join(ROOT, "packages/pipeline/node_modules/piscina")), name);
  cpSync(source, join(scripts, "node_modules/piscina", name), { recursive: true });
}

/** @type {string} */
const generator = join(scripts, "dist/python-jobs.js");
writeFileSync(join(target, "_jobs.py"), await (await import(pathToFileURL(generator).href)).writePythonJobs());
rmSync(generator);
