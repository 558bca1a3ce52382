import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { installedPythonPackage, REPOSITORY } from "@x/testing";

/** The environments that `scripts/set-up-trainers.sh` makes. */
export type Environment = "trl" | "axolotl" | "llama-factory" | "datatrove";

/** Several of these tools would report their use, or ask the hub. */
const OFFLINE = {
  DO_NOT_TRACK: "1",
  HF_HUB_OFFLINE: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  RAY_USAGE_STATS_ENABLED: "0",
  WANDB_MODE: "disabled",
};

/**
 * Runs an environment's Python, and returns what it prints. It runs in Linux namespaces of its own: there is no network
 * but loopback, and each server that it starts ends with it.
 */
export function runIn(environment: Environment, args: readonly string[], cwd: string): string {
  const bin = resolve(REPOSITORY, process.env.TOKENPREP_ENVIRONMENTS ?? ".venv-trainers", environment, "bin");
  if (!existsSync(bin)) throw new Error(`Run scripts/set-up-trainers.sh ${environment} first.`);
  const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const apart = [...asRoot, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  // With no address but 127.0.0.1, the C library resolves no name at all for Slurm.
  const loopback = "ip link set lo up && ip address add 127.0.0.2/8 dev lo";
  const python = ["sh", "-c", `${loopback} && "$@"`, "sh", join(bin, "python"), ...args];
  const { status, stdout, stderr, error } = spawnSync("unshare", [...apart, ...python], {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    timeout: 1_500_000,
    killSignal: "SIGKILL",
    env: {
      ...process.env,
      ...OFFLINE,
      PATH: `${bin}:${process.env.PATH}`,
      PYTHONPATH: ["trl", "datatrove"].includes(environment) ? installedPythonPackage() : undefined,
      // Ray gives its agents 15 seconds to start, which a busy machine misses if every import is compiled anew.
      PYTHONDONTWRITEBYTECODE: undefined,
      PYTHONPYCACHEPREFIX: join(bin, "../bytecode"),
      HOME: cwd,
      HF_HOME: join(cwd, "cache"),
      RAY_TMPDIR: cwd,
      OMP_NUM_THREADS: "1",
    },
  });
  if (status !== 0) throw error ?? new Error(`${stdout.slice(-3000)}\n${stderr.slice(-6000)}`);
  return stdout;
}
