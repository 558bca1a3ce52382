// Builds the wheel, and tests the Python package as it is installed.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { JOBS } from "@x/pipeline";
import { installedPythonPackage, PYTHON, REPOSITORY, scratchFolder, writePictureModel } from "@x/testing";
import { afterAll, expect, test } from "vitest";

const scratch = scratchFolder();
afterAll(scratch.remove);
const PICTURE_MODEL = join(scratch.path, "model");

function python(...words: string[]): string {
  const site = installedPythonPackage();
  const env = { ...process.env, PYTHONPATH: site, PICTURE_MODEL };
  const { status, stdout, stderr } = spawnSync(PYTHON, words, { cwd: site, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test("the package's own tests pass", () => {
  writePictureModel(PICTURE_MODEL);
  python("-m", "unittest", "discover", "--start-directory", join(REPOSITORY, "python/tests"));
});

test("every job is a function, with a documented keyword for each flag", () => {
  const program = `import inspect, json, tokenprep
print(json.dumps({name: [key for key in inspect.signature(job).parameters if f" {key}: " in job.__doc__]
                  for name, job in vars(tokenprep).items() if inspect.isfunction(job)}))`;
  const functions: Record<string, string[]> = JSON.parse(python("-c", program));
  expect(Object.keys(functions)).toHaveLength(JOBS.length);
  for (const { declaration } of JOBS) {
    const flags = Object.keys(declaration.options).filter(
      (name) => declaration.options[name].form && name !== "interactive",
    );
    const keywords = functions[declaration.name.replace(" ", "_")].map((name) => name.replaceAll("_", ""));
    expect(keywords).toEqual(expect.arrayContaining(flags.map((name) => name.toLowerCase())));
  }
});

test("no docstring names a flag of the command", () => {
  const source = readFileSync(join(installedPythonPackage(), "tokenprep/_jobs.py"), "utf8");
  expect(source.match(/.*\s--?[a-z].*/g)).toBeNull();
});

test("the generated functions have sound types", () => {
  python("-m", "mypy", "--strict", "--ignore-missing-imports", "--no-site-packages", "tokenprep/__init__.py");
});

test("an sdist installs with no repository around it", () => {
  const [sources, site] = ["sdist", "site"].map((name) => join(scratch.path, name));
  const build = "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); print(b.build_sdist(sys.argv[2]))";
  const sdist = join(sources, python("-c", build, join(REPOSITORY, "python"), sources).trim());
  python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, sdist);
  const filesIn = (folder: string): string[] =>
    readdirSync(join(folder, "tokenprep"), { recursive: true, encoding: "utf8" })
      .filter((name) => !name.includes("__pycache__"))
      .sort();
  expect(filesIn(site)).toEqual(filesIn(installedPythonPackage()));
});

test("it has the command's version", () => {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "packages/cli/package.json"), "utf8"));
  expect(python("-m", "tokenprep", "--version").trim()).toBe(version);
  expect(python("-c", "import tokenprep; print(tokenprep.__version__)").trim()).toBe(version);
  expect(python("-c", "import importlib.metadata as m; print(m.version('tokenprep'))").trim()).toBe(version);
});
