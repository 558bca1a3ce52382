import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { REPOSITORY, scratchFolder } from "../index.js";
import { PACKAGES } from "./packages.js";
import { addExampleFiles, readExamples } from "./readme-examples.js";

const PAGES = [
  "README.md",
  ...PACKAGES.map(({ folder }) => relative(REPOSITORY, join(folder, "README.md"))),
  ...readdirSync(join(REPOSITORY, "docs"), { recursive: true })
    .filter((path) => path.endsWith(".md"))
    .map((path) => join("docs", path)),
];

const app = scratchFolder();
afterAll(app.remove);
addExampleFiles(app.path);
mkdirSync(join(app.path, "node_modules/@x"), { recursive: true });
for (const { name, folder } of PACKAGES) symlinkSync(folder, join(app.path, "node_modules", name), "junction");

const prose = (path) => readFileSync(path, "utf8").replace(/^```[\s\S]*?^```/gm, "");

function anchorsOf(path) {
  return Array.from(prose(path).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

describe.each(PAGES)("%s", (page) => {
  const path = join(REPOSITORY, page);

  test.each(readExamples(path))("the example at line $line prints what the page says", ({ code, output }) => {
    const printed = execFileSync(process.execPath, ["--input-type=module"], {
      input: code,
      cwd: app.path,
      env: { ...process.env, FORCE_COLOR: undefined },
      encoding: "utf8",
    });
    expect(printed).toBe(output ?? "");
  });

  test("its links lead somewhere", () => {
    const links = prose(path)
      .replace(/`[^`\n]*`/g, "code")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g);
    const broken = [...links].filter(([, file, anchor]) => {
      const target = file ? join(dirname(path), file) : path;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
