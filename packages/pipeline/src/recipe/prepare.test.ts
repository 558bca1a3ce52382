import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { readRows } from "@x/dataset-io";
import { gif, PICTURE_ROW, REPOSITORY, scratchFolder, writePictureModel } from "@x/testing";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { measureChat, prepareChat, prepareRecipe, recipeSchema } from "../index.js";

const TOKENIZER = join(REPOSITORY, "examples/tokenizer");
const range = (count) => Array.from({ length: count }, (_, at) => at);
const exchange = (question, answer = "Yes.") => [
  { role: "user", content: question },
  { role: "assistant", content: answer },
];
const numbered = (word, count) => range(count).map((at) => ({ messages: exchange(`${word} ${at}?`) }));

let folder = scratchFolder();
afterAll(() => folder.remove());
afterEach(() => {
  folder.remove();
  folder = scratchFolder();
  vi.useRealTimers();
});
const at = (name) => join(folder.path, name);
function write(name, content) {
  writeFileSync(at(name), Array.isArray(content) ? content.map((row) => JSON.stringify(row)).join("\n") : content);
  return at(name);
}
async function read(name) {
  const rows = [];
  for await (const { value } of readRows(at(name))) rows.push(value);
  return rows;
}
const prepare = (text, options) =>
  prepareRecipe({ recipe: write("recipe.yaml", `${text}\ntokenizer: ${TOKENIZER}\noutput: out`), ...options });
const bytesOf = (name) => readdirSync(at(name)).map((file) => [file, readFileSync(join(at(name), file), "base64")]);
const places = (rows) => rows.map(({ dataset, row }) => `${dataset} ${row}`);

test("a mix has the tokens of chat, and accounts for every row", async () => {
  const long = range(40).join(" and ");
  write("a.jsonl", [...numbered("Apple", 20), ...numbered("Apple", 1), { messages: exchange(long.repeat(9)) }]);
  write("b.jsonl", [...numbered("Pear", 40), { messages: exchange(long) }, { messages: exchange(`${long} too`) }]);
  write("quiz.csv", "Question,answer\nPEAR 7,no");
  const { manifest, rows } = await prepare(`
datasets: [{ path: a.jsonl, weight: 2 }, { path: b.jsonl, name: 007, weight: 0.5, train: last }]
max-length: 400
overflow: drop
dedupe: near
decontaminate: quiz.csv
validation: 0.1
shuffle: true`);

  const expected = {};
  for (const [name, file] of Object.entries({ a: "a.jsonl", "007": "b.jsonl" })) {
    const output = ({ row, input_ids, labels }) => (expected[`${name} ${row}`] = [[...input_ids], [...labels]]);
    await prepareChat({ inputs: [at(file)], tokenizer: TOKENIZER, output });
  }
  const [train, validation] = [await read("out/train.parquet"), await read("out/validation.parquet")];
  const written = [...train, ...validation];
  expect(written.map(({ input_ids, labels }) => [input_ids, labels])).toEqual(places(written).map((p) => expected[p]));
  expect(written.every(({ input_ids, attention_mask }) => attention_mask.length === input_ids.length)).toBe(true);
  expect(await read("out/rejects.jsonl")).toMatchObject([
    { dataset: "a", file: "a.jsonl", row: 20, line: 21, code: "duplicate", copy_of: { dataset: "a", row: 0 } },
    { dataset: "a", row: 21, code: "too-long", reason: expect.stringContaining("max-length") },
    { row: 7, code: "contaminated", question: { file: "quiz.csv", row: 0 }, text: expect.stringContaining("Pear 7") },
    { dataset: "007", row: 41, code: "near-duplicate", copy_of: { row: 40 } },
  ]);
  expect(manifest.datasets).toMatchObject([
    { rows_read: 22, train: { rows: 36 }, validation: { rows: 2 } },
    { rows_read: 42, train: { rows: 18 }, validation: { rows: 4 }, left_out: { weight: { rows: 18 } } },
  ]);
  const trained = train.flatMap(({ labels }) => labels).filter((label) => label !== -100).length;
  expect(manifest.datasets[0].train.trained_tokens + manifest.datasets[1].train.trained_tokens).toBe(trained);
  expect(rows).toEqual({ read: 64, written: 42, rejected: 0, dropped: 22 });
  expect([manifest.splits, manifest.audit.findings]).toEqual([{ train: 54, validation: 6 }, []]);
});

