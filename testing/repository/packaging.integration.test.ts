import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE_TOKENIZER, REPOSITORY, scratchFolder } from "../index.js";
import { bundle } from "./bundle.js";
import { installAlone, installApp, packAll, run, tool } from "./install.js";
import { BROWSER_LIBRARIES, LIBRARIES, PACKAGES } from "./packages.js";
import { addExampleFiles, asCommonJs, readExamples } from "./readme-examples.js";

const ADAPTER = "@x/tokenizer-adapter";
const outside = scratchFolder();
const appOf = (name) => join(outside.path, basename(name));
let tarballs = {};
beforeAll(() => {
  tarballs = packAll(outside.path);
  for (const workspacePackage of PACKAGES) installAlone(workspacePackage, tarballs, appOf(workspacePackage.name));
});
afterAll(outside.remove);

function withOurDependencies(name) {
  const found = PACKAGES.find((each) => each.name === name);
  return found ? [name, ...found.dependencies.flatMap(withOurDependencies)] : [];
}

describe.each(PACKAGES)("$name, installed alone,", ({ name }) => {
  const modules = join(appOf(name), "node_modules");

  test("brings neither a sibling nor @huggingface/transformers", () => {
    const expected = [...new Set(withOurDependencies(name))].map((needed) => basename(needed));
    expect(readdirSync(join(modules, "@x")).sort()).toEqual(expected.sort());
    expect(existsSync(join(modules, "@huggingface/transformers"))).toBe(false);
  });

  test("has its manual, changelog and licence, and passes publint", () => {
    expect(readdirSync(join(modules, name))).toEqual(expect.arrayContaining(["LICENSE", "README.md", "dist"]));
    expect(readFileSync(join(modules, name, "CHANGELOG.md"), "utf8")).toMatch(/^# @x.+\n\n## .+\n\n\S/);
    expect(run(tool("publint"), ["run", "--strict", tarballs[name]], outside.path)).toContain("All good");
  });

  test("has every page that its README links to", () => {
    const links = readFileSync(join(modules, name, "README.md"), "utf8").matchAll(/\]\((?!https?:)([^)#]+\.md)/g);
    expect([...links].filter(([, page]) => !existsSync(join(modules, name, page)))).toEqual([]);
  });
});

describe.each(LIBRARIES)("$name", ({ name, folder, entries }) => {
  const [{ code, output }] = readExamples(join(folder, "README.md"));
  const flags = ["--noEmit", "--strict", "--module", "node16", "--target", "es2022"];
  const types = ["--types", "node", "--typeRoots", join(REPOSITORY, "node_modules/@types")];
  const addsAdapter = code.includes(ADAPTER) && !withOurDependencies(name).includes(ADAPTER);
  const app = addsAdapter ? `${appOf(name)}-with-adapter` : appOf(name);
  beforeAll(() => {
    if (addsAdapter) installApp(app, [tarballs[name], tarballs[ADAPTER]]);
    addExampleFiles(app);
  });

  test.runIf(addsAdapter)("has declarations that need no adapter", () => {
    const files = ["alone.mts", "alone.cts"];
    for (const file of files) writeFileSync(join(appOf(name), file), `export * from "${name}";\n`);
    expect(run(tool("tsc"), [...flags, ...types, ...files], appOf(name))).toBe("");
  });

  test.each([
    ["example.mjs", code],
    ["example.cjs", asCommonJs(code)],
  ])("runs its README's first example as %s", (file, program) => {
    writeFileSync(join(app, file), program);
    expect(run(process.execPath, [file], app)).toBe(output);
  });

  test("type-checks that example, and its own declarations, as ESM and as CommonJS", () => {
    const [imports] = /^(?:import [^;]*;\n)*/.exec(code);
    writeFileSync(join(app, "example.mts"), code);
    writeFileSync(join(app, "example.cts"), `${imports}async function main() {\n${code.slice(imports.length)}}\n`);
    expect(run(tool("tsc"), [...flags, ...types, "example.mts", "example.cts"], app)).toBe("");
  });

  test("has the same exports from import and require", () => {
    // A bridge to the optional peer cannot load without it.
    const loadable = Object.keys(entries).filter((entry) => !entry.endsWith("/transformers"));
    const script = `
      for (const entry of ${JSON.stringify(loadable)}) {
        import(entry).then((module) => assert.deepEqual(Object.keys(module), Object.keys(require(entry)).sort()));
      }`;
    // Node before 20.19 cannot require an ES module.
    const asOldNode = process.features.require_module ? ["--no-experimental-require-module"] : [];
    expect(run(process.execPath, [...asOldNode, "--eval", script], app)).toBe("");
  });

  test("passes arethetypeswrong", () => {
    expect(run(tool("attw"), [tarballs[name]], outside.path)).toContain("No problems found");
  });
});

test.each(BROWSER_LIBRARIES)("$name bundles for the browser as installed", async ({ name }) => {
  expect(await bundle(name, appOf(name), "browser")).toContain("export");
});

describe("the command line runs the main job, with workers too,", () => {
  function expectMainJob(app) {
    const input = join(app, "many.jsonl");
    writeFileSync(input, readFileSync(join(REPOSITORY, "examples/chat.jsonl"), "utf8").repeat(100));
    const job = ["chat", input, "--tokenizer", EXAMPLE_TOKENIZER];
    const outputOf = (program, workers, file) => {
      run(program[0], [...program.slice(1), ...job, "--workers", workers, "-o", file], app);
      return readFileSync(join(app, file));
    };
    const checkout = [process.execPath, join(REPOSITORY, "packages/cli/dist/main.js")];
    const installed = [join(app, "node_modules/.bin/tokenprep")];
    for (const file of ["train.jsonl", "train.parquet", "train.arrow"]) {
      expect(outputOf(installed, "2", file).equals(outputOf(checkout, "2", file)), file).toBe(true);
    }
    expect(outputOf(installed, "1", "train.jsonl").equals(outputOf(installed, "2", "train.jsonl"))).toBe(true);

    const recipe = { tokenizer: EXAMPLE_TOKENIZER, datasets: ["many.jsonl"], dedupe: "near", output: "mix" };
    writeFileSync(join(app, "recipe.json"), JSON.stringify(recipe));
    run(installed[0], ["prepare", "recipe.json", "--workers", "2"], app);
    expect(JSON.parse(readFileSync(join(app, "mix/manifest.json"), "utf8")).splits).toEqual({ train: 12 });
  }

  test("from the tarballs", () => expectMainJob(appOf("@x/cli")));

  test("from a git URL", () => {
    // A new repository of the tracked files, so that uncommitted edits are tested too.
    const repository = join(outside.path, "repository");
    run("git", ["init", "--quiet", repository], outside.path);
    const git = ["--git-dir", join(repository, ".git"), "-c", "user.name=test", "-c", "user.email=test@example.com"];
    run("git", [...git, "add", "--all"], REPOSITORY);
    run("git", [...git, "commit", "--quiet", "--message", "Snapshot"], REPOSITORY);
    installApp(appOf("from-git"), [`git+${pathToFileURL(repository)}`]);
    expectMainJob(appOf("from-git"));
  });
});
