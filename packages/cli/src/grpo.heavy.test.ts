import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { folderWith } from "./testing/run-cli.js";

test("two steps of GRPO on a tool loop train the sampled ids, and no others", () => {
  const printed = runIn("trl", [join(REPOSITORY, "python/tests/train_tool_loop.py"), EXAMPLE_TOKENIZER], folderWith());
  const { sampled, trained, results } = JSON.parse(printed.trim().split("\n").at(-1));
  expect(results).toEqual(Array(8).fill("06:10 in Brest"));
  expect(sampled).toHaveLength(8);
  expect(trained).toEqual(sampled);
});