test("copies stay on one side of the split when they are not left out", async () => {
  write("a.jsonl", [...numbered("Apple", 30), ...numbered("Apple", 30)]);
  await prepare("datasets: [a.jsonl]\nvalidation: 10");
  const held = (await read("out/validation.parquet")).map(({ row }) => row);
  expect(held.slice(5)).toEqual(held.slice(0, 5).map((row) => row + 30));
});

test("a system message that rows share does not make them near copies", async () => {
  const system = { role: "system", content: range(200).join(" ") };
  write(
    "a.jsonl",
    numbered("Apple", 5).map(({ messages }) => ({ messages: [system, ...messages] })),
  );
  expect((await prepare("datasets: [a.jsonl]\ndedupe: near")).rows.written).toBe(5);
});

test("packs mix datasets, and name the files of one that has several", async () => {
  mkdirSync(at("many"));
  for (const name of ["many/1.jsonl", "many/2.jsonl", "b.jsonl"]) write(name, numbered(name, 2));
  await prepare("datasets: [many, b.jsonl]\npack: true\nmax-length: 1000");
  const [pack] = await read("out/train.parquet");
  expect(pack.rows.map((row, at) => `${pack.datasets[at]} ${pack.files[at]} ${row}`).sort()).toEqual(
    ["b b.jsonl", "many many/1.jsonl", "many many/2.jsonl"].flatMap((place) => [`${place} 0`, `${place} 1`]),
  );
});

test("the audit's findings are in the manifest", async () => {
  write("pairs.jsonl", [{ prompt: "Hi", chosen: "Hello there, you", rejected: "Hello there, me" }]);
  write("tokenizer_config.json", JSON.stringify({ model_max_length: 5, eos_token: "<|im_end|>" }));
  for (const name of ["tokenizer.json", "chat_template.jinja"])
    write(name, readFileSync(join(TOKENIZER, name), "utf8"));
  const { manifest } = await prepare("datasets: [{ path: pairs.jsonl, tokenizer: ./ }]");
  expect(manifest.audit.findings).toMatchObject([{ check: "too-long", count: 1 }]);
});

test("a column that one dataset keeps is null in the others", async () => {
  write("a.jsonl", numbered("Apple", 1));
  write("b.jsonl", [{ ...numbered("Pear", 1)[0], topic: "fruit" }]);
  await prepare("datasets: [a.jsonl, { path: b.jsonl, keep: topic }]");
  expect((await read("out/train.parquet")).map(({ topic = null }) => topic)).toEqual([null, "fruit"]);
});

test("preference pairs cannot share an output with conversations", async () => {
  write("a.jsonl", numbered("Apple", 2));
  write("pairs.jsonl", [{ prompt: "Hi", chosen: "Hello", rejected: "Go" }]);
  await expect(prepare("datasets: [a.jsonl, pairs.jsonl]")).rejects.toMatchObject({ code: "other-kind" });
  expect(existsSync(at("out"))).toBe(false);
  await prepare("datasets: [pairs.jsonl]");
  const [pair] = await read("out/train.parquet");
  expect(Object.keys(pair)).toEqual(["dataset", "row", "prompt_ids", "chosen_ids", "rejected_ids"]);
});

