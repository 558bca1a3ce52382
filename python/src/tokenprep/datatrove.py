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
    Ray's executor only logs such a task, and Slurm's returns at once, so ask `finished_parts` afterwards.

    Args:
        arguments: the command and its flags, such as `["chat", "data/", "--tokenizer", "Qwen/Qwen3-8B"]`.
        output_folder: where the parts go. Rejected rows go to `.rejects` inside it, which readers pass over.
        output_format: `parquet`, `arrow`, `jsonl` or `jsonl.gz`.
        workers: the threads of each task.
        program: how to start tokenprep on a node.

    Relative paths start at the folder in which the step is made, wherever a node starts the task.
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
        self.working_folder = Path.cwd()
        self.output_format = output_format
        self.workers = workers
        self.program = [str(word) for word in program]

    def run(self, data: Iterable[object] | None = None, rank: int = 0, world_size: int = 1) -> None:
        self.refuse_other_splits(world_size)
        output = self.part_path(rank, world_size)
        rejects = self.output_folder / ".rejects" / f"{output.name.split('.')[0]}.jsonl"
        # What an earlier try left when it was killed.
        for path in (output, rejects):
            for draft in path.parent.glob(f".{path.name}.*.partial"):
                draft.unlink(missing_ok=True)
        with TemporaryDirectory() as scratch, self.track_time():
            summary = Path(scratch, "summary.json")
            flags = [f"--shard={rank}/{world_size}", f"--workers={self.workers}", f"--summary={summary}"]
            if "--on-error=skip" in "=".join(self.arguments):
                flags.append(f"--rejects={rejects}")
            run_logged([*self.program, *self.arguments, *flags, f"--output={output}"], self.working_folder)
            counts = json.loads(summary.read_text())
        for name in ("rows_in", "written", "rejected", "dropped", "rows_out"):
            self.stat_update(name, value=counts[name], unit="task")

    def finished_parts(self, tasks: int) -> list[Path]:
        """The parts of a run with this many tasks, in order. It raises if one is missing."""
        self.refuse_other_splits(tasks)
        parts = [self.part_path(rank, tasks) for rank in range(tasks)]
        missing = [str(rank) for rank, part in enumerate(parts) if not part.is_file()]
        if missing:
            raise RuntimeError(
                f"{self.output_folder} lacks the parts of these tasks: {', '.join(missing)}. "
                "See their logs, and run the executor again."
            )
        return parts

    def part_path(self, rank: int, tasks: int) -> Path:
        return self.output_folder / f"part-{rank:05d}-of-{tasks:05d}.{self.output_format}"

    def refuse_other_splits(self, world_size: int) -> None:
        """Parts of two splits overlap, so together they would repeat some rows and lack others."""
        for path in self.output_folder.glob("part-*-of-*"):
            if f"-of-{world_size:05d}." not in path.name:
                raise RuntimeError(f"{path} is from a run with another number of tasks. Use a new folder.")


def run_logged(command: list[str], folder: Path) -> None:
    last_lines: deque[str] = deque(maxlen=LINES_IN_ERROR)
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            for line in process.stderr or ():
                logger.info(line.rstrip())
                last_lines.append(line)
        except BaseException:
            # Slurm's requeue signal ends the task with SystemExit, and the command must not outlive it.
            process.terminate()
            raise
    if process.returncode != 0:
        raise RuntimeError(f"tokenprep ended with status {process.returncode}. {''.join(last_lines).strip()}")
