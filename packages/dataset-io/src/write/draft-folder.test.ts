import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { draftFolder, writeRows } from "../index.js";
import { read, scratchPath } from "../testing/scratch-files.js";

/** The rename with this number, from 1, fails, as if the process had been killed before it. */
const kill = vi.hoisted(() => ({ at: 0 }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  function renameSync(from, to) {
    if (--kill.at === 0) throw new Error("killed");
    fs.renameSync(from, to);
  }
  return { ...fs, renameSync };
});

let folders = 0;
const newFolder = () => scratchPath(`out-${folders++}`);
function put(folder, name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}
async function start(folder, files, options) {
  const draft = await draftFolder(folder, options);
  for (const [name, text] of Object.entries(files)) put(draft.path, name, text);
  await draft.writeManifest();
  return draft;
}
const write = async (...given) => (await start(...given)).commit();

test("a rerun replaces our files within the same folder, as a mount point needs, and leaves litter alone", async () => {
  const folder = newFolder();
  await write(folder, { a: "1", "deep/er/b": "1" });
  for (const name of [".DS_Store", "__pycache__/train.pyc", "lost+found/1"]) put(folder, name, "");
  const { ino } = statSync(folder);
  await write(folder, { a: "2" });
  expect(readdirSync(folder).sort()).toEqual([".DS_Store", ".tokenprep.json", "__pycache__", "a", "lost+found"]);
  expect([readFileSync(join(folder, "a"), "utf8"), statSync(folder).ino]).toEqual(["2", ino]);
});

test.each([
  ["a", /holds a, which has been changed/],
  ["b", /holds b, which no manifest/],
])("the user's %s is refused at the start, and at the end if it comes meanwhile", async (name, message) => {
  const folder = newFolder();
  await write(folder, { a: "1" });
  const draft = await start(folder, { a: "2", b: "2" });
  put(folder, name, "mine");
  expect(draft.commit).toThrow(/changed during the run/);
  await expect(draftFolder(folder)).rejects.toThrow(message);
  expect(readFileSync(join(folder, name), "utf8")).toBe("mine");
});

test.each([1, 2, 3, 4, 5, 6])("a kill before rename %i mixes no runs, and the next run clears up", async (at) => {
  const folder = newFolder();
  await write(folder, { a: "old", b: "old" });
  const draft = await start(folder, { a: "new", b: "new" });
  kill.at = at;
  expect(draft.commit).toThrow("killed");
  const left = ["a", "b"].map((name) => join(folder, name)).filter(existsSync);
  expect(new Set(left.map((path) => readFileSync(path, "utf8"))).size).toBeLessThan(2);
  await write(folder, { a: "next" }, { isLocked: true });
  expect(readdirSync(folder).sort()).toEqual([".tokenprep.json", "a"]);
});

test("a saved dataset is replaced only while its fingerprint proves it ours", async () => {
  const folder = `${newFolder()}/`;
  for (const n of [1, 2]) await writeRows(folder, [{ n }]);
  expect(await read(folder)).toMatchObject([{ value: { n: 2 } }]);
  appendFileSync(join(folder, "data-00000-of-00001.arrow"), "!");
  await expect(writeRows(folder, [{ n: 3 }])).rejects.toThrow(/has been changed/);
});

test.each([1, 2])("a kill before rename %i leaves no pair of Megatron's files", async (at) => {
  const path = newFolder();
  await writeRows(`${path}.bin`, [{ input_ids: [1] }]);
  kill.at = at;
  await expect(writeRows(`${path}.bin`, [{ input_ids: [2, 3] }])).rejects.toThrow("killed");
  expect(existsSync(`${path}.idx`)).toBe(false);
});
