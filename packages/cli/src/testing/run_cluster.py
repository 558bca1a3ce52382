"""Runs the datatrove step twice on a cluster of this one machine, and writes what each run left to `runs.json`.

Usage: run_cluster.py ray|slurm PROGRAM ARGUMENTS, the last two as JSON lists. The file `kill` goes after the first run.
"""

import getpass
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tokenprep.datatrove import Tokenprep

TASKS = 3
HERE = Path.cwd()
# The tasks start here, so that they cannot find relative paths by luck.
ELSEWHERE = HERE / "elsewhere"

Executor = Callable[[Tokenprep], None]


def start_ray() -> Executor:
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Use loopback, and look for no other address.
    import ray
    from datatrove.executor.ray import RayPipelineExecutor

    # This server asks the cloud's metadata service where it runs, even with usage reports off. Tasks do not need it.
    assert hasattr(ray._private.node.Node, "start_api_server")
    ray._private.node.Node.start_api_server = lambda *_, **__: None
    os.chdir(ELSEWHERE)
    ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=80 * 2**20)
    return lambda step: RayPipelineExecutor([step], tasks=TASKS, mem_per_cpu_gb=0.5, logging_dir=f"{HERE}/logs").run()


def start_slurm() -> Executor:
    from datatrove.executor.slurm import SlurmPipelineExecutor

    state, node = HERE / "slurm", socket.gethostname().split(".")[0]
    state.mkdir()
    key = state / "munge.key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    os.environ["SLURM_CONF"] = str(state / "slurm.conf")
    (state / "slurm.conf").write_text(
        f"""ClusterName=test
SlurmctldHost={node}(127.0.0.1)
SlurmUser={getpass.getuser()}
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}/controller
SlurmdSpoolDir={state}/node
SlurmctldPidFile={state}/controller.pid
SlurmdPidFile={state}/node.pid
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
DependencyParameters=kill_invalid_depend
MailProg=/bin/true
NodeName={node} NodeAddr=127.0.0.1 CPUs=2 RealMemory=4096
PartitionName=main Nodes={node} Default=YES State=UP
"""
    )
    own_files = [f"--{name}-file={state}/munge.{name}" for name in ("key", "pid", "log", "seed")]
    subprocess.run(["munged", "--force", f"--socket={state}/munge.socket", *own_files], check=True)
    for server in ("slurmctld", "slurmd"):
        subprocess.Popen([server, "-D"])
    wait_until(lambda: printed("sinfo", "--noheader", "--format=%T") == "idle")
    os.chdir(ELSEWHERE)

    def execute(step: Tokenprep) -> None:
        options = {"time": "10:00", "partition": "main", "qos": None, "mem_per_cpu_gb": 1, "env_command": "true"}
        SlurmPipelineExecutor([step], tasks=TASKS, logging_dir=f"{HERE}/logs", **options).run()
        wait_until(lambda: printed("squeue", "--noheader") == "")

    return execute


def printed(*command: str) -> str | None:
    result = subprocess.run(command, capture_output=True, text=True)
    return None if result.returncode else result.stdout.strip()


def wait_until(holds: Callable[[], bool], seconds: int = 300) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Slurm is still at: {printed('sinfo')} {printed('squeue')}")
        time.sleep(1)


def outcome(step: Tokenprep) -> dict[str, object]:
    starts = sorted((HERE / "starts").read_text().split())
    (HERE / "starts").unlink()
    try:
        return {"starts": starts, "parts": [str(part) for part in step.finished_parts(TASKS)]}
    except RuntimeError as error:
        return {"starts": starts, "error": str(error)}


def main(cluster: str, program: str, arguments: str) -> None:
    step = Tokenprep(json.loads(arguments), "parts", "jsonl", program=json.loads(program))
    ELSEWHERE.mkdir()
    execute = start_ray() if cluster == "ray" else start_slurm()
    execute(step)
    first = outcome(step)
    (HERE / "kill").unlink()
    execute(step)
    (HERE / "runs.json").write_text(json.dumps([first, outcome(step)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
