import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { REPOSITORY } from "@x/testing";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { bundle } from "./bundle.js";
import { BROWSER_LIBRARIES, LIBRARIES, PACKAGES } from "./packages.js";

const BUNDLED = [
  "@x/contracts",
  "@huggingface/gguf",
  "hyparquet",
  "hyparquet-writer",
  "image-size",
  "oniguruma-to-es",
  "@secretlint/secretlint-rule-preset-recommend",
];

function importsOf(folder) {
  return readdirSync(join(folder, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts") && !/\.test\.ts$|(^|\/)(fixtures|testing)\//.test(path))
    .map((path) => join(folder, "src", path))
    .flatMap((file) =>
      ts
        .preProcessFile(readFileSync(file, "utf8"))
        .importedFiles.map(({ fileName }) => ({ file, specifier: fileName })),
    );
}

test.each(LIBRARIES.filter(({ name }) => name !== "@x/pipeline"))(
  "$name depends on no sibling",
  ({ dependencies, peers }) => {
    const ours = [...dependencies, ...peers].filter((name) => name.startsWith("@x/"));
    expect(ours.filter((name) => name !== "@x/tokenizer-adapter")).toEqual([]);
  },
);

/** These use only the adapter's types and its ByT5, which their builds inline. */
const INLINE_THE_ADAPTER = ["@x/chat-formats", "@x/label-debug", "@x/regex-synth"];

test.each(INLINE_THE_ADAPTER)("%s has none of the adapter's engine in its build", (name) => {
  const { folder } = PACKAGES.find((each) => each.name === name);
  for (const file of ["index.js", "index.cjs"]) {
    expect(readFileSync(join(folder, "dist", file), "utf8")).not.toMatch(/WebAssembly|"@x\/tokenizer-adapter/);
  }
});

describe.each(PACKAGES)("$name", ({ name, folder, dependencies, peers }) => {
  const bundled = INLINE_THE_ADAPTER.includes(name) ? [...BUNDLED, "@x/tokenizer-adapter"] : BUNDLED;
  const imports = importsOf(folder);
  const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

  test("imports only its own files and what it declares", () => {
    const strays = imports.filter(({ file, specifier }) =>
      specifier.startsWith(".")
        ? relative(folder, resolve(dirname(file), specifier)).startsWith("..")
        : !specifier.startsWith("node:") && ![...dependencies, ...peers, ...bundled].includes(packageOf(specifier)),
    );
    expect(strays).toEqual([]);
  });

  test("has no import cycle, not even of types", () => {
    let edges = imports
      .filter(({ specifier }) => specifier.startsWith("."))
      .map(({ file, specifier }) => [file, resolve(dirname(file), specifier).replace(/\.js$/, ".ts")]);
    // An import is in no cycle if nothing imports its file, or its target imports nothing.
    for (let before = 0; edges.length !== before; ) {
      before = edges.length;
      const [importers, imported] = [0, 1].map((side) => new Set(edges.map((edge) => edge[side])));
      edges = edges.filter(([from, to]) => imported.has(from) && importers.has(to));
    }
    expect(edges.map((edge) => edge.map((file) => relative(folder, file)).join(" → "))).toEqual([]);
  });

  test("declares only what it imports", () => {
    const imported = imports.map(({ specifier }) => packageOf(specifier));
    expect(dependencies.filter((name) => !imported.includes(name))).toEqual([]);
  });
});

test("the browser entry of the pipeline needs no Node", async () => {
  const { folder, entries } = PACKAGES.find(({ name }) => name === "@x/pipeline");
  expect((await bundle(entries["@x/pipeline/web"], folder, "browser")).match(/\bprocess\.env|"node:/g)).toBeNull();
});

test.each(BROWSER_LIBRARIES)(
  "the main entry of $name needs no Node, eval or console",
  async ({ name, folder, entries }) => {
    const code = await bundle(entries[name], folder, "browser");
    expect(code.match(/\b(?:console\.\w+|process\.env|Buffer\.\w+|eval\(|new Function\()/g)).toBeNull();
  },
);

// The adapter's build groups modules into chunks. A top-level use of one of the engine's constants brings all its tables.
test.each(["qa-features/dist/index.js", "pipeline/dist/web.js"])("%s bundles none of the engine", async (entry) => {
  const hasTables = async (file) => (await bundle(`./packages/${file}`, REPOSITORY, "browser")).includes("bertAccent");
  expect([await hasTables(entry), await hasTables("tokenizer-adapter/dist/index.js")]).toEqual([false, true]);
});

test("an app that only builds prompts does not bundle the reply parser", async () => {
  const { name, folder, entries } = PACKAGES.find(({ name }) => name === "@x/chat-formats");
  for (const entry of [entries[name], `${folder}/dist/index.js`]) {
    const codeOf = (factory) => bundle(entry, folder, "browser", `{ ${factory} }`);
    const [prompts, all] = await Promise.all(["createPromptEncoder", "createChatEncoder"].map(codeOf));
    for (const word of ["hasRunOut", "afterName", "close_pattern"])
      expect([word, prompts.includes(word), all.includes(word)]).toEqual([word, false, true]);
  }
});
