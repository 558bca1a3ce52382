// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {string} */
export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a tool from the root, and ends the process if it fails. Its output goes to standard error, which leaves
 * standard output to the rows.
 * @param {string} command A fixed command line, never a user's text.
 * @returns {void}
 */
export function run(command) {
  const PATH = join(ROOT, "node_modules/.bin") + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" };
  const { status } = spawnSync(command, { cwd: ROOT, env, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** @returns {boolean} */
function isInstalled() {
  // pnpm keeps a copy of the lock file that it installed from.
  const installed = join(ROOT, "node_modules/.pnpm/lock.yaml");
  return existsSync(installed) && readFileSync(installed).equals(readFileSync(join(ROOT, "pnpm-lock.yaml")));
}

/**
 * Installs with the pinned pnpm if the lock file has changed.
 * @param {string} [npx] The command that starts npx.
 * @returns {void}
 */
export function install(npx = "npx") {
  if (isInstalled()) return;
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  run(`${npx} --yes ${packageManager} install --frozen-lockfile --config.confirmModulesPurge=false`);
}

/**
 * Installs, then builds what has changed.
 * @returns {void}
 */
export function setUp() {
  install();
  run("turbo run build --filter=@x/cli... --output-logs=errors-only");
}
