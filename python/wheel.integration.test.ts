// Builds the wheel, and tests the Python package as it is installed.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { JOBS } from "@x/pipeline";
import { installedPythonPackage, PYTHON, REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";

function python(...words: string[]): string {
  const site = installedPythonPackage();
  const env = { ...process.env, PYTHONPATH: site };
  const { status, stdout, stderr } = spawnSync(PYTHON, words, { cwd: site, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test("the package's own tests pass", () => {
  python("-m", "unittest", "discover", "--start-directory", join(REPOSITORY, "python/tests"));
});

test("every job is a function, with a documented keyword for each flag", () => {
  const program = `import inspect, json, tokenprep
print(json.dumps({name: [key for key in inspect.signature(job).parameters if f" {key}: " in job.__doc__]
                  for name, job in vars(tokenprep).items() if inspect.isfunction(job)}))`;
  const functions: Record<string, string[]> = JSON.parse(python("-c", program));
  expect(Object.keys(functions)).toHaveLength(JOBS.length);
  for (const { declaration } of JOBS) {
    const flags = Object.keys(declaration.options).filter((name) => declaration.options[name].form);
    const keywords = functions[declaration.name.replace(" ", "_")].map((name) => name.replaceAll("_", ""));
    expect(keywords).toEqual(expect.arrayContaining(flags.map((name) => name.toLowerCase())));
  }
});

test("the generated functions have sound types", () => {
  python("-m", "mypy", "--strict", "--ignore-missing-imports", "--no-site-packages", "tokenprep/__init__.py");
});

test("it has the command's version", () => {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "packages/cli/package.json"), "utf8"));
  expect(python("-m", "tokenprep", "--version").trim()).toBe(version);
  expect(python("-c", "import importlib.metadata as m; print(m.version('tokenprep'))").trim()).toBe(version);
});
