import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { EXAMPLE_TOKENIZER, installedPythonPackage, runPython } from "@x/testing";
import { expect, test } from "vitest";
import { KILL_SHARD_2 } from "./testing/killed-shard.js";
import { folderWith, MAIN, parseLines, runCli } from "./testing/run-cli.js";

const EXECUTE = `
import json, os, sys
folder, integration, program, arguments = json.load(sys.stdin)
os.chdir(folder)
sys.path.insert(0, integration)
from datatrove.executor import LocalPipelineExecutor
from tokenprep.datatrove import Tokenprep
step = Tokenprep(arguments, "parts", "jsonl", program=program)
LocalPipelineExecutor([step], tasks=4, workers=2, logging_dir="logs", start_method="fork").run()`;

test("a killed task fails the run, and the next run does only what is unfinished", () => {
  const rows = Array.from({ length: 200 }, (_, at) => ({ text: `row ${at}` }));
  const cwd = folderWith({ "in.jsonl": rows, "preload.cjs": KILL_SHARD_2, kill: "" });
  const command = ["encode", "in.jsonl", "--tokenizer", EXAMPLE_TOKENIZER];
  const program = [process.execPath, "--require", "./preload.cjs", MAIN];
  const execute = () => runPython(EXECUTE, JSON.stringify([cwd, installedPythonPackage(), program, command]));
  const parts = () => readdirSync(join(cwd, "parts")).filter((name) => !name.startsWith("."));

  expect(execute).toThrow(/tokenprep ended with status -9/);
  const done = readdirSync(join(cwd, "logs/completions")).map(Number);
  expect([done.includes(0), done.includes(2), parts().includes("part-00002-of-00004.jsonl")]).toEqual([
    true,
    false,
    false,
  ]);

  for (const name of ["kill", "starts"]) rmSync(join(cwd, name));
  execute();
  const unfinished = [0, 1, 2, 3].filter((rank) => !done.includes(rank)).map((rank) => `--shard=${rank}/4`);
  expect(readFileSync(join(cwd, "starts"), "utf8").trim().split("\n").sort()).toEqual(unfinished);
  const written = parts().flatMap((name) => parseLines(readFileSync(join(cwd, "parts", name), "utf8")));
  expect(written.sort((first, second) => first.row - second.row)).toEqual(runCli(command, { cwd }).rows);
});
