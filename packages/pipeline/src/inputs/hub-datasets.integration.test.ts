import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { PYTHON } from "@x/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { selfNamed, serveHub } from "../testing/stand-in-hub.js";
import { findFiles } from "./find-files.js";

/** Prints the files of each split of each dataset, or null where `datasets` refuses it. */
const RESOLVE = `
import json, sys
import datasets
# Both would ask a host other than the stand-in.
datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = datasets.config.USE_PARQUET_EXPORT = False

def splits(name):
    try:
        files = datasets.load_dataset_builder("org/" + name).config.data_files
    except (FileNotFoundError, ValueError):
        return None
    return {str(split): sorted({path.split("/", 5)[5] for path in paths}) for split, paths in files.items()}
print(json.dumps({name: splits(name) for name in sys.argv[1:]}))`;

async function ourSplits(name) {
  const splits = {};
  try {
    const { files } = await findFiles([`hf://datasets/org/${name}`], { onNotice() {} });
    for (const file of files)
      splits[file.split] = [...(splits[file.split] ?? []), file.name.split("/").slice(5).join("/")].sort();
    return splits;
  } catch (error) {
    if (!["file-not-found", "invalid-option"].includes(error.code)) throw error;
    return null;
  }
}

async function compare(datasets) {
  await serveHub(datasets);
  const names = Object.keys(datasets);
  const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: "1" };
  const { stdout } = await promisify(execFile)(PYTHON, ["-c", RESOLVE, ...names], { env });
  const ours = {};
  for (const name of names) ours[name] = await ourSplits(name);
  expect(ours).toEqual(JSON.parse(stdout));
  return Object.keys(ours).filter((name) => ours[name] === null);
}

const FILES = [
  "a/one.jsonl",
  "a/two.json",
  "a/deep/three.jsonl",
  "a/.hidden.jsonl",
  "b/train.jsonl",
  "b/dev.jsonl",
  "c (1).jsonl",
  "__x/y.jsonl",
];
const carded = (yaml, end = "\n") => ({
  ...selfNamed(FILES),
  "README.md": `---\n${yaml}\n---\n# Data\n\n---\n`.replaceAll("\n", end),
});
const listing = (files) => `configs:\n- config_name: default\n  data_files: ${JSON.stringify(files)}`;

test("cards give the files that datasets gives", async () => {
  const many = Array.from({ length: 119 }, (_, at) => `- { config_name: c${at}, data_files: *files }`);
  const refused = await compare({
    one: carded(listing("a/one.jsonl")),
    crlf: carded(
      listing([
        { split: "train", path: "a/*" },
        { split: "extra", path: ["b/dev.jsonl", "c (1).*"] },
      ]),
      "\r\n",
    ),
    negated: carded(listing("a/[!t]*")),
    deep: carded(listing(["a/**", "b/tra?n*"])),
    all: carded(listing("**/*.jsonl")),
    hidden: carded(listing(["a/.h*", "__x/*"])),
    folder: carded("configs:\n- { config_name: b, data_dir: b }"),
    both: carded("configs:\n- { config_name: a, data_dir: a/, data_files: [{ split: train, path: '**/t*' }] }"),
    merged: carded("base: &base { data_files: a/two.json }\nconfigs:\n- config_name: x\n  <<: *base"),
    aliases: carded(`configs:\n- { config_name: default, data_files: &files a/one.jsonl }\n${many.join("\n")}`),
    standalone: { ...carded(listing("a/one.jsonl")), ".huggingface.yaml": listing("a/two.json") },
    unmatched: carded(listing(["a/one.jsonl", "z/*"])),
    lacking: carded(listing(["a/one.jsonl", "a/gone.jsonl"])),
    undecided: carded("configs:\n- { config_name: a, data_dir: a }\n- { config_name: b, data_dir: b }"),
  });
  expect(refused).toEqual(["lacking", "undecided"]);
});

test("names give the splits that datasets gives", async () => {
  const folder = fc.constantFrom("", "", "data/", "en/", "train/", "my_test/", "val2/x/", "contest/", ".git/");
  const stem = fc.constantFrom(
    "a",
    "train",
    "x-train.2",
    "dev",
    "testing_1",
    "latest",
    "train_sft-00000-of-00001",
    "test-00000-of-00002-ab",
  );
  const file = fc.tuple(folder, stem, fc.constantFrom(".jsonl", ".json", ".jsonl.gz")).map((steps) => steps.join(""));
  // Each has a train split by every rule, since without one we read more than datasets does.
  const trained = (names) => [
    ...names,
    "train.jsonl",
    ...(names.some((name) => /^(my_test|val2)/.test(name)) ? ["train/a.jsonl"] : []),
    ...(names.some((name) => /^data\/test-0/.test(name)) ? ["data/train-00000-of-00001.jsonl"] : []),
  ];
  const layouts = [
    ["a.jsonl", "b.json", "c/d.ndjson", "config.json", "dataset_infos.json"],
    ["train.parquet", "train.csv", "test.parquet", "test.csv"],
    ["train.json", "test.jsonl"],
    ...fc.sample(fc.array(file, { minLength: 1, maxLength: 5 }).map(trained), { numRuns: 40, seed: 1 }),
  ];
  const datasets = layouts.map((names, at) => [
    `set${at}`,
    { ...selfNamed(names), ...(at === 0 && { "dataset_infos.json": "{}" }) },
  ]);
  expect(await compare(Object.fromEntries(datasets))).toEqual([]);
});
