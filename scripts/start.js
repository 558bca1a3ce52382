// `npm start -- ARGS` runs any command; `npm start` alone runs the main job on the example data and shows the result.
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, setUp } from "./set-up.js";

/**
 * @param {string[]} args
 * @param {string} cwd
 * @returns {void}
 */
function tokenprep(args, cwd) {
  const main = join(ROOT, "packages/cli/dist/main.js");
  const { status } = spawnSync(process.execPath, [main, ...args], { cwd, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** @returns {void} */
function demonstrate() {
  mkdirSync(join(ROOT, "out"), { recursive: true });
  for (const command of [
    "chat examples/chat.jsonl --tokenizer examples/tokenizer -o out/train.jsonl",
    "show out/train.jsonl --tokenizer examples/tokenizer",
  ]) {
    console.log(`\n$ tokenprep ${command}`);
    tokenprep(command.split(" "), ROOT);
  }
}

setUp();
// npm runs scripts from the root, but the user's paths start where they typed the command.
if (process.argv.length > 2) tokenprep(process.argv.slice(2), process.env.INIT_CWD ?? process.cwd());
else demonstrate();
