// The packed libraries as an app gets them: in Bun, in workerd, and in a bundle.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ggufFile, TINY_LLAMA } from "../../packages/tokenizer-adapter/src/testing/vocabulary-files.js";
import { EXAMPLE_TOKENIZER, REPOSITORY, scratchFolder } from "../index.js";
import { installApp, packAll, run } from "./install.js";
import { BROWSER_LIBRARIES } from "./packages.js";

const FILES = {
  ...Object.fromEntries(
    ["tokenizer.json", "tokenizer_config.json"].map((name) => [
      name,
      readFileSync(join(EXAMPLE_TOKENIZER, name), "base64"),
    ]),
  ),
  "model.gguf": ggufFile(TINY_LLAMA).toString("base64"),
};

/** Its `fetch` answers from memory. */
const APP = `
import { createChatEncoder, readConversation } from "@x/chat-formats";
import { createAuditor } from "@x/label-debug";
import { chunkText, countTokens, encodeWords, fetchTokenizer } from "@x/tokenizer-adapter";
${BROWSER_LIBRARIES.map(({ name }, at) => `import * as library${at} from "${name}";`).join("\n")}

const FILES = ${JSON.stringify(FILES)};
async function fetch(url) {
  const file = FILES[url.split("/").at(-1)];
  return file ? new Response(Uint8Array.from(atob(file), (byte) => byte.charCodeAt(0))) : new Response(null, { status: 404 });
}

export async function results() {
  const tokenizer = await fetchTokenizer("owner/model", { fetch, cache: false });
  const gguf = await fetchTokenizer("owner/model/model.gguf", { fetch, cache: false });
  const encoder = createChatEncoder(tokenizer, { template: "chatml" });
  const [sample] = encoder.encode(readConversation({ instruction: "Héllo 🦩", output: "Good morning" })).samples;
  const auditor = createAuditor(tokenizer);
  auditor.add(sample);
  return JSON.stringify({
    usesWebAssembly: tokenizer.usesWebAssembly(),
    labels: [...sample.labels],
    findings: auditor.report().findings,
    prompt: [...encoder.encodePrompt({ messages: [{ role: "user", content: "Hi" }] }).ids],
    count: countTokens(tokenizer, "One two"),
    chunks: chunkText(tokenizer, "One two three. Four five six.", { maxTokens: 16 }),
    words: [...encodeWords(tokenizer, ["U.N.", "met"]).wordIds],
    gguf: [...gguf.encode("ab").ids],
    exports: [${BROWSER_LIBRARIES.map((_, at) => `library${at}`)}].map((library) => Object.keys(library).sort()),
  });
}`;

const WORKERD_CONFIG = `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "app", worker = (
  compatibilityDate = "2025-09-01",
  modules = [(name = "worker.js", esModule = embed "worker.js"), (name = "kernel.wasm", wasm = embed "kernel.wasm")],
))]);`;

const app = scratchFolder();
const write = (name, text) => writeFileSync(join(app.path, name), text);
const runBin = (name, ...args) => run(join(app.path, "node_modules/.bin", name), args, app.path);
let inNode = "";

beforeAll(() => {
  installApp(app.path, [...Object.values(packAll(app.path)), "bun@1.5.0", "workerd@1.20261211.1"]);
  write("app.mjs", APP);
  write("print.mjs", 'import { results } from "./app.mjs"; console.log(await results());');
  inNode = run(process.execPath, ["print.mjs"], app.path).trim();
});
afterAll(app.remove);

function bundleOf(contents, options) {
  const stdin = { contents, resolveDir: app.path };
  return build({ stdin, bundle: true, minify: true, format: "esm", write: false, logLevel: "silent", ...options });
}

test("Bun gives Node's results, with the kernel", () => {
  expect(JSON.parse(inNode)).toMatchObject({ usesWebAssembly: true, gguf: [1, 7], findings: [] });
  expect(runBin("bun", "print.mjs").trim()).toBe(inNode);
});

test("Bun runs a whole job from files, as Node does", () => {
  const options = { inputs: [join(REPOSITORY, "examples/chat.jsonl")], tokenizer: EXAMPLE_TOKENIZER, output: "-" };
  write("job.mjs", `import { prepareChat } from "@x/pipeline"; await prepareChat(${JSON.stringify(options)});`);
  expect(runBin("bun", "job.mjs")).toBe(run(process.execPath, ["job.mjs"], app.path));
});

test("workerd gives Node's results, with the kernel, and without Node's modules", async () => {
  const worker = `
    import { results } from "./app.mjs";
    export default { async test() { const found = await results(); if (found !== ${JSON.stringify(inNode)}) throw new Error(found); } };`;
  // As Wrangler bundles a worker.
  const keepWasm = {
    name: "wasm",
    setup: (build) => build.onResolve({ filter: /\.wasm$/ }, ({ path }) => ({ path, external: true })),
  };
  write(
    "worker.js",
    (await bundleOf(worker, { conditions: ["workerd", "worker", "browser"], plugins: [keepWasm] })).outputFiles[0].text,
  );
  copyFileSync(join(app.path, "node_modules/@x/tokenizer-adapter/dist/kernel.wasm"), join(app.path, "kernel.wasm"));
  write("config.capnp", WORKERD_CONFIG);
  expect(() => runBin("workerd", "test", "config.capnp")).not.toThrow();
});

/** What a page loads at first: the entry and its static imports, but no chunk that waits for an `import()`. */
async function firstLoad(names, entry) {
  const { outputFiles, metafile } = await bundleOf(`export ${names} from "${entry}";`, {
    splitting: true,
    outdir: "out",
    metafile: true,
    absWorkingDir: app.path,
    external: ["@huggingface/transformers"],
  });
  const loaded = new Set(["out/stdin.js"]);
  for (const path of loaded) {
    for (const { kind, path: next, external } of metafile.outputs[path].imports)
      if (kind === "import-statement" && !external) loaded.add(next);
  }
  return [...loaded].map((path) => outputFiles.find((file) => file.path.endsWith(path)).text).join("");
}

test("a bundle that only counts tokens carries no loader, even without splitting", async () => {
  const { outputFiles } = await bundleOf('export { countTokens, createTokenizer } from "@x/tokenizer-adapter";');
  expect(outputFiles[0].text.match(/gguf|splitPattern|no SentencePiece model|huggingface\.co|maxTokens/g)).toBeNull();
  expect(
    (await firstLoad("{ fetchTokenizer }", "@x/tokenizer-adapter")).match(/tokenizer\.ggml|not a whole r50k/),
  ).toBeNull();
});

test("the README states the bundles' sizes, to within a tenth", async () => {
  const readme = readFileSync(join(REPOSITORY, "packages/tokenizer-adapter/README.md"), "utf8");
  const rows = [...readme.matchAll(/^\| `(.+)` from `(@x\/.+)` \| (\d+) kB \|$/gm)];
  expect(rows.length).toBeGreaterThan(3);
  for (const [, names, entry, stated] of rows) {
    const size = gzipSync(await firstLoad(names, entry)).length / 1000;
    expect.soft(Math.abs(size - Number(stated)), `${names} from ${entry} has ${size} kB`).toBeLessThan(1 + size / 10);
  }
});
