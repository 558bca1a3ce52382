import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../index.js";
import { PACKAGES, type WorkspacePackage } from "./packages.js";

/** The tarball of each package, by name. */
export type Tarballs = Readonly<Record<string, string>>;

// `npm run` passes its own settings down, and they would point a nested npm back at this checkout.
const OUTSIDE_ENV: NodeJS.ProcessEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:config_(?:local_)?prefix|package_|lifecycle_)/.test(name)),
);

/** Runs a program to its end and returns what it printed, or throws with all its output. */
export function run(program: string, args: readonly string[], cwd: string): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env: OUTSIDE_ENV, encoding: "utf8" });
  if (status !== 0) throw error ?? new Error(`${program} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** The path of one of the repository's own development tools. */
export function tool(name: string): string {
  return join(REPOSITORY, "node_modules/.bin", name);
}

export function packAll(destination: string): Tarballs {
  return Object.fromEntries(
    PACKAGES.map(({ name, folder }) => {
      const tarball = join(destination, `${name.slice("@x/".length)}.tgz`);
      run(tool("pnpm"), ["pack", "--out", tarball], folder);
      return [name, tarball];
    }),
  );
}

/** Makes a new app in `folder` that depends on the given tarballs or URLs. */
export function installApp(folder: string, sources: readonly string[]): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true }');
  run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...sources], folder);
}

/** Installs a package with only the `@x/` packages that it needs. */
export function installAlone({ name }: WorkspacePackage, tarballs: Tarballs, folder: string): void {
  function withDependencies(needed: string): string[] {
    const own = PACKAGES.find((known) => known.name === needed);
    return own ? [tarballs[needed], ...own.dependencies.flatMap(withDependencies)] : [];
  }
  installApp(folder, [...new Set(withDependencies(name))]);
}