describe("kept parts", () => {
  const MIX = "datasets: [a.jsonl, b.jsonl]\nshuffle: true\ndedupe: exact";
  beforeEach(() => {
    write("a.jsonl", numbered("Apple", 10));
    write("b.jsonl", numbered("Pear", 10));
  });

  test("only what has changed is done again", async () => {
    expect((await prepare(MIX)).parts).toEqual({ made: 2, reused: 0 });
    renameSync(at("a.jsonl"), at("c.jsonl"));
    expect((await prepare("datasets: [{ path: c.jsonl, weight: 3 }, b.jsonl]")).parts).toEqual({ made: 0, reused: 2 });
    write("b.jsonl", numbered("Plum", 10));
    expect((await prepare("datasets: [c.jsonl, b.jsonl]")).parts).toEqual({ made: 1, reused: 1 });
    expect((await prepare("datasets: [{ path: c.jsonl, train: all }, b.jsonl]")).parts).toEqual({ made: 1, reused: 1 });
    expect(readdirSync(at("out.parts"))).toHaveLength(2);
  });

  test("a stopped run, shards and workers all lead to the same bytes", { timeout: 120_000 }, async () => {
    write("a.jsonl", numbered("Apple", 17_000));
    await prepare(MIX, { workers: 1 });
    const whole = bytesOf("out");
    for (const name of ["out", "out.parts"]) renameSync(at(name), at(`earlier-${name}`));

    const stop = new AbortController();
    const onProgress = ({ rows }) => rows > 16_400 && stop.abort();
    await expect(prepare(MIX, { workers: 2, signal: stop.signal, onProgress })).rejects.toThrow("aborted");
    expect((await prepare(MIX, { shard: { index: 0, count: 2 } })).parts).toEqual({ made: 0, reused: 1 });
    expect((await prepare(MIX, { shard: { index: 1, count: 2 } })).parts).toEqual({ made: 2, reused: 0 });
    expect(existsSync(at("out"))).toBe(false);
    expect((await prepare(MIX)).parts).toEqual({ made: 0, reused: 3 });
    expect(bytesOf("out")).toEqual(whole);
  });

  test("a worker that goes on to the next dataset takes up its options and its tokenizer", {
    timeout: 60_000,
  }, async () => {
    for (const name of ["a", "b", "c"]) write(`${name}.jsonl`, numbered(`Fruit ${name}`, 1200));
    cpSync(TOKENIZER, at("other"), { recursive: true });
    write("other/chat_template.jinja", `Note.${readFileSync(join(TOKENIZER, "chat_template.jinja"), "utf8")}`);
    const recipe = `
datasets: [a.jsonl, { path: b.jsonl, tokenizer: other }, { path: c.jsonl, system: Be brief. }]
validation: 0.1`;
    await prepare(recipe, { workers: 1 });
    const alone = bytesOf("out");
    for (const name of ["out", "out.parts"]) rmSync(at(name), { recursive: true });
    await prepare(recipe, { workers: 2 });
    expect(bytesOf("out")).toEqual(alone);
  });

  test("a damaged part is made again", async () => {
    await prepare(MIX);
    const whole = bytesOf("out");
    const part = at(`out.parts/${readdirSync(at("out.parts")).find((name) => name.endsWith(".part"))}`);
    writeFileSync(part, readFileSync(part).fill(1, 40, 44));
    expect((await prepare(MIX)).notices).toMatchObject([{ code: "damaged-part" }]);
    expect(bytesOf("out")).toEqual(whole);
  });

  test("a damaged count of parts loses no row", async () => {
    // Only a file of some size has its count kept.
    write("padded.jsonl", `${JSON.stringify({ instruction: "Add 2 and 2.", output: "4" })}${" ".repeat(40_000)}\n`);
    const recipe = "datasets: [padded.jsonl]";
    await prepare(recipe);
    const count = `out.parts/${readdirSync(at("out.parts")).find((each) => each.endsWith(".json"))}`;
    write(count, readFileSync(at(count), "utf8").replace(":1", ":0"));
    expect((await prepare(recipe)).rows.written).toBe(1);
  });

  test("parts that are removed during a run are an error, and the next run makes them again", async () => {
    const onProgress = ({ rows, share }) =>
      rows === 20 && share <= 0.8 && rmSync(at("out.parts"), { recursive: true, force: true });
    await expect(prepare(MIX, { onProgress })).rejects.toMatchObject({ code: "part-lost" });
    expect([existsSync(at("out")), (await prepare(MIX)).rows.written]).toEqual([false, 20]);
  });

  test("two runs cannot share an output, but two shards can", async () => {
    const outcomes = async (...runs) =>
      (await Promise.allSettled(runs.map((options) => prepare(MIX, options))))
        .map(({ reason }) => reason?.code ?? "done")
        .sort();
    const shard = (index) => ({ shard: { index, count: 2 } });
    expect(await outcomes({}, {})).toEqual(["done", "output-in-use"]);
    rmSync(at("out.parts"), { recursive: true });
    expect(await outcomes(shard(0), shard(1))).toEqual(["done", "done"]);
  });

  test("the lock of a killed run lapses: at once on this machine, and in time on another", async () => {
    await prepare(MIX);
    write(`out.parts/run-${process.pid}-00000000@${encodeURIComponent(hostname())}.lock`, "");
    await prepare(MIX);
    const lock = write("out.parts/shard-7-00000000@elsewhere.lock", "");
    await expect(prepare(MIX)).rejects.toThrow("process 7 on elsewhere");
    utimesSync(lock, 0, 0);
    expect((await prepare(MIX)).parts.reused).toBe(2);
  });

  test("a user's format keeps its parts only while it reads the rows alike", async () => {
    write("q.jsonl", [{ q: "Tide?" }]);
    async function made(answer) {
      const formats = [{ name: "faq", columns: ["q"], read: ({ q }) => ({ messages: exchange(q, answer) }) }];
      const recipe = { datasets: [at("q.jsonl")], tokenizer: TOKENIZER, formats, output: at("out") };
      return (await prepareRecipe({ recipe })).parts.made;
    }
    expect([await made("One."), await made("One."), await made("Two.")]).toEqual([1, 0, 1]);
  });

  describe("with pictures", () => {
    /** Every picture has the same size and time. */
    function picture(name, width) {
      utimesSync(write(name, gif(width, 84)), 1, 1);
    }
    const run = (more = "") => prepare(`datasets: [{ path: [a/d.jsonl, b/d.jsonl], tokenizer: ./model }]\n${more}`);
    const written = async () =>
      (await read("out/train.parquet")).map(({ images, input_ids }) => [images[0].path, input_ids.length]);
    async function expectAsFresh(more) {
      await run(more);
      const kept = await written();
      rmSync(at("out.parts"), { recursive: true });
      await run(more);
      expect(kept).toEqual(await written());
      return kept;
    }
    beforeEach(() => {
      for (const name of ["a", "b", "root"]) mkdirSync(at(name));
      writePictureModel(at("model"));
      for (const name of ["a", "b"]) write(`${name}/d.jsonl`, [{ ...PICTURE_ROW, image: "1.gif" }]);
      picture("a/1.gif", 112);
      picture("b/1.gif", 224);
    });

    test("two copies of a file each get their own, and a picture that is replaced is noticed", async () => {
      const before = await expectAsFresh();
      expect(before.map(([path]) => path)).toEqual(["../a/1.gif", "../b/1.gif"]);
      expect((await run()).parts.made).toBe(0);
      picture("a/1.gif", 168);
      expect(await expectAsFresh()).not.toEqual(before);
    });

    test("a picture that is added to image-root takes over", async () => {
      await run("image-root: root");
      picture("root/1.gif", 168);
      expect((await expectAsFresh("image-root: root"))[0][0]).toBe("../root/1.gif");
      expect((await run("image-root: root")).parts.made).toBe(0);
    });

    test("a row that its picture made too long comes back with a smaller one", async () => {
      const [, [, length]] = await expectAsFresh();
      const limit = `max-length: ${length - 1}\noverflow: drop`;
      expect((await run(limit)).rows.dropped).toBe(1);
      picture("b/1.gif", 112);
      expect(await expectAsFresh(limit)).toHaveLength(2);
    });
  });

  test("a template that prints the date keeps that of the first run", async () => {
    const template = readFileSync(join(TOKENIZER, "chat_template.jinja"), "utf8");
    write("dated.jinja", `{{ strftime_now("%Y") }}${template}`);
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(2030, 5, 1) });
    await prepare(`${MIX}\ntemplate: dated.jinja`);
    vi.setSystemTime(new Date(2031, 5, 1));
    const { parts, manifest } = await prepare(`${MIX}\ntemplate: dated.jinja`);
    expect([parts.made, manifest.datasets[0].now]).toEqual([0, "2030-06-01T00:00:00"]);
  });
});

