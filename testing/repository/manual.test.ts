import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as pipeline from "@x/pipeline";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createProgram } from "../../packages/cli/src/program.js";
import { REPOSITORY, scratchFolder } from "../index.js";
import { PACKAGES } from "./packages.js";
import { addReaderFiles } from "./reader-files.js";
import { addExampleFiles, readExamples } from "./readme-examples.js";
import { asShown, readShellExamples, runShellExample } from "./shell-examples.js";

// A command that is skipped is parsed as the program would, and its job is not run.
vi.mock("../../packages/cli/src/run.js", () => ({ runInTerminal: async () => {} }));

const PAGES = [
  "README.md",
  ...PACKAGES.map(({ folder }) => relative(REPOSITORY, join(folder, "README.md"))),
  ...readdirSync(join(REPOSITORY, "docs"), { recursive: true })
    .filter((path) => path.endsWith(".md"))
    .map((path) => join("docs", path)),
];

const app = scratchFolder();
afterAll(app.remove);
// No example may reach the hub, or pass because a model is in the developer's own cache.
vi.stubEnv("HF_HUB_OFFLINE", "1");
vi.stubEnv("HF_HUB_CACHE", join(app.path, "hub"));
addExampleFiles(app.path);
symlinkSync(join(REPOSITORY, "examples"), join(app.path, "examples"), "junction");
mkdirSync(join(app.path, "node_modules/@x"), { recursive: true });
for (const { name, folder } of PACKAGES) symlinkSync(folder, join(app.path, "node_modules", name), "junction");

const read = (page) => readFileSync(join(REPOSITORY, page), "utf8");
const prose = (path) => readFileSync(path, "utf8").replace(/^```[\s\S]*?^```/gm, "");

function anchorsOf(path) {
  return Array.from(prose(path).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

async function checkSkipped([program, ...args]) {
  if (program === "npm" && args[0] === "run")
    expect(JSON.parse(read("package.json")).scripts).toHaveProperty([args[1]]);
  if (program !== "tokenprep") return;
  const argv = vi.spyOn(process, "argv", "get").mockReturnValue([process.execPath, program, ...args]);
  await createProgram().parseAsync(args, { from: "user" }).finally(argv.mockRestore);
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

  // A page's blocks run in order in one folder, as a reader would type them.
  const blocks = readShellExamples(path).filter(({ skips }) => !skips.includes("all"));
  if (blocks.length > 0) {
    describe("in a shell", () => {
      const [folder, tools] = [scratchFolder(), scratchFolder()];
      beforeAll(() => addReaderFiles(folder.path));
      afterAll(folder.remove);
      afterAll(tools.remove);

      test.each(blocks)("the block at line $line does what the page says", async (block) => {
        const { status, printed, skipped } = runShellExample(block, folder.path, tools.path);
        expect(status, printed).toBe(block.status);
        if (block.output !== undefined) expect(asShown(printed, block.output)).toBe(block.output);
        expect(new Set(skipped.map(([program]) => program))).toEqual(new Set(block.skips));
        for (const command of skipped) await checkSkipped(command);
      });
    });
  }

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

test("the examples that are not run are counted", () => {
  const reasons = PAGES.flatMap((page) => [
    ...readShellExamples(join(REPOSITORY, page)).flatMap(({ skips }) => skips.map((name) => `sh without ${name}`)),
    ...Array.from(read(page).matchAll(/^ *```(?!js\b|sh\b|text\b)(\w+)|^ +```(?:js|sh)\b/gm), ([, name]) => name),
  ]);
  const counts = {};
  for (const reason of reasons) counts[reason] = (counts[reason] ?? 0) + 1;
  expect(counts).toMatchInlineSnapshot(`
    {
      "json": 3,
      "python": 9,
      "sh without all": 6,
      "sh without axolotl": 1,
      "sh without llamafactory-cli": 1,
      "sh without npm": 4,
      "sh without npx": 1,
      "sh without pip": 4,
      "sh without python": 5,
      "sh without tokenprep": 2,
      "ts": 8,
      "yaml": 1,
    }
  `);
});

test("every page is linked from the README", () => {
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("the pages that the code and the changelog name are there", () => {
  const folders = [".changeset", "python/src", "scripts"].map((name) => join(REPOSITORY, name));
  const named = [...folders, ...PACKAGES.map(({ folder }) => join(folder, "src"))].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((path) => /\.(md|ts|js|py)$/.test(path))
      .flatMap((path) => readFileSync(join(folder, path), "utf8").match(/\bdocs\/[a-z-]+\.md(#[a-z\d-]+)?/g) ?? []),
  );
  expect(named).toContain("docs/engine.md");
  const dead = named.filter((link) => {
    const [page, anchor] = link.split("#");
    return !PAGES.includes(page) || (anchor !== undefined && !anchorsOf(join(REPOSITORY, page)).includes(anchor));
  });
  expect(dead).toEqual([]);
});

test("one table lists every job, with its function", () => {
  const rows = read("docs/command-line.md").matchAll(/^\| \[?`([a-z ]+)`\S* \| `([a-z]+[A-Z]\w+)` \|/gm);
  const exported = new Map(Object.entries(pipeline));
  const listed = Array.from(rows, ([, command, name]) => [command, exported.get(name)?.declaration.name]);
  expect(listed.sort()).toEqual(pipeline.JOBS.map(({ declaration: { name } }) => [name, name]).sort());
});
