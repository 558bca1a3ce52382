"""The Python side of `python.ts`. It reads `given.json`, and prints times by the clock, in seconds."""

import json
import subprocess
import sys
import time
from pathlib import Path

import datasets
import tokenprep

RUNS = 3
datasets.disable_progress_bars()
given = json.loads(Path("given.json").read_text())
dataset = datasets.Dataset.from_list(given["rows"])
dataset.save_to_disk("rows")
command = [sys.executable, "-m", "tokenprep", "chat", "rows", "--tokenizer", given["model"], "-o", "out.arrow"]
seconds: dict[str, list[float]] = {"command": [], "job": [], "step": []}

for _ in range(RUNS):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    between = time.perf_counter()
    assert len(tokenprep.chat(dataset, tokenizer=given["model"]).dataset) == len(dataset)
    seconds["command"].append(between - started)
    seconds["job"].append(time.perf_counter() - between)

with tokenprep.Encoder(given["model"]) as encoder:
    for steps in given["episodes"]:
        rollout = encoder.start_rollout(given["asked"])
        started = time.perf_counter()
        for step in steps:
            rollout.prompt_ids()
            rollout.add_reply(step["ids"])
            rollout.add_messages(step["results"])
        seconds["step"].append((time.perf_counter() - started) / len(steps))
        assert len(rollout.samples()) == 1

print(json.dumps(seconds))
