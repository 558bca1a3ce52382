import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { readSavedLogits, SKETCH_OUTPUTS } from "./saved-logits.js";

test("an .npz is read, unless its checksum fails", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tokenprep-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const header = `${"{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }".padEnd(117)}\n`;
  const values = Buffer.from(Float32Array.of(1.5, -2).buffer);
  const array = Buffer.concat([Buffer.from(`\x93NUMPY\x01\0\x76\0${header}`, "latin1"), values]);
  const zip = Buffer.from(zipSync({ "logits.npy": array, "other_logits.npy": array.subarray(0, 4) }, { level: 0 }));
  const read = () => {
    writeFileSync(join(folder, "a.npz"), zip);
    return readSavedLogits(join(folder, "a.npz"), SKETCH_OUTPUTS);
  };
  expect(await read()).toEqual([{ logits: Float32Array.of(1.5, -2) }]);
  zip[zip.indexOf(values)] ^= 1;
  await expect(read()).rejects.toThrow(/checksum of logits.npy fails/);
});
