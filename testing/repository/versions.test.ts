import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { REPOSITORY, scratchFolder } from "../index.js";
import { PACKAGES } from "./packages.js";

/** The versions that change when one changeset is applied to a copy of the workspace with every package at 1.0.0. */
function versionsAfter(name, bump) {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  for (const file of ["package.json", "pnpm-workspace.yaml", ".changeset/config.json"]) {
    cpSync(join(REPOSITORY, file), join(path, file));
  }
  symlinkSync(join(REPOSITORY, "node_modules"), join(path, "node_modules"), "junction");
  const read = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const copies = PACKAGES.map(({ folder }) => {
    const copy = join(path, "packages", basename(folder));
    mkdirSync(copy, { recursive: true });
    writeFileSync(join(copy, "package.json"), JSON.stringify({ ...read(folder), version: "1.0.0" }));
    return copy;
  });
  writeFileSync(join(path, ".changeset/change.md"), `---\n"${name}": ${bump}\n---\n\nA change.\n`);
  execFileSync(process.execPath, ["node_modules/@changesets/cli/bin.js", "version"], { cwd: path, stdio: "pipe" });
  const changed = copies.map(read).filter(({ version }) => version !== "1.0.0");
  return Object.fromEntries(changed.map((manifest) => [manifest.name, manifest.version]));
}

test("a compatible change bumps its package alone, even the core", () => {
  expect(versionsAfter("@x/tokenizer-adapter", "minor")).toEqual({ "@x/tokenizer-adapter": "1.1.0" });
});

test("a change that leaves a dependant's range bumps that dependant, and no sibling", () => {
  expect(versionsAfter("@x/qa-features", "major")).toEqual({
    "@x/qa-features": "2.0.0",
    "@x/pipeline": "1.0.1",
  });
});

test("the root package, which a git install gets, has the dependencies of all the others", () => {
  const dependenciesOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).dependencies ?? {};
  const needed = PACKAGES.flatMap(({ folder }) => Object.entries(dependenciesOf(folder))).filter(
    ([name]) => !name.startsWith("@x/"),
  );
  // These packages' own builds inline some, but the root's bundle is made from the source.
  const inlined = {
    "tokenizer-adapter": ["@huggingface/gguf", "oniguruma-to-es"],
    "dataset-io": ["hyparquet", "hyparquet-writer", "image-size"],
  };
  for (const [folder, names] of Object.entries(inlined)) {
    const { devDependencies } = JSON.parse(readFileSync(join(REPOSITORY, "packages", folder, "package.json"), "utf8"));
    for (const name of names) needed.push([name, devDependencies[name]]);
  }
  expect(dependenciesOf(REPOSITORY)).toEqual(Object.fromEntries(needed));
});

test("every changeset that waits is about one package", () => {
  for (const name of readdirSync(join(REPOSITORY, ".changeset")).filter((file) => file.endsWith(".md"))) {
    expect(readFileSync(join(REPOSITORY, ".changeset", name), "utf8"), name).toMatch(/^---\n".+": \w+\n---\n/);
  }
});
