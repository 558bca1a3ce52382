// What each package costs an app: on disk with its dependencies, and in a bundle.
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchFolder } from "@x/testing";
import { bundle } from "../testing/repository/bundle.js";
import { installAlone, packAll } from "../testing/repository/install.js";
import { PACKAGES } from "../testing/repository/packages.js";
import { printTable } from "./harness.js";

function kilobytes(bytes: number): string {
  return `${Math.round(bytes / 1000).toLocaleString("en")} kB`;
}

function folderBytes(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
}

const outside = scratchFolder();
const tarballs = packAll(outside.path);
const rows: Record<string, string>[] = [];
for (const workspacePackage of PACKAGES) {
  const { name, entries } = workspacePackage;
  const app = join(outside.path, basename(name));
  installAlone(workspacePackage, tarballs, app);
  const gzipped = async (entry: string): Promise<string> =>
    entry in entries ? kilobytes(gzipSync(await bundle(entry, app, "node")).length) : "";
  rows.push({
    Entry: name,
    "Installed alone": kilobytes(folderBytes(join(app, "node_modules", name))),
    "With dependencies": kilobytes(folderBytes(join(app, "node_modules"))),
    "Minified and gzipped": await gzipped(name),
  });
  for (const entry of Object.keys(entries).filter((other) => other !== name)) {
    rows.push({ Entry: entry, "Minified and gzipped": await gzipped(entry) });
  }
}
outside.remove();
printTable(rows);
