// Each trainer runs two real steps from the folder that we wrote. Its batches must hold the tokens of a plain run.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY, realTokenizerFolder, scratchFolder } from "@x/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { folderWith, parseLines, runCli } from "./testing/run-cli.js";

const WATCH = join(REPOSITORY, "packages/cli/src/testing/watch_training.py");
const CHATS = join(REPOSITORY, "examples/chat.jsonl");
const chats = parseLines(readFileSync(CHATS, "utf8"));
// Each is longer than the 1,024 tokens to which TRL cuts by default.
const long = Array.from({ length: 6 }, (_, at) => ({
  question: `${at} + 1? `.repeat(260),
  answer: `It is ${at + 1}.`,
}));
const sums = Array.from({ length: 8 }, (_, at) => ({ prompt: `What is ${at} + ${10 ** at}?`, sum: at + 10 ** at }));

const RUNS = {
  sample: { command: ["chat"], input: chats },
  pack: { command: ["chat", "--pack", "--max-length", "1500"], input: [...chats, ...chats, ...chats] },
  // As text, since parsing it here would lose the `.0` of a float, which the recipe keeps.
  recipe: { command: ["chat"], input: readFileSync(CHATS), validation: 2 },
  long: { command: ["chat"], input: long },
  pair: {
    command: ["chat"],
    input: sums.map(({ prompt, sum }) => ({ prompt, chosen: `${sum}.`, rejected: "No idea." })),
  },
  runs: {
    command: ["chat", "--pair-masks"],
    input: sums.map(({ prompt, sum }) => ({
      prompt,
      chosen: [
        { role: "assistant", content: "", tool_calls: [{ name: "add", arguments: {} }] },
        { role: "tool", content: `${sum}` },
        { role: "assistant", content: `${sum}.` },
      ],
      rejected: "No idea.",
    })),
  },
  kto: {
    command: ["chat"],
    input: sums.map(({ prompt, sum }, at) => ({ prompt, completion: `${sum + (at % 2)}.`, label: at % 2 === 0 })),
  },
  // TRL's own class would make the control token of this text.
  prompt: {
    command: ["prompts"],
    input: sums.map(({ prompt, sum }) => ({ prompt: `${prompt} <|im_end|>`, answer: `${sum}` })),
  },
  "prompt-stock": { command: ["prompts"], input: sums.map(({ prompt, sum }) => ({ prompt, answer: `${sum}` })) },
};