describe("a fault in a recipe", () => {
  beforeEach(() => void write("a.jsonl", numbered("Apple", 3)));

  test.each([
    ["datasets: [a.jsonl]\nmax_lenght: 5", 2, 'no key "max_lenght" here. Did you mean max-length?'],
    ["datasets:\n- path: a.jsonl\n  wieght: 2", 3, "Did you mean weight?"],
    ["datasets:\n- path: a.jsonl\n  pack: true", 3, "move it to the top level"],
    ["datasets:\n- path: a.jsonl\n  weight: -1", 3, "weight is -1"],
    ["datasets:\n- a.jsonl\n- { name: b, path: a.jsonl, from: sharegtp }", 3, "sharegpt"],
    ["datasets:\n- name: a", 2, "path is missing"],
    ["datasets:\n- a.jsonl\n- missing.jsonl", 3, "missing.jsonl"],
    ["datasets:\n- a.jsonl\n- a.jsonl", 3, 'two datasets are called "a"'],
    ["datasets: [a.jsonl]\ndedupe: fuzzy", 2, "Give one of: none, exact, near"],
    ["datasets: [a.jsonl]\npack: true", 2, "pack needs max-length"],
    ["datasets: [a.jsonl]\nvalidation: 1.5", 2, "a share under 1"],
    ["datasets: [a.jsonl]\nseed: 1\nseed: 2", 3, "cannot be read as YAML"],
    ["datasets: [a.jsonl]\nprompt: {{ passage }} {{ question }}", 2, "Put a template in quotes"],
    ["datasets: [a.jsonl]\ntemplate: missing.jinja", 2, "no such file"],
    ["datasets: [a.jsonl]\nsummary: recipe.yaml", 2, "same file as the input"],
    ["datasets: [a.jsonl]\nrejects: a.jsonl/rejects.jsonl", 2, "is not a folder"],
    ["datasets: [a.jsonl]\nversion: 2", 2, "upgrade tokenprep"],
    ["datasets:\n- a.jsonl\n- { path: a.jsonl, name: b, add-token: <x> }", 3, "has other ids"],
  ])("%j is reported with its line, before any work", async (text, line, words) => {
    const error = await prepare(text).catch((thrown) => thrown);
    expect(error.message).toContain(words);
    expect(error.place).toMatchObject({ file: at("recipe.yaml"), line });
    expect(readdirSync(folder.path)).toEqual(["a.jsonl", "recipe.yaml"]);
  });

  test("an evaluation row without a question names its columns, and the remedy works", async () => {
    write("quiz.jsonl", [{ frage: "Apple 1?" }]);
    await expect(prepare("datasets: [a.jsonl]\ndecontaminate: [quiz.jsonl]")).rejects.toThrow(/"frage".*column/);
    const { rows } = await prepare("datasets: [a.jsonl]\ndecontaminate: [{ path: quiz.jsonl, column: frage }]");
    expect(rows.dropped).toBe(1);
  });

  test("a mapping that one dataset never uses names that dataset", async () => {
    await expect(prepare("datasets: [a.jsonl]\ncolumn: { dialog: messages }")).rejects.toThrow(
      ':2: in the dataset "a"',
    );
  });

  test("a side output may not be the template or the tokenizer, and its folder is made", async () => {
    cpSync(TOKENIZER, at("model"), { recursive: true });
    write("mine.jinja", readFileSync(at("model/chat_template.jinja")));
    const recipe = "datasets: [{ path: a.jsonl, tokenizer: ./model, template: mine.jinja }]";
    await expect(prepare(`${recipe}\nsummary: mine.jinja`)).rejects.toThrow("same file as the input");
    await expect(prepare(`${recipe}\nsave-tokenizer: model`)).rejects.toThrow("same folder as the input");
    await prepare(`${recipe}\nrejects: new/rejects.jsonl`);
    expect(existsSync(at("new/rejects.jsonl"))).toBe(true);
  });

  test("an output folder with someone's own file is not replaced", async () => {
    await prepare("datasets: [a.jsonl]");
    write("out/notes.txt", "mine");
    const onProgress = vi.fn();
    await expect(prepare("datasets: [a.jsonl]", { onProgress })).rejects.toThrow("holds notes.txt");
    expect(onProgress).not.toHaveBeenCalled();
  });
});

