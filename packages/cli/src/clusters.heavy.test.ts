// The datatrove step on a real Ray cluster and a real Slurm cluster, each of one node. Slurm needs root.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, REPOSITORY } from "@x/testing";
import { expect, test } from "vitest";
import { runIn } from "./testing/environments.js";
import { KILL_SHARD_2 } from "./testing/killed-shard.js";
import { folderWith, MAIN, parseLines, runCli } from "./testing/run-cli.js";

const RUN_CLUSTER = join(REPOSITORY, "packages/cli/src/testing/run_cluster.py");

test.each(["ray", "slurm"])("on %s a killed task is noticed, and the next run does only that one", (cluster) => {
  const rows = Array.from({ length: 200 }, (_, at) => ({ text: `row ${at}` }));
  const cwd = folderWith({ "in.jsonl": rows, "preload.cjs": KILL_SHARD_2, kill: "" });
  const command = ["encode", "in.jsonl", "--tokenizer", EXAMPLE_TOKENIZER];
  const program = [process.execPath, "--require", "./preload.cjs", MAIN];
  runIn("datatrove", [RUN_CLUSTER, cluster, JSON.stringify(program), JSON.stringify(command)], cwd);

  const [first, second] = JSON.parse(readFileSync(join(cwd, "runs.json"), "utf8"));
  expect(first.starts).toEqual(["--shard=0/3", "--shard=1/3", "--shard=2/3"]);
  expect(first.error).toContain("lacks the parts of these tasks: 2.");
  expect(second.starts).toEqual(["--shard=2/3"]);
  expect(readdirSync(join(cwd, "parts"))).toHaveLength(3);
  const written = second.parts.flatMap((part) => parseLines(readFileSync(part, "utf8")));
  expect(written.sort((one, other) => one.row - other.row)).toEqual(runCli(command, { cwd }).rows);
});
