"""What a job gives back."""

from __future__ import annotations

import html
import uuid
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._problems import Notice

if TYPE_CHECKING:
    import datasets
    import pyarrow

# The colours follow the system's theme, which need not be the notebook's. The classes keep MathJax off a row's `$`.
FRAME = (
    '<div class="tex2jax_ignore mathjax_ignore" '
    'style="color-scheme:light dark;background:Canvas;color:CanvasText;padding:8px">'
)


@dataclass(frozen=True)
class Rows:
    """Every row that was read is written, rejected as bad, or dropped on purpose."""

    read: int = 0
    written: int = 0
    rejected: int = 0
    dropped: int = 0


@dataclass(repr=False)
class Report:
    """What a job did.

    Attributes:
        rows: what became of the input's rows. All are 0 for a job that keeps no such account.
        rows_out: the rows in the output. One row may give several, and a pack holds several.
        counts: the job's own statistics, such as `tokens`.
        rejected: why rows were rejected, commonest first.
        dropped: why rows were dropped, commonest first.
        notices: what there is to know about the run and its rows.
        details: the job's own result, such as `audit`, with the keys that it has in JavaScript.
        failed: whether the command would exit with 1, as it does after an audit that finds an error.
    """

    rows: Rows
    rows_out: int
    counts: dict[str, float]
    rejected: list[Notice]
    dropped: list[Notice]
    notices: list[Notice]
    details: dict[str, Any]
    failed: bool
    _text: str
    _html: str | None
    _table: pyarrow.Table | None

    @property
    def table(self) -> pyarrow.Table:
        """The rows of a job that was given no `output`."""
        if self._table is None:
            raise AttributeError("There is no table: the rows went to the output, or this job writes none.")
        return self._table

    @cached_property
    def dataset(self) -> datasets.Dataset:
        """The same rows, with no copy. It needs the package `datasets`."""
        import datasets

        # Without a fingerprint, the whole table would be hashed.
        return datasets.Dataset(self.table, fingerprint=uuid.uuid4().hex)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        if self._html is None:
            return None
        shown = self._html
        # A whole page has styles that would change the notebook's own.
        if shown.lower().startswith("<!doctype"):
            shown = f'<iframe sandbox srcdoc="{html.escape(shown)}" style="width:100%;height:40em;border:0"></iframe>'
        return f"{FRAME}{shown}</div>"