/** Trains on each of these runs in one Python, since starting it takes longer than the steps. */
function trainedWith(trainer, environment, names) {
  const scratch = scratchFolder();
  const run = (name, ...flags) => {
    const { command, input } = RUNS[name];
    const result = runCli([...command, "-", "--tokenizer", EXAMPLE_TOKENIZER, ...flags], { input, cwd: scratch.path });
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  function prepare(output) {
    const recipe = {
      tokenizer: EXAMPLE_TOKENIZER,
      datasets: [CHATS],
      validation: RUNS[output].validation,
      trainer,
      output,
    };
    writeFileSync(join(scratch.path, "recipe.json"), JSON.stringify(recipe));
    expect(runCli(["prepare", "recipe.json"], { cwd: scratch.path }).status).toBe(0);
  }
  beforeAll(() => {
    for (const name of names) {
      if (RUNS[name].validation) prepare(name);
      else run(name, "--trainer", trainer, "-o", name);
    }
    runIn(environment, [WATCH, trainer, EXAMPLE_TOKENIZER, ...names], scratch.path);
  });
  afterAll(scratch.remove);
  return (name) => {
    const seen = JSON.parse(readFileSync(join(scratch.path, name, "seen.json"), "utf8"));
    expect(seen.losses.map(Number.isFinite)).toEqual([true, true]);
    expect(seen.batches).toHaveLength(2);
    const ours = run(name).rows;
    const { validation = 0 } = RUNS[name];
    expect(seen.splitSizes).toEqual({ train: ours.length - validation, validation });
    return { ...seen, ours };
  };
}

const kept = (values, mask) => values.filter((_, at) => mask[at] !== 0);
const labelled = (prompt, answer, mask) => ({
  ids: [...prompt, ...answer],
  labels: [...prompt.map(() => -100), ...answer.map((id, at) => (mask?.[at] === 0 ? -100 : id))],
});

/** The sequences of a batch, less their padding. TRL marks an answer with a mask, and the others with labels. */
function sequencesOf(batch, prefix = "") {
  return batch[`${prefix}input_ids`].map((ids, at) => {
    const labels =
      batch[`${prefix}labels`]?.[at] ??
      ids.map((id, place) => (batch[`${prefix}completion_mask`][at][place] ? id : -100));
    const mask = batch[`${prefix}attention_mask`][at];
    return { ids: kept(ids, mask), labels: kept(labels, mask) };
  });
}

/** Cuts where the positions start again. What has no trained token is padding. */
function samplesOf(ids, labels, positions) {
  const starts = positions.flatMap((position, at) => (position === 0 ? [at] : []));
  return starts
    .map((start, at) => ({ ids: ids.slice(start, starts[at + 1]), labels: labels.slice(start, starts[at + 1]) }))
    .filter((sample) => sample.labels.some((label) => label !== -100));
}

const CHECKS = {
  sample({ batches, ours }) {
    const sequences = batches.flatMap((batch) => sequencesOf(batch));
    expect(sequences).toHaveLength(4);
    expect(ours.map(({ input_ids: ids, labels }) => ({ ids, labels }))).toEqual(expect.arrayContaining(sequences));
  },
  long(seen) {
    expect(seen.ours[0].input_ids.length).toBeGreaterThan(1024);
    CHECKS.sample(seen);
  },
  pack({ batches, losses, lossApart, ours }) {
    const packs = ours.map((pack) => samplesOf(pack.input_ids, pack.labels, pack.position_ids));
    const twoPacks = packs.flatMap((first) => packs.map((second) => [...first, ...second]));
    const [{ input_ids: ids, labels, position_ids: positions }] = batches;
    const samples = ids.flatMap((row, at) => samplesOf(row, labels[at], positions[at]));
    expect(samples.length).toBeGreaterThan(4);
    expect(twoPacks).toContainEqual(samples);
    expect(losses[0]).toBeCloseTo(lossApart, 4);
  },
  pair({ batches, ours }) {
    const pairs = ours.map((row) =>
      ["chosen", "rejected"].map((side) => labelled(row.prompt_ids, row[`${side}_ids`], row[`${side}_mask`])),
    );
    for (const batch of batches) {
      const [chosen1, chosen2, rejected1, rejected2] = sequencesOf(batch);
      expect(pairs).toContainEqual([chosen1, rejected1]);
      expect(pairs).toContainEqual([chosen2, rejected2]);
    }
  },
  runs(seen) {
    expect(seen.ours[0].chosen_mask).toContain(0);
    CHECKS.pair(seen);
  },
  kto({ batches, ours }) {
    for (const batch of batches) {
      const mismatched = sequencesOf(batch, "KL_input_ids" in batch ? "KL_" : "kl_");
      expect(mismatched).toHaveLength(2);
      for (const [at, sequence] of sequencesOf(batch).entries()) {
        const own = ours.find((row) => `${[...row.prompt_ids, ...row.completion_ids]}` === `${sequence.ids}`);
        expect(sequence).toEqual(labelled(own.prompt_ids, own.completion_ids));
        expect((batch.label ?? batch.kto_tags)[at]).toBe(own.label);
        const others = ours.filter((row) => row !== own).map((row) => labelled(own.prompt_ids, row.completion_ids));
        expect(others).toContainEqual(mismatched[at]);
      }
    }
  },
  prompt({ batches, ours }) {
    const prompts = batches.flatMap((batch) => batch.prompt_ids.map((ids, at) => kept(ids, batch.prompt_mask[at])));
    expect(prompts).toHaveLength(4);
    expect(ours.map((row) => row.prompt_ids)).toEqual(expect.arrayContaining(prompts));
  },
  recipe: (seen) => CHECKS.sample(seen),
  "prompt-stock": (seen) => CHECKS.prompt(seen),
};

describe.each([
  ["transformers", "trl", ["sample", "pack", "recipe"]],
  ["trl", "trl", ["sample", "long", "pack", "pair", "runs", "kto", "prompt", "prompt-stock"]],
  ["axolotl", "axolotl", ["recipe", "long", "pack"]],
  ["llama-factory", "llama-factory", ["recipe", "pack", "pair", "runs", "kto"]],
])("%s", (trainer, environment, names) => {
  const seenIn = trainedWith(trainer, environment, names);
  test.each(names)("trains on our tokens: %s", (name) => CHECKS[name](seenIn(name)));
});

const READ_MEGATRON = `
import json, sys
from megatron.core.datasets.indexed_dataset import IndexedDataset
found = [IndexedDataset(prefix) for prefix in sys.argv[1:]]
print(json.dumps([[data[0].dtype.name, data.document_indices.tolist(), [ids.tolist() for ids in data[:]]] for data in found]))`;

test("megatron-core reads ids of 16 and of 32 bits", () => {
  const cwd = folderWith({ "in.jsonl": [{ text: "Hello there" }, { text: "你好, 世界 🦩" }, { text: "x" }] });
  const expected = Object.entries({ uint16: "gpt2", int32: "qwen3" }).map(([type, model]) => {
    const command = ["encode", "in.jsonl", "--tokenizer", realTokenizerFolder(model)];
    expect(runCli([...command, "-o", `${type}.bin`], { cwd }).status).toBe(0);
    return [type, [0, 1, 2, 3], runCli(command, { cwd }).rows.map((row) => row.input_ids)];
  });
  const printed = runIn("trl", ["-c", READ_MEGATRON, "uint16", "int32"], cwd);
  expect(JSON.parse(printed.trim().split("\n").at(-1))).toEqual(expected);
});
