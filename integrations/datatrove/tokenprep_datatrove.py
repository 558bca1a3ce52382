"""A datatrove pipeline step that runs a tokenprep row command, one shard in each task."""

import json
import subprocess
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from datatrove.pipeline.base import PipelineStep
from datatrove.utils.logging import logger

OWN_FLAGS = ("-o", "--output", "--shard", "--summary", "--rejects", "--workers")
LINES_IN_ERROR = 5


class Tokenprep(PipelineStep):
    """Writes `part-RANK-of-TASKS.FORMAT` to a folder that every node can reach.

    A task that fails raises, so datatrove does not mark it done, and the next run does only the unfinished ones.

    Args:
        arguments: the command and its flags, such as `["chat", "data/", "--tokenizer", "Qwen/Qwen3-8B"]`.
        output_folder: where the parts go. Rejected rows go to `.rejects` inside it, which readers pass over.
        output_format: `parquet`, `arrow`, `jsonl` or `jsonl.gz`.
        workers: the threads of each task.
        program: how to start tokenprep on a node.
    """

    name = "tokenprep"
    type = "TOKENIZER"

    def __init__(
        self,
        arguments: Sequence[str],
        output_folder: str | Path,
        output_format: str = "parquet",
        workers: int = 1,
        program: Sequence[str] = ("tokenprep",),
    ) -> None:
        super().__init__()
        if isinstance(arguments, str) or isinstance(program, str):
            raise TypeError("Give arguments and program as lists of words: no shell reads them.")
        self.arguments = [str(argument) for argument in arguments]
        for argument in self.arguments:
            if argument.split("=")[0] in OWN_FLAGS:
                raise ValueError(f"Leave out {argument}: each task sets it.")
        if "://" in str(output_folder):
            raise ValueError("output_folder must be on a file system that the nodes share, not a URL.")
        self.output_folder = Path(output_folder).resolve()
        self.output_format = output_format
        self.workers = workers
        self.program = [str(word) for word in program]

    def run(self, data: Iterable[object] | None = None, rank: int = 0, world_size: int = 1) -> None:
        self.refuse_other_splits(world_size)
        part = f"part-{rank:05d}-of-{world_size:05d}"
        with TemporaryDirectory() as scratch, self.track_time():
            summary = Path(scratch, "summary.json")
            output = self.output_folder / f"{part}.{self.output_format}"
            flags = [f"--shard={rank}/{world_size}", f"--workers={self.workers}", f"--summary={summary}"]
            if "--on-error=skip" in "=".join(self.arguments):
                flags.append(f"--rejects={self.output_folder / '.rejects' / part}.jsonl")
            run_logged([*self.program, *self.arguments, *flags, f"--output={output}"])
            counts = json.loads(summary.read_text())
        for name in ("rows_in", "written", "rejected", "dropped", "rows_out"):
            self.stat_update(name, value=counts[name], unit="task")

    def refuse_other_splits(self, world_size: int) -> None:
        """Parts of two splits overlap, so together they would repeat some rows and lack others."""
        for path in self.output_folder.glob("part-*-of-*"):
            if f"-of-{world_size:05d}." not in path.name:
                raise RuntimeError(f"{path} is from a run with another number of tasks. Use a new folder.")


def run_logged(command: list[str]) -> None:
    last_lines: deque[str] = deque(maxlen=LINES_IN_ERROR)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stderr or ():
            logger.info(line.rstrip())
            last_lines.append(line)
    if process.returncode != 0:
        raise RuntimeError(f"tokenprep ended with status {process.returncode}. {''.join(last_lines).strip()}")
