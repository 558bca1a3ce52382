/**
 * A module to preload into each task. It notes the shard in the file `starts`. While the file `kill` exists, shard 2 is
 * killed with its output written, but not yet renamed.
 */
export const KILL_SHARD_2 = `
const fs = require("node:fs");
const shard = process.argv.find((word) => word.startsWith("--shard="));
fs.appendFileSync("starts", shard + "\\n");
if (shard.startsWith("--shard=2/") && fs.existsSync("kill")) fs.fsyncSync = () => process.kill(process.pid, "SIGKILL");`;