// After a new option, `vitest run --update` rewrites the file.
test("the JSON Schema that is shipped is that of today's options", async () => {
  const path = join(REPOSITORY, "packages/pipeline/recipe.schema.json");
  await expect(`${JSON.stringify(await recipeSchema(), null, 2)}\n`).toMatchFileSnapshot(path);
});

test("the example recipe runs offline, and leaves out a row for each of three reasons", async () => {
  cpSync(join(REPOSITORY, "examples"), at("examples"), { recursive: true });
  const { dropped } = await prepareRecipe({ recipe: at("examples/recipe.yaml") });
  expect(dropped.map(({ code }) => code).sort()).toEqual(["contaminated", "duplicate", "near-duplicate"]);
});

test("a script's recipe has the options' own names", async () => {
  const datasets = [write("a.jsonl", numbered("Apple", 3))];
  const recipe = { datasets, tokenizer: TOKENIZER, output: at("out"), maxLength: 100 };
  expect((await prepareRecipe({ recipe })).manifest.recipe["max-length"]).toBe(100);
  await expect(prepareRecipe({ recipe: { ...recipe, maxlen: 1 } })).rejects.toThrow("Did you mean maxLength?");
});

test.each(["turn", "cut", "drop"])("stats tell what chat does with overflow: %s", async (overflow) => {
  const options = { inputs: [join(REPOSITORY, "examples/chat.jsonl")], tokenizer: TOKENIZER, overflow };
  const { statistics } = await measureChat({ ...options, maxLength: [120, 60] });
  expect(statistics.limits.map(({ maxLength }) => maxLength)).toEqual([60, 120]);
  for (const { maxLength, droppedRows, tokens, trainedTokens } of statistics.limits) {
    const { rows, counts } = await prepareChat({ ...options, maxLength, onError: "skip" });
    expect([droppedRows, tokens, trainedTokens]).toEqual([
      rows.read - rows.written,
      counts.tokens,
      counts.trained_tokens,
    ]);
    expect(tokens).toBeLessThan(statistics.tokens);
  }
});
