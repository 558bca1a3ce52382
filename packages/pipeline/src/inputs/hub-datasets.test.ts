import { createHash } from "node:crypto";
import { readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, scratchFolder } from "@x/testing";
import { loadTokenizer } from "@x/tokenizer-adapter/node";
import { expect, onTestFinished, test, vi } from "vitest";
import { preparePretraining, prepareRecipe } from "../index.js";
import { openSource } from "./inputs.js";

const tokenizer = await loadTokenizer(EXAMPLE_TOKENIZER);
const sha = (text) => createHash("sha1").update(text).digest("hex");
const CARD = `---
configs:
  - config_name: main
    default: true
    data_files:
      - { split: train, path: "en/train-*" }
      - { split: test, path: [en/test.jsonl] }
  - { config_name: french, data_dir: fr }
---
# A dataset`;
const FILES = ["en/train-0.jsonl", "en/train-1.jsonl", "en/test.jsonl", "fr/train.jsonl", "fr/dev.jsonl"];

/** Answers as the hub's API does, with two entries on each page of a listing. Each data file holds its own name. */
async function serveHub(names, card) {
  const files = {
    ...Object.fromEntries(
      names.map((name) => [name, `{"text": "${name}", "instruction": "${name}", "output": "Yes"}\n`]),
    ),
    ...(card && { "README.md": card }),
  };
  const hub = { commit: "a".repeat(40), asked: [], home: scratchFolder(), status: 200 };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://hub");
    hub.asked.push(pathname);
    if (hub.status !== 200) return response.writeHead(hub.status).end();
    if (!pathname.includes("datasets/org/set/"))
      return response.writeHead(401, { "x-error-code": "RepoNotFound" }).end();
    if (pathname.includes("/revision/")) return response.end(JSON.stringify({ sha: hub.commit }));
    if (pathname.includes("/tree/")) {
      const entries = [
        { type: "directory", path: "en" },
        ...Object.keys(files).map((path) => ({ type: "file", path })),
      ];
      const end = Number(searchParams.get("cursor")) + 2;
      if (end < entries.length)
        response.setHeader("link", `<${url}${pathname}?recursive=true&cursor=${end}>; rel="next"`);
      return response.end(JSON.stringify(entries.slice(end - 2, end)));
    }
    const content = files[decodeURIComponent(pathname.split(`/resolve/${hub.commit}/`)[1])];
    response.writeHead(200, { etag: `"${sha(content)}"`, "x-repo-commit": hub.commit }).end(content);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    HF_ENDPOINT: url,
    HF_HUB_CACHE: hub.home.path,
    HF_HUB_DISABLE_IMPLICIT_TOKEN: "1",
    HF_HUB_OFFLINE: "",
    no_proxy: "*",
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
    hub.home.remove();
  });
  return hub;
}

async function read(path = "", options = {}) {
  const rows = [];
  const { notices } = await preparePretraining({
    inputs: `hf://datasets/org/set${path}`,
    tokenizer,
    output: (row) => rows.push(row),
    ...options,
  });
  const files = rows.map((row) => tokenizer.decode(row.input_ids, { skipSpecialTokens: true }));
  return { rows, files, codes: notices.map(({ code }) => code) };
}

test("the card's default config gives its train split, through Python's cache, and nothing else is downloaded", async () => {
  const hub = await serveHub(FILES, CARD);
  const { rows, files, codes } = await read();
  expect([files, codes, rows[1].file]).toEqual([
    FILES.slice(0, 2),
    ["split-not-read"],
    "hf://datasets/org/set/en/train-1.jsonl",
  ]);
  expect(hub.asked.filter((path) => path.endsWith(".jsonl"))).toHaveLength(2);
  expect(readlinkSync(join(hub.home.path, "datasets--org--set/snapshots", hub.commit, "README.md"))).toBe(
    `../../blobs/${sha(CARD)}`,
  );
});

test.each([
  ["", { split: "test" }, ["en/test.jsonl"]],
  ["", { config: "french", split: "all" }, ["fr/dev.jsonl", "fr/train.jsonl"]],
  ["/french", { split: "validation" }, ["fr/dev.jsonl"]],
  ["/fr/", {}, ["fr/train.jsonl"]],
  ["@refs/pr/1/en/test.jsonl", {}, ["en/test.jsonl"]],
  ["@v1/*/train*", {}, ["en/train-0.jsonl", "en/train-1.jsonl", "fr/train.jsonl"]],
])("%j with %j", async (path, options, expected) => {
  await serveHub(FILES, CARD);
  expect((await read(path, options)).files).toEqual(expected);
});

test.each([
  [["data/train-00000-of-00001.jsonl", "data/extra-00000-of-00001.jsonl"], 1, ["split-not-read"]],
  [["my_train.jsonl", "latest.jsonl", "test.jsonl"], 1, ["file-not-read", "split-not-read"]],
  [["a.jsonl", "b (1).jsonl", "a.csv", "dataset_infos.json", ".hidden/c.jsonl"], 2, ["file-not-read"]],
])("without a card, splits follow from the names %j", async (names, count, codes) => {
  await serveHub(names);
  expect(await read()).toMatchObject({ files: names.slice(0, count), codes });
});

test("a text file that is named is a document", async () => {
  await serveHub(["book.txt"]);
  expect((await read("/book.txt")).files).toEqual([expect.stringMatching(/^{"text": "book.txt"/)]);
});

test("a recipe takes its datasets and its evaluation files from the hub", async () => {
  const { home } = await serveHub(FILES, CARD);
  const recipe = {
    tokenizer: EXAMPLE_TOKENIZER,
    datasets: [{ name: "set", path: "hf://datasets/org/set", config: "french", split: "all" }],
    decontaminate: [{ path: "hf://datasets/org/set/fr/dev.jsonl", column: "instruction" }],
    output: "out",
  };
  writeFileSync(join(home.path, "recipe.yaml"), JSON.stringify(recipe));
  const { rows } = await prepareRecipe({ recipe: join(home.path, "recipe.yaml") });
  expect(rows).toMatchObject({ read: 2, written: 1 });
  expect(readFileSync(join(home.path, "out/manifest.json"), "utf8")).toContain("hf://datasets/org/set/fr/train.jsonl");
});

test("a job that makes no training rows reads every split", async () => {
  await serveHub(FILES, CARD);
  expect((await openSource({ inputs: "hf://datasets/org/set" }, {})).files).toHaveLength(3);
});

test("the cache serves offline and when the hub fails, but never with a part of a split", async () => {
  const hub = await serveHub(FILES, CARD);
  await read();
  hub.status = 403;
  expect((await read()).codes).toContain("cached-copy");
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  const asked = hub.asked.length;
  expect((await read()).files).toHaveLength(2);
  await expect(read("", { split: "all" })).rejects.toThrow(/lacks en\/test.jsonl/);
  expect(hub.asked).toHaveLength(asked);
});

test.each([
  ["", { split: "dev" }, CARD, /its splits are: train, test/],
  ["", { config: "de" }, CARD, /its configs are: main, french/],
  ["", {}, CARD.replace("default: true", ""), /several configs/],
  ["", {}, CARD.replace("split: train", "split: sft"), /choose among its splits/],
  ["", {}, "---\nconfigs: [\n---\n", /not valid YAML/],
  ["/de", {}, CARD, /no JSON, .* has: en\/test.jsonl/],
  ["2", {}, CARD, /no such dataset/],
])("%j with %j is explained", async (path, options, card, message) => {
  await serveHub(FILES, card);
  await expect(read(path, options)).rejects.toThrow(message);
});
