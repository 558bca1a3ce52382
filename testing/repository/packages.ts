import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../index.js";

/** What the repository's tests read of a package. */
export interface WorkspacePackage {
  readonly name: string;
  readonly folder: string;
  readonly dependencies: readonly string[];
  readonly peers: readonly string[];
  /** The source file of each import path, such as `@x/tokenizer-adapter/node`. */
  readonly entries: Readonly<Record<string, string>>;
}

function readPackage(folder: string): WorkspacePackage {
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const entries = Object.keys(manifest.exports ?? {})
    .filter((path) => path !== "./package.json")
    .map((path) => [manifest.name + path.slice(1), join(folder, "src", `${path.slice(2) || "index"}.ts`)]);
  return {
    name: manifest.name,
    folder,
    dependencies: Object.keys(manifest.dependencies ?? {}),
    peers: Object.keys(manifest.peerDependencies ?? {}),
    entries: Object.fromEntries(entries),
  };
}

/** The packages that are published. The contracts are bundled into them. */
export const PACKAGES: readonly WorkspacePackage[] = readdirSync(join(REPOSITORY, "packages"))
  .filter((name) => name !== "contracts")
  .map((name) => readPackage(join(REPOSITORY, "packages", name)));

export const LIBRARIES: readonly WorkspacePackage[] = PACKAGES.filter(({ name }) => name !== "@x/cli");

export const BROWSER_LIBRARIES: readonly WorkspacePackage[] = LIBRARIES.filter(
  ({ name }) => !["@x/dataset-io", "@x/pipeline"].includes(name),
);
