import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { writeWholeFile } from "@x/dataset-io";
import { scratchFolder } from "@x/testing";
import { expect, onTestFinished, test } from "vitest";
import { withRun } from "../run/run.js";
import { openFolder } from "./outputs.js";

test("a stopped run leaves no draft, though its work still starts a file there", async () => {
  const { path, remove } = scratchFolder();
  onTestFinished(remove);
  const stop = new AbortController();
  const stopped = withRun({ name: "job", options: {}, purpose: "other" }, { signal: stop.signal }, async (_, run) => {
    const draft = await openFolder(join(path, "out"), run);
    stop.abort();
    writeWholeFile(join(draft.path, "late.json"), "{}");
  });
  await expect(stopped).rejects.toThrow("aborted");
  await setImmediate();
  expect(readdirSync(path)).toEqual([]);
});
