import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runPython, scratchFolder } from "@x/testing";
import { afterAll, expect, test } from "vitest";
import { INTENSIVE_OUTPUTS, readSavedLogits, SKETCH_OUTPUTS } from "./saved-logits.js";

const folder = scratchFolder();
afterAll(folder.remove);
runPython(
  `
import os, sys, numpy as np
os.chdir(sys.stdin.read())
starts = np.arange(6, dtype="float32").reshape(3, 2)
ends = starts + 0.5
np.savez("named.npz", end_logits=ends, start_logits=starts)
np.savez("unnamed.npz", starts, ends)
np.savez_compressed("half.npz", starts.astype("float16"), ends.astype("float64"))
np.savez("output.npz", predictions=(starts, ends), label_ids=np.arange(3), metrics={"loss": 1})
np.save("stacked.npy", (starts, ends))
np.save("sketch.npy", starts)
np.savez("beam.npz", starts, starts.astype("int64"), ends, starts.astype("int64"), np.arange(3.0))
np.save("pickled.npy", {"start_logits": starts})
np.savez("transposed.npz", starts.T, ends.T)`,
  folder.path,
);
const read = (name, kinds = INTENSIVE_OUTPUTS) => readSavedLogits(join(folder.path, name), kinds);

test.each(["named.npz", "unnamed.npz", "half.npz", "output.npz", "stacked.npy"])(
  "%s gives each window",
  async (name) => {
    const rows = await read(name);
    expect(rows.map((row) => [...row.start_logits, ...row.end_logits])).toEqual([
      [0, 1, 0.5, 1.5],
      [2, 3, 2.5, 3.5],
      [4, 5, 4.5, 5.5],
    ]);
  },
);

test("a sketch reader has one array, and XLNet five", async () => {
  expect([...(await read("sketch.npy", SKETCH_OUTPUTS))[2].logits]).toEqual([4, 5]);
  expect((await read("beam.npz"))[2]).toMatchObject({ start_top_index: Float64Array.of(4, 5), cls_logits: 2 });
});

test.each([
  ["sketch.npy", 'it holds "array" of shape (3, 2)'],
  ["pickled.npy", "no array of numbers"],
  ["transposed.npz", "Fortran"],
  ["missing.npz", "no such file"],
])("%s is refused", async (name, message) => {
  await expect(read(name)).rejects.toThrow(message);
});

test.each(["named.npz", "stacked.npy"])("%s is refused wherever it is cut", async (name) => {
  const bytes = readFileSync(join(folder.path, name));
  for (let length = 0; length < bytes.length; length++) {
    writeFileSync(join(folder.path, `cut-${name}`), bytes.subarray(0, length));
    await expect(read(`cut-${name}`)).rejects.toMatchObject({ code: "invalid-logits" });
  }
});
