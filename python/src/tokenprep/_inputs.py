"""Puts a program's own rows in a file, which a job reads as it reads any other."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from ._json import to_line
from ._problems import Error, OptionError, Place

if TYPE_CHECKING:
    import pandas
    import pyarrow

BATCH_ROWS = 1000


class ArrowStream(Protocol):
    """An Arrow table, or a data frame of pandas or Polars."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


PathLike: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Mapping[str, object]] | ArrowStream


def stage_inputs(inputs: object, folder: Path) -> tuple[list[object], str | None]:
    """The paths to read, and the scratch file if the rows were put in one."""
    if isinstance(inputs, str | os.PathLike):
        return [inputs], None
    datasets, pandas = sys.modules.get("datasets"), sys.modules.get("pandas")
    if pandas and isinstance(inputs, pandas.DataFrame) and _holds_json(inputs):
        inputs = inputs.astype(object).where(inputs.notna(), None).to_dict("records")
    # A dataset's transform runs only as its rows are read one by one.
    if datasets and isinstance(inputs, datasets.Dataset) and inputs.format["type"] != "custom":
        tables = inputs.with_format("arrow").iter(BATCH_ROWS)
        path = _write_arrow(inputs.features.arrow_schema, tables, folder)
    elif hasattr(inputs, "__arrow_c_stream__"):
        import pyarrow

        batches = pyarrow.RecordBatchReader.from_stream(inputs)
        path = _write_arrow(batches.schema, (pyarrow.table(batch) for batch in batches), folder)
    elif isinstance(inputs, Mapping) or not isinstance(inputs, Iterable):
        remedy = 'Give paths, a list of rows, a table, or one split, such as dataset["train"].'
        raise OptionError(f"inputs is of type {type(inputs).__name__}. {remedy}", "invalid-option", option="inputs")
    else:
        rows = iter(inputs)
        first = [row for _, row in zip(range(1), rows, strict=False)]
        if first and isinstance(first[0], str | os.PathLike):
            return [*first, *rows], None
        path = _write_lines(chain(first, rows), folder)
    return [path], path


def _holds_json(frame: pandas.DataFrame) -> bool:
    """Whether its cells are a program's own lists and dicts. Those of a frame from Arrow are arrays."""
    kinds = {type(cell) for _, column in frame.items() if column.dtype == object for cell in column}
    return bool(kinds & {list, dict}) and not any(hasattr(kind, "ndim") for kind in kinds)


def _write_arrow(schema: pyarrow.Schema, tables: Iterable[pyarrow.Table], folder: Path) -> str:
    import pyarrow

    path = str(folder / "inputs.arrow")
    with pyarrow.OSFile(path, "wb") as file, pyarrow.ipc.new_stream(file, schema) as writer:
        for table in tables:
            # Rows that were chosen by index come as one chunk each.
            whole = table.combine_chunks() if table.num_columns and table.column(0).num_chunks > 1 else table
            writer.write_table(whole.select(schema.names).cast(schema), BATCH_ROWS)
    return path


def _write_lines(rows: Iterable[object], folder: Path) -> str:
    """Dicts go as JSON: Arrow would give all rows the same keys, and make `1` a float beside `1.5`."""
    path = folder / "inputs.jsonl"
    with path.open("wb") as file:
        for index, row in enumerate(rows):
            try:
                file.write(to_line(row))
            except Error as error:
                raise Error(f"row {index}: {error}", error.code, Place(row=index)) from None
    return str(path)
