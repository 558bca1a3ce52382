"""Runs one job in a child process of its own."""

from __future__ import annotations

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ._child import Child
from ._inputs import stage_inputs
from ._json import check_options, to_line
from ._problems import to_error, to_notice, warn
from ._report import Report, Rows

if TYPE_CHECKING:
    import pyarrow


def run_job(job: str, keywords: dict[str, object]) -> Report:
    options = {name: value for name, value in keywords.items() if value is not None}
    check_options({name: value for name, value in options.items() if name != "inputs"})
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="tokenprep-")))
        # Node starts while the rows are written.
        child = Child()
        stack.callback(child.close)
        scratch = None
        if "inputs" in options:
            options["inputs"], scratch = stage_inputs(options["inputs"], folder)
        child.send(to_line({"job": job, "options": options, "scratch": folder, "givesRows": scratch is not None}))
        answer = _wait_with_progress(child, job)
        if "error" in answer:
            raise to_error(answer["error"], scratch)
        result = answer["result"]
        report = _to_report(result, _read_table(result["table"]) if "table" in result else None, scratch)
    warn(f"rejected: {cause}" for cause in report.rejected)
    warn(f"dropped: {cause}" for cause in report.dropped)
    warn(report.notices)
    return report


def _wait_with_progress(child: Child, job: str) -> dict[str, Any]:
    message = child.receive()
    if "progress" not in message:
        return message
    from tqdm.auto import tqdm

    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    with tqdm(desc=job, unit=" rows", leave=False, disable=not is_watched) as bar:
        while progress := message.get("progress"):
            if progress.get("share"):
                bar.total = round(progress["rows"] / progress["share"])
            bar.update(progress["rows"] - bar.n)
            message = child.receive()
    return message


def _read_table(path: str) -> pyarrow.Table:
    import pyarrow

    # A mapped file may be larger than memory, and outlives its name. Windows cannot remove one.
    with (pyarrow.OSFile if os.name == "nt" else pyarrow.memory_map)(path) as file:
        return pyarrow.ipc.open_stream(file).read_all()


def _to_report(result: dict[str, Any], table: pyarrow.Table | None, scratch: str | None) -> Report:
    rows = Rows(**result.get("rows", {}))
    rejected, dropped, notices = (
        [to_notice(one, scratch) for one in result.get(name, ())] for name in ("rejected", "dropped", "notices")
    )
    fates = f"{rows.read:,} in = {rows.written:,} written + {rows.rejected:,} rejected + {rows.dropped:,} dropped"
    return Report(
        rows=rows,
        rows_out=result.get("rowsOut", 0),
        counts=result.get("counts", {}),
        rejected=rejected,
        dropped=dropped,
        notices=notices,
        details=result["details"],
        failed=result.get("failed", False),
        _text=result.get("text") or "\n".join([fates, *result.get("lines", ())]),
        _html=result.get("html"),
        _table=table,
    )
